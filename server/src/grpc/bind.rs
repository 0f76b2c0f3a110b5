//! The streams of flat arrays: Bind and Subscribe.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tickd_proto::Fault;
use tickd_proto::v1::{
    self, BindRequest, BindResponse, Encoding, Numbers, SubscribeResponse, bind_request, bind_response,
};
use tokio::sync::{broadcast::error::RecvError, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Streaming;

use super::requests::check_id;
use super::service::Service;
use super::state::checked_encoding;
use crate::input::SpawnMaps;
use crate::limits::checked_ticks;
use crate::runner::{Binding, Observed, Turn, WorldHandle};

pub type Replies<T> = ReceiverStream<tonic::Result<T>>;
type Out = mpsc::Sender<tonic::Result<BindResponse>>;

pub fn observation(
    Observed { at, values, warnings }: Observed,
    encoding: Encoding,
    maps: &SpawnMaps,
) -> v1::Observation {
    let values = match encoding {
        Encoding::Unspecified | Encoding::Plain => Numbers { packed: None, plain: values },
        Encoding::Packed => Numbers::packed(1, values),
        Encoding::None => Numbers::default(),
    };
    v1::Observation { at: Some(at), values: Some(values), warnings: maps.report(warnings) }
}

/// It answers before the first request has come, since some clients send none until it has.
pub fn bind(service: Service, mut requests: Streaming<BindRequest>) -> Replies<BindResponse> {
    let (out, replies) = mpsc::channel(1);
    tokio::spawn(async move {
        match Session::open(service, &mut requests, &out).await {
            Ok(session) => session.serve(requests, out).await,
            Err(status) => drop(out.send(Err(status)).await),
        }
    });
    ReceiverStream::new(replies)
}

struct Session {
    service: Service,
    world: WorldHandle,
    binding: Arc<Binding>,
    encoding: Encoding,
}

impl Session {
    async fn open(service: Service, requests: &mut Streaming<BindRequest>, out: &Out) -> tonic::Result<Self> {
        static UNNAMED: AtomicU64 = AtomicU64::new(0);
        let Some(bind_request::Kind::Open(open)) = requests.message().await?.and_then(|request| request.kind) else {
            return Err(Fault::invalid("open", "is required in the first message").into());
        };
        check_id("binding_id", &open.binding_id)?;
        let (world, encoding) = (service.worlds.get(&open.world)?, checked_encoding(open.encoding)?);
        let id = match open.binding_id.as_str() {
            "" => format!("stream {}", UNNAMED.fetch_add(1, Ordering::Relaxed)),
            given => format!("binding {given}"),
        };
        let (binding, observed) = world.call(move |runner, _| runner.open_binding(id, &open)).await?;
        let opened = v1::OpenedBinding {
            action_names: binding.act.names().to_vec(),
            observation_names: binding.observe.names().to_vec(),
            observation: Some(observation(observed, encoding, &SpawnMaps::default())),
        };
        let _ = out.send(Ok(BindResponse { kind: Some(bind_response::Kind::Opened(opened)) })).await;
        Ok(Self { service, world, binding, encoding })
    }

    async fn serve(self, mut requests: Streaming<BindRequest>, out: Out) {
        let has_left = tokio::select! {
            biased;
            has_left = self.answer_all(&mut requests, &out) => has_left,
            () = out.closed() => false,
            reason = self.world.ended() => out.send(Err(reason.into())).await.is_ok(),
        };
        // The stream ends only after this, so a client that waits for the end knows that it has left.
        let Self { world, binding, .. } = self;
        let close = world.call(move |runner, now| {
            runner.close_binding(now, &binding, has_left);
            Ok(())
        });
        drop(close.await);
    }

    /// Whether the client said that it leaves. The end of its requests does not say so: a cancelled stream ends too.
    async fn answer_all(&self, requests: &mut Streaming<BindRequest>, out: &Out) -> bool {
        loop {
            let request = match requests.message().await {
                Ok(Some(BindRequest { kind: Some(bind_request::Kind::Leave(_)) })) => return true,
                Ok(Some(request)) => request,
                Ok(None) => return false,
                Err(status) => {
                    let _ = out.send(Err(status)).await;
                    return false;
                }
            };
            let kind = match self.step(request).await {
                Ok(observation) => bind_response::Kind::Observation(observation),
                Err(fault) => bind_response::Kind::Refusal(fault.into()),
            };
            if out.send(Ok(BindResponse { kind: Some(kind) })).await.is_err() {
                return false;
            }
        }
    }

    async fn step(&self, request: BindRequest) -> Result<v1::Observation, Fault> {
        let Some(bind_request::Kind::Step(step)) = request.kind else {
            return Err(Fault::invalid("step", "is required in every message but the first"));
        };
        let v1::BindingStep { action, ticks, commands, expect, sequence } = step;
        let action = action.map(Numbers::into_values).transpose().map_err(|it| Fault::from(it).within("action"))?;
        action.iter().try_for_each(|action| self.binding.act.check("action", action, 1))?;
        let (commands, maps) = self.service.read_commands(commands).await?;
        let turn =
            Turn { binding: self.binding.clone(), sequence, commands, action, ticks: checked_ticks(ticks)?, expect };
        let observed = self.world.call_later(|runner, now, reply| runner.take_turn(now, turn, reply)).await;
        Ok(observation(observed.map_err(|fault| maps.locate(fault))?, self.encoding, &maps))
    }
}

pub async fn subscribe(world: WorldHandle, request: v1::SubscribeRequest) -> Result<Replies<SubscribeResponse>, Fault> {
    let (encoding, seat) = (checked_encoding(request.encoding)?, world.seat_watcher()?);
    let (selection, first, mut queue) = world.call(move |runner, _| runner.subscribe(&request)).await?;
    let (out, replies) = mpsc::channel(1);
    let mut names = selection.names().to_vec();
    tokio::spawn(async move {
        let forward = async {
            let (mut next, mut missed) = (Ok(Ok(first)), 0);
            loop {
                match next {
                    Ok(Ok(observed)) => {
                        let observation = Some(observation(observed, encoding, &SpawnMaps::default()));
                        let (names, missed) = (std::mem::take(&mut names), std::mem::take(&mut missed));
                        let _ = out.send(Ok(SubscribeResponse { names, observation, missed })).await;
                    }
                    Ok(Err(fault)) => return fault,
                    Err(RecvError::Lagged(count)) => missed += count,
                    Err(RecvError::Closed) => return world.ended().await,
                }
                next = queue.recv().await;
            }
        };
        tokio::select! {
            fault = forward => drop(out.send(Err(fault.into())).await),
            () = out.closed() => {}
        }
        drop(seat);
    });
    Ok(ReceiverStream::new(replies))
}
