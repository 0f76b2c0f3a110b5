//! A world's numbers as flat arrays: read once, set, or streamed.

use std::sync::Arc;

use tickd_proto::column;
use tickd_proto::v1::{self, Numbers, Selector};
use tonic::Streaming;

use crate::error::required;
use crate::{Client, Error, World};

/// Some of a world's numbers, all from one state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observation {
    pub epoch: u64,
    pub tick: u64,
    /// Commands applied since the tick.
    pub revision: u64,
    /// In simulated seconds.
    pub time: f64,
    pub values: Vec<f64>,
    /// The name of each of `values`, such as `crate.velocity.z`.
    pub names: Arc<[String]>,
    /// What the step's action and commands had clamped or ignored.
    pub warnings: Vec<String>,
}

impl Observation {
    pub(crate) fn read(message: Option<v1::Observation>, names: Arc<[String]>) -> Result<Self, Error> {
        let v1::Observation { at, values, warnings } = required(message, "the observation")?;
        let v1::Moment { epoch, tick, revision, time } = required(at, "the observation's moment")?;
        let values = values.unwrap_or_default().into_values().map_err(Error::protocol)?;
        if values.len() != names.len() {
            return Err(Error::protocol("the names do not match the values"));
        }
        Ok(Self { epoch, tick, revision, time, values, names, warnings })
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.values.get(self.names.iter().position(|candidate| candidate == name)?).copied()
    }
}

/// Rows of this width. Numbers that make no whole rows go too, for the server to say what is wrong with them.
pub(crate) fn table(width: usize, values: &[f64]) -> Numbers {
    let width = u32::try_from(width).ok().filter(|_| width > 0 && values.len().is_multiple_of(width));
    Numbers::packed(width.unwrap_or(1), values.iter().copied())
}

/// A column that must hold `count` numbers.
pub(crate) fn numbers(name: &'static str, column: &Option<v1::Column>, count: usize) -> Result<Vec<f64>, Error> {
    let values = if count == 0 { Vec::new() } else { column::numbers(name, column).map_err(Error::protocol)? };
    let wrong_length = || Error::Protocol(format!("the column {name:?} does not hold {count} numbers"));
    if values.len() == count { Ok(values) } else { Err(wrong_length()) }
}

/// Observations of a world as it runs, in order. Dropping it ends the stream.
#[derive(Debug)]
pub struct Subscription {
    client: Client,
    stream: Streaming<v1::SubscribeResponse>,
    first: Observation,
}

/// One observation of a [`Subscription`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    pub observation: Observation,
    /// How many came just before it, and did not fit in the server's queue.
    pub missed: u64,
}

impl Subscription {
    /// The state in which it began, whatever its tick.
    pub fn first(&self) -> &Observation {
        &self.first
    }

    /// Waits for the next observation. An error ends the subscription. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Sample, Error> {
        let reply = next_message(&mut self.stream).await.map_err(|status| self.client.error(&status))?;
        let observation = Observation::read(reply.observation, self.first.names.clone())?;
        Ok(Sample { observation, missed: reply.missed })
    }
}

/// The next message of a stream that a server never ends without a reason.
pub(crate) async fn next_message<M>(stream: &mut Streaming<M>) -> tonic::Result<M> {
    stream.message().await?.ok_or_else(|| tonic::Status::unavailable("the stream ended"))
}

/// Flat arrays. [`select`](crate::select) makes the selectors.
impl World {
    pub async fn read_values(&self, selectors: Vec<Selector>) -> Result<Observation, Error> {
        self.present().read_values(selectors).await
    }

    /// Sets all of these numbers, or none.
    pub async fn set_values(&self, selectors: Vec<Selector>, values: &[f64]) -> Result<v1::ApplyResponse, Error> {
        self.apply(vec![v1::SetValues { selectors, values: Some(table(1, values)) }.into()]).await
    }

    /// Observes each tick whose number is a multiple of `every`.
    pub async fn subscribe(&self, observe: Vec<Selector>, every: u64) -> Result<Subscription, Error> {
        let (every, encoding) = (Some(every), v1::Encoding::Packed.into());
        let mut stream = call!(self.subscribe(SubscribeRequest, observe, every, encoding))?;
        let client = self.client().clone();
        let reply = next_message(&mut stream).await.map_err(|status| client.error(&status))?;
        Ok(Subscription { client, stream, first: Observation::read(reply.observation, reply.names.into())? })
    }
}
