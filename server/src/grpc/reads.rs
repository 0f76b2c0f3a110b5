//! The calls that read a world, now or at a tick in its history.

use std::sync::Arc;

use tickd_engine::{Access, Query};
use tickd_proto::v1::{self, describe_response, get_asset_response};
use tickd_proto::{Fault, chunk};
use tonic::{Request, Response};

use super::service::{Answer, Service};
use super::state::{checked_encoding, checked_format, state_message};
use super::{bind, encode, offload};
use crate::input::SpawnMaps;
use crate::runner::Observed;

impl Service {
    pub async fn do_get_state(&self, request: v1::GetStateRequest) -> Result<v1::GetStateResponse, Fault> {
        let v1::GetStateRequest { world, format, tick } = request;
        let snapshot = match tick {
            None => self.worlds.get(&world)?.call(|runner, _| Ok(runner.snapshot())).await?,
            past => self.worlds.get(&world)?.read(past, |world| Ok(Arc::new(world.snapshot()))).await?,
        };
        Ok(v1::GetStateResponse { state: state_message(snapshot, checked_format(format)?).await? })
    }

    pub async fn do_describe(&self, request: v1::DescribeRequest) -> Result<Vec<v1::DescribeResponse>, Fault> {
        use describe_response::Part;
        let world = self.worlds.get(&request.world)?;
        let (snapshot, report) = world.read(request.tick, |it| Ok((it.snapshot(), it.load_report().to_vec()))).await?;
        let bodies = snapshot.rows.len();
        let parts =
            encode(bodies, move || chunk::split(snapshot.contents.describe(report), Part::Description, Part::Chunk));
        Ok(parts.await?.into_iter().map(|part| v1::DescribeResponse { part: Some(part) }).collect())
    }

    pub async fn do_get_asset(&self, request: v1::GetAssetRequest) -> Result<Vec<v1::GetAssetResponse>, Fault> {
        use get_asset_response::Part;
        let v1::GetAssetRequest { world, id, tick } = request;
        let asset = self.worlds.get(&world)?.read(tick, move |world| world.asset(&id)).await?;
        let parts = offload(move || chunk::split(Arc::unwrap_or_clone(asset), Part::Asset, Part::Chunk));
        Ok(parts.await?.into_iter().map(|part| v1::GetAssetResponse { part: Some(part) }).collect())
    }

    pub async fn do_read_values(&self, request: v1::ReadValuesRequest) -> Result<v1::ReadValuesResponse, Fault> {
        let v1::ReadValuesRequest { world, selectors, encoding, tick } = request;
        let (world, encoding) = (self.worlds.get(&world)?, checked_encoding(encoding)?);
        let read = world.read(tick, move |world| {
            let selection = world.select("selectors", &selectors, Access::Read)?;
            world.query(&selection).map(|(at, values)| (selection, Observed { at, values, warnings: Vec::new() }))
        });
        let (selection, observed) = read.await?;
        let observation = Some(bind::observation(observed, encoding, &SpawnMaps::default()));
        Ok(v1::ReadValuesResponse { names: selection.names().to_vec(), observation })
    }

    /// Answers a read between two ticks. `target` picks the world's name out of it, and the tick if it is a past one.
    pub async fn query<Q>(&self, request: Request<Q>, target: fn(&Q) -> (&str, Option<u64>)) -> Answer<Q::Answer>
    where
        Q: Query<Answer: Send> + Send + 'static,
    {
        let query = request.into_inner();
        let (world, tick) = target(&query);
        let world = self.worlds.get(world)?;
        Ok(Response::new(world.read(tick, move |world| world.query(&query)).await?))
    }
}
