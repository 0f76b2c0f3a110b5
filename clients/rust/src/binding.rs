//! Steps a world with flat arrays, on a stream that is opened again when it is cut.

use std::sync::Arc;

use tickd_proto::v1::{self, BindRequest, Command, Selector, bind_request, bind_response::Kind as Reply};
use tickd_proto::{Fault, FaultKind};
use tokio::sync::mpsc;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::{Status, Streaming};

use crate::client::Stub;
use crate::error::required;
use crate::retry::{Retries, fresh_id};
use crate::values::{next_message, table};
use crate::{Client, Error, Observation, Rollout, RolloutResult, World};

/// What a binding sets and reads. [`select`](crate::select) makes the selectors.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BindOptions {
    pub act: Vec<Selector>,
    pub observe: Vec<Selector>,
    /// Joins a client-driven world as one of several controllers, which step it together.
    pub controller: Option<v1::Controller>,
    /// An action's targets and controls lapse after this many simulated seconds.
    pub expiry: Option<f64>,
}

impl BindOptions {
    setters!(act: Vec<Selector>, observe: Vec<Selector>, controller: v1::Controller, expiry: impl Into<Option<f64>>);
}

/// One step of a binding. The default is one tick with no action.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BindingStep<'a> {
    /// One number for each action name.
    pub action: Option<&'a [f64]>,
    pub ticks: u32,
    /// Applied before the action: all of them and the action, or none.
    pub commands: Vec<Command>,
    /// In any other state the step is refused.
    pub expect: Option<v1::Expectation>,
}

impl<'a> BindingStep<'a> {
    setters!(action: &'a [f64], ticks: u32, commands: Vec<Command>, expect: v1::Expectation);
}

impl Default for BindingStep<'_> {
    fn default() -> Self {
        Self { action: None, ticks: 1, commands: Vec::new(), expect: None }
    }
}

/// Actions and observations of one world, chosen once. A step acts once, even if its connection is cut.
///
/// A controller should be [closed](Self::close). One that is only dropped keeps its seat until its timeout.
#[derive(Debug)]
pub struct Binding {
    client: Client,
    open: v1::OpenBinding,
    action_names: Vec<String>,
    last: Observation,
    link: Option<Link>,
    sequence: u64,
    /// The step whose reply has not been read. It outlasts a call only if that is cancelled.
    unanswered: Option<v1::BindingStep>,
    /// Of the last step.
    retries: Retries,
    /// Why no more steps can be sent.
    ended: Option<String>,
}

/// One Bind stream.
#[derive(Debug)]
struct Link {
    requests: mpsc::Sender<BindRequest>,
    replies: Streaming<v1::BindResponse>,
}

impl Link {
    async fn open(client: &Client, open: &v1::OpenBinding) -> tonic::Result<(Self, v1::OpenedBinding)> {
        let (requests, steps) = mpsc::channel(1);
        let first = tokio_stream::once(BindRequest { kind: Some(bind_request::Kind::Open(open.clone())) });
        let mut replies = client.stub().bind(first.chain(ReceiverStream::new(steps))).await?.into_inner();
        match next_message(&mut replies).await?.kind {
            Some(Reply::Opened(opened)) => Ok((Self { requests, replies }, opened)),
            _ => Err(Status::internal("the first reply does not open the binding")),
        }
    }

    /// One step is out at a time, so this fails only on a broken stream, whose replies say why.
    fn send(&self, step: &v1::BindingStep) {
        let _ = self.requests.try_send(BindRequest { kind: Some(bind_request::Kind::Step(step.clone())) });
    }

    async fn close(self) -> tonic::Result<()> {
        let Self { requests, mut replies } = self;
        let _ = requests.send(BindRequest { kind: Some(bind_request::Kind::Leave(v1::LeaveBinding {})) }).await;
        drop(requests);
        while replies.message().await?.is_some() {}
        Ok(())
    }
}

impl World {
    /// Chooses actions and observations, to step with flat arrays.
    pub async fn bind(&self, options: BindOptions) -> Result<Binding, Error> {
        let BindOptions { act, observe, controller, expiry } = options;
        let (world, encoding, binding_id) = (self.name().to_owned(), v1::Encoding::Packed.into(), fresh_id()?);
        let open = v1::OpenBinding { world, act, observe, encoding, binding_id, controller, expiry };
        let client = self.client().clone();
        let mut retries = Retries::default();
        let (link, v1::OpenedBinding { action_names, observation_names, observation }) = loop {
            match Link::open(&client, &open).await {
                Ok(opened) => break opened,
                Err(failure) => retries.after(&client, &failure).await?,
            }
        };
        let last = Observation::read(observation, observation_names.into())?;
        Ok(Binding {
            client,
            open,
            action_names,
            last,
            link: Some(link),
            sequence: 0,
            unanswered: None,
            retries,
            ended: None,
        })
    }

    /// Drops a controller, as its timeout would, or stops waiting for one to join.
    pub async fn evict(&self, controller: &str) -> Result<v1::WorldStatus, Error> {
        let request = v1::EvictControllerRequest { world: self.name().to_owned(), controller: controller.to_owned() };
        let evict = |mut stub: Stub, request| async move { stub.evict_controller(request).await };
        match self.client().removing(request, evict).await? {
            Some(reply) => required(reply.status, "status"),
            None => self.status().await,
        }
    }
}

impl Binding {
    pub fn action_names(&self) -> &[String] {
        &self.action_names
    }

    pub fn observation_names(&self) -> &Arc<[String]> {
        &self.last.names
    }

    /// That of the last step, or of the state in which the binding was made.
    pub fn observation(&self) -> &Observation {
        &self.last
    }

    /// Acts, runs one tick and observes it.
    pub async fn step(&mut self, action: &[f64]) -> Result<Observation, Error> {
        self.step_with(BindingStep { action: Some(action), ..Default::default() }).await
    }

    /// A step whose future is dropped still runs, and the next call first waits for it.
    pub async fn step_with(&mut self, step: BindingStep<'_>) -> Result<Observation, Error> {
        if let Some(why) = &self.ended {
            let fault = Fault::new(FaultKind::FailedPrecondition, format!("the binding has ended: {why}"));
            return Err(fault.with_remedy("bind again").into());
        }
        if self.unanswered.is_some() {
            self.answer().await?;
        }
        self.sequence += 1;
        let BindingStep { action, ticks, commands, expect } = step;
        let action = action.map(|action| table(self.action_names.len(), action));
        let step = v1::BindingStep { action, ticks: Some(ticks), commands, expect, sequence: self.sequence };
        if let Some(link) = &self.link {
            link.send(&step);
        }
        (self.unanswered, self.retries) = (Some(step), Retries::of_change(&self.client));
        self.answer().await
    }

    /// Tries sequences of this binding's actions on copies of its world, which neither changes nor waits.
    pub async fn rollout(&self, rollout: Rollout<'_>) -> Result<RolloutResult, Error> {
        let v1::OpenBinding { world, act, observe, expiry, .. } = self.open.clone();
        let rollout = Rollout { expiry: rollout.expiry.or(expiry), ..rollout };
        self.client.world(&world).rollout(act, observe, rollout).await
    }

    /// Ends the binding. A controller has left its world when this returns.
    pub async fn close(mut self) -> Result<(), Error> {
        let mut retries = Retries::default();
        while self.ended.is_none() {
            let closing = async {
                match self.link.take() {
                    Some(link) => link.close().await,
                    None => Link::open(&self.client, &self.open).await?.0.close().await,
                }
            };
            match closing.await {
                Ok(()) => break,
                Err(failure) => retries.after(&self.client, &failure).await?,
            }
        }
        Ok(())
    }

    async fn answer(&mut self) -> Result<Observation, Error> {
        let reply = loop {
            let failure = match self.next_reply().await {
                Ok(reply) => break reply,
                Err(failure) => failure,
            };
            self.link = None;
            let retried = self.retries.after(&self.client, &failure).await;
            retried.inspect_err(|error| self.ended = Some(error.to_string()))?;
        };
        self.unanswered = None;
        match reply.kind {
            Some(Reply::Observation(observation)) => {
                self.last = Observation::read(Some(observation), self.last.names.clone())?;
                Ok(self.last.clone())
            }
            Some(Reply::Refusal(refusal)) => match Fault::from_refusal(&refusal) {
                Some(fault) => Err(Error::from_fault(fault, self.client.address())),
                None => Err(Error::Protocol(refusal.message)),
            },
            _ => Err(Error::protocol("a step's reply is neither an observation nor a refusal")),
        }
    }

    /// With no stream, it opens one and sends the unanswered step on it.
    async fn next_reply(&mut self) -> tonic::Result<v1::BindResponse> {
        if let Some(link) = &mut self.link {
            return next_message(&mut link.replies).await;
        }
        let (link, opened) = Link::open(&self.client, &self.open).await?;
        if opened.action_names != self.action_names || *opened.observation_names != *self.last.names {
            let problem = "the connection was cut, and the binding's patterns now match other things";
            return Err(Fault::new(FaultKind::FailedPrecondition, problem).with_remedy("bind again").into());
        }
        self.unanswered.iter().for_each(|step| link.send(step));
        next_message(&mut self.link.insert(link).replies).await
    }
}
