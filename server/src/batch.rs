//! Copies of a scene that one call steps. They are shared out among a few threads, each with a pool of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickd_engine::limits::MAX_THREADS;
use tickd_engine::{Access, Selection, Worker, World};
use tickd_proto::Fault;
use tickd_proto::limits::{BATCH_BODIES, BATCH_NUMBERS, BATCH_WORLDS};
use tickd_proto::v1::{BatchStatus, Column, CreateBatchRequest, CreateBatchResponse, Numbers};
use tickd_proto::v1::{StepBatchRequest, StepBatchResponse};

use crate::input::SceneInput;
use crate::leases::LeaseNumber;
use crate::limits::{MAX_BATCH_WARNINGS, checked_ticks};
use crate::runner::{CORES, Order, Shard, WorldHandle};

pub struct Batch {
    pub status: BatchStatus,
    pub lease: Option<LeaseNumber>,
    plan: Arc<Plan>,
    /// World i is in shard i modulo their number, so that a run of resets is shared out too.
    shards: Vec<Shard>,
    /// Held for a whole step, so that two at once reach every shard in the same order.
    turn: tokio::sync::Mutex<()>,
}

pub struct Plan {
    pub act: Selection,
    pub observe: Selection,
    pub start: Selection,
}

/// A batch whose scene has been checked, before any of its worlds is built.
pub struct Blueprint {
    model: World,
    plan: Plan,
    reply: CreateBatchResponse,
}

/// A checked request.
struct Orders {
    actions: Option<Vec<f64>>,
    starts: Option<Vec<f64>>,
    /// For each world that is reset, its row of `starts`.
    resets: Vec<Option<usize>>,
    ticks: u32,
}

impl Blueprint {
    pub fn new(name: String, scene: SceneInput, request: &CreateBatchRequest) -> Result<Self, Fault> {
        let count = request.count as usize;
        let of_count = |fault: Fault| fault.within("count").with_value(count);
        if count == 0 {
            return Err(of_count(Fault::invalid("", "must be at least 1")));
        }
        BATCH_WORLDS.check(count).map_err(of_count)?;
        if request.threads as usize > MAX_THREADS {
            return Err(Fault::invalid("threads", format!("must be at most {MAX_THREADS}")).with_value(request.threads));
        }
        let (mut model, warnings) = scene.load(|scene| World::new(scene, &Worker::new()?))?;
        model.set_load_report(&warnings);
        let plan = Plan {
            act: model.select("act", &request.act, Access::Write)?,
            observe: model.select("observe", &request.observe, Access::Read)?,
            start: model.select("start", &request.start, Access::Write)?,
        };
        BATCH_BODIES.check(count * model.body_count()).map_err(of_count)?;
        BATCH_NUMBERS.check(count * plan.observe.names().len()).map_err(of_count)?;
        let row = |selection: &Selection| {
            model.query(selection).map(|(_, it)| Some(Column::from_numbers(it.len() as u32, it)))
        };
        let threads = if request.threads == 0 { *CORES } else { request.threads as usize }.min(count) as u32;
        let reply = CreateBatchResponse {
            status: Some(BatchStatus { batch: name, count: request.count, threads, timing: Some(model.timing()) }),
            action_names: plan.act.names().to_vec(),
            observation_names: plan.observe.names().to_vec(),
            start_names: plan.start.names().to_vec(),
            observation: row(&plan.observe)?,
            scene_start: row(&model.select("start", &request.start, Access::Read)?)?,
            warnings,
        };
        Ok(Self { model, plan, reply })
    }

    pub fn build(self) -> Result<(Batch, CreateBatchResponse), Fault> {
        let Self { model, plan, reply } = self;
        let status = reply.status.clone().unwrap_or_default();
        let (count, threads) = (status.count as usize, status.threads as usize);
        let shard = |first: usize| {
            let worker = Worker::new()?;
            let member = |index| (format!("{}/{index}", status.batch), model.sibling(&worker));
            Ok(Shard::start((first..count).step_by(threads).map(member).collect(), &worker))
        };
        let shards = (0..threads).map(shard).collect::<Result<_, Fault>>()?;
        Ok((Batch { status, lease: None, plan: Arc::new(plan), shards, turn: Default::default() }, reply))
    }
}

impl Batch {
    pub fn world(&self, index: usize) -> Option<WorldHandle> {
        self.shards[index % self.shards.len()].world(index / self.shards.len())
    }

    pub fn end(&self, reason: &Fault) {
        self.shards.iter().for_each(|shard| shard.end(reason));
    }

    pub async fn step(&self, request: StepBatchRequest) -> Result<StepBatchResponse, Fault> {
        let (orders, stride) = (Arc::new(self.orders(request)?), self.shards.len());
        let _turn = self.turn.lock().await;
        let send = |(first, shard): (usize, &Shard)| {
            let (plan, orders) = (self.plan.clone(), orders.clone());
            shard.for_each(move |place, runner, now| {
                runner.step_in_batch(now, &plan, orders.of(first + place * stride, &plan))
            })
        };
        let sent: Vec<_> = self.shards.iter().enumerate().map(send).collect();

        let width = self.plan.observe.names().len();
        let mut observations = vec![f64::NAN; self.status.count as usize * width];
        let (mut failures, mut warnings) = (BTreeMap::new(), BTreeMap::new());
        for (first, outcomes) in sent.into_iter().enumerate() {
            for (index, outcome) in (first..).step_by(stride).zip(outcomes.await?) {
                match outcome {
                    Ok(observed) => {
                        observations[index * width..][..width].copy_from_slice(&observed.values);
                        warnings.extend(observed.warnings.into_iter().next().map(|warning| (index, warning)));
                    }
                    Err(fault) => _ = failures.insert(index as u32, fault.to_string()),
                }
            }
        }
        let warnings =
            warnings.into_iter().take(MAX_BATCH_WARNINGS).map(|(index, it)| format!("world {index}: {it}")).collect();
        Ok(StepBatchResponse {
            observations: Some(Column::from_numbers(width as u32, observations)),
            failures,
            warnings,
        })
    }

    fn orders(&self, request: StepBatchRequest) -> Result<Orders, Fault> {
        let count = self.status.count as usize;
        if ![0, count].contains(&request.reset.len()) {
            let problem = format!("must hold one flag for each of {count} worlds, but holds {}", request.reset.len());
            return Err(Fault::invalid("reset", problem));
        }
        let mut rows = 0..;
        let is_reset = |index: usize| request.reset.get(index).is_some_and(|&flag| flag != 0);
        let resets: Vec<_> = (0..count).map(|index| is_reset(index).then(|| rows.next()).flatten()).collect();
        let unpack = |field: &str, numbers: Option<Numbers>| {
            numbers.map(Numbers::into_values).transpose().map_err(|it| Fault::from(it).within(field))
        };
        let (mut actions, starts) = (unpack("actions", request.actions)?, unpack("starts", request.starts)?);
        if let Some(actions) = &mut actions {
            // A failed world's observation is NaN, so the action that a policy makes of it is too.
            let has_failed = |index| self.world(index).is_some_and(|world| !world.status().failure.is_empty());
            for (index, row) in actions.chunks_mut(self.plan.act.names().len().max(1)).enumerate() {
                if row.iter().any(|value| !value.is_finite()) && (is_reset(index) || has_failed(index)) {
                    row.fill(0.0);
                }
            }
            self.plan.act.check("actions", actions, count)?;
        }
        starts.iter().try_for_each(|starts| self.plan.start.check("starts", starts, rows.start))?;
        Ok(Orders { actions, starts, resets, ticks: checked_ticks(request.ticks)? })
    }
}

impl Orders {
    fn of(&self, index: usize, plan: &Plan) -> Order<'_> {
        fn row<'a>(table: &'a Option<Vec<f64>>, index: usize, selection: &Selection) -> Option<&'a [f64]> {
            let width = selection.names().len();
            table.as_ref().map(|table| &table[index * width..][..width])
        }
        match self.resets[index] {
            Some(start) => Order::Reset(row(&self.starts, start, &plan.start)),
            None => Order::Step(row(&self.actions, index, &plan.act), self.ticks),
        }
    }
}
