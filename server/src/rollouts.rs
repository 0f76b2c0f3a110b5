//! Sequences of actions, tried on copies of a state and shared out among the cores.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use tickd_engine::limits::MAX_THREADS;
use tickd_engine::time::TickLength;
use tickd_engine::{Access, Checkpoint, Selection, Worker, World};
use tickd_proto::limits::{ROLLOUT_CALLS, ROLLOUT_NUMBERS, ROLLOUTS};
use tickd_proto::v1::{Column, Numbers, RolloutRequest, RolloutResult};
use tickd_proto::{Fault, FaultKind};
use tokio::sync::{Semaphore, SemaphorePermit, mpsc};

use crate::limits::{MAX_BATCH_WARNINGS, checked_ticks};
use crate::runner::{CORES, checked_seconds, forces};
use crate::workers;

static CALLS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(ROLLOUT_CALLS.size()));

/// A request that has been checked.
pub struct Rollouts {
    /// One, or one for each.
    origins: Vec<Checkpoint>,
    act: Selection,
    observe: Selection,
    start: Selection,
    actions: Option<Vec<f64>>,
    starts: Option<Vec<f64>>,
    count: usize,
    length: usize,
    ticks: u32,
    expiry: Option<f64>,
    deadline: Option<Instant>,
    threads: usize,
    /// The first that no thread has taken.
    next: AtomicUsize,
    _call: SemaphorePermit<'static>,
}

/// What one sequence gave.
#[derive(Default)]
struct Trial {
    index: usize,
    observations: Vec<f64>,
    is_finished: bool,
    failure: Option<Fault>,
    warning: Option<Fault>,
}

impl Rollouts {
    /// There must be an origin. The deadline counts from `asked`.
    pub fn new(request: RolloutRequest, origins: Vec<Checkpoint>, asked: Instant) -> Result<Self, Fault> {
        let (count, length) = (request.count as usize, request.length as usize);
        for (field, value) in [("count", count), ("length", length)] {
            (value > 0).then_some(()).ok_or_else(|| Fault::invalid(field, "must be at least 1").with_value(0))?;
        }
        if ![1, count].contains(&origins.len()) {
            let problem = format!("must hold one, or one for each of {count} sequences, but holds {}", origins.len());
            return Err(Fault::invalid("checkpoints", problem));
        }
        if !request.start.is_empty() && request.starts.is_none() {
            return Err(Fault::invalid("start", "says what starts sets").with_remedy("give starts too"));
        }
        let observe = origins[0].select("observe", &request.observe, Access::Read)?;
        ROLLOUTS.check(count).map_err(|_| ROLLOUTS.exceeded_but("split the call"))?;
        let numbers = count.saturating_mul(length).saturating_mul(observe.names().len().max(1));
        ROLLOUT_NUMBERS.check(numbers).map_err(|_| ROLLOUT_NUMBERS.exceeded_but("split the call, or observe less"))?;
        let act = origins[0].select("act", &request.act, Access::Write)?;
        let start = origins[0].select("start", &request.start, Access::Write)?;
        check_alike(&request, &origins, [&act, &observe, &start])?;
        let table = |field: &str, numbers: Option<Numbers>, selection: &Selection, rows: usize| {
            let values = numbers.map(Numbers::into_values).transpose().map_err(|it| Fault::from(it).within(field))?;
            values.iter().try_for_each(|values| selection.check(field, values, rows)).map(|()| values)
        };
        let seconds = |field, seconds: Option<f64>| seconds.map(|it| checked_seconds(field, it)).transpose();
        let threads = match request.threads as usize {
            0 => *CORES,
            threads @ ..=MAX_THREADS => threads.min(*CORES),
            threads => {
                return Err(Fault::invalid("threads", format!("must be at most {MAX_THREADS}")).with_value(threads));
            }
        };
        let busy = || ROLLOUT_CALLS.exceeded_but("try again when one has ended");
        Ok(Self {
            actions: table("actions", request.actions, &act, count * length)?,
            starts: table("starts", request.starts, &start, count)?,
            ticks: checked_ticks(request.ticks)?,
            expiry: seconds("expiry", request.expiry)?,
            deadline: seconds("deadline", request.deadline)?.map(|it| asked + Duration::from_secs_f64(it)),
            threads: threads.min(count),
            next: AtomicUsize::new(0),
            _call: CALLS.try_acquire().map_err(|_| busy())?,
            origins,
            act,
            observe,
            start,
            count,
            length,
        })
    }

    /// Gives the way to put the result together. Dropping the future stops them after their present ticks.
    pub async fn run(self) -> Result<impl FnOnce() -> RolloutResult + Send, Fault> {
        let (rollouts, (done, mut shares)) = (Arc::new(self), mpsc::unbounded_channel());
        for _ in 0..rollouts.threads {
            let (rollouts, done, worker) = (rollouts.clone(), done.clone(), workers::take()?);
            worker.clone().spawn(move || {
                let should_stop = || done.is_closed() || rollouts.deadline.is_some_and(|it| Instant::now() >= it);
                let trials = rollouts.run_share(&worker, &should_stop);
                workers::give_back(worker);
                drop(done.send(trials));
            });
        }
        drop(done);
        let mut trials = Vec::new();
        for _ in 0..rollouts.threads {
            let crashed = || Fault::new(FaultKind::Internal, "a rollout's thread has crashed");
            trials.extend(shares.recv().await.ok_or_else(crashed)?);
        }
        Ok(move || rollouts.result(trials))
    }

    fn run_share(&self, worker: &Worker, should_stop: &dyn Fn() -> bool) -> Vec<Trial> {
        let take_next =
            || Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&it| it < self.count && !should_stop());
        let run = |index: usize| {
            let (mut world, mut trial) =
                (self.origins[index % self.origins.len()].world(worker), Trial { index, ..Trial::default() });
            trial.failure = self.run_one(&mut world, &mut trial, should_stop).err();
            trial
        };
        std::iter::from_fn(take_next).map(run).collect()
    }

    fn run_one(&self, world: &mut World, trial: &mut Trial, should_stop: &dyn Fn() -> bool) -> Result<(), Fault> {
        let commands = |table: &Option<Vec<f64>>, selection: &Selection, row: usize, expiry| {
            let width = selection.names().len();
            table.as_ref().map(|table| selection.commands(&table[row * width..][..width], expiry)).unwrap_or_default()
        };
        trial.warning =
            world.apply(commands(&self.starts, &self.start, trial.index, None))?.warnings.into_iter().next();
        for row in trial.index * self.length..(trial.index + 1) * self.length {
            let action = commands(&self.actions, &self.act, row, self.expiry);
            let forces = forces(&action, self.ticks);
            let warnings = world.apply(action)?.warnings;
            trial.warning = trial.warning.take().or(warnings.into_iter().next());
            for tick in 0..self.ticks.max(1) {
                if should_stop() {
                    return Ok(());
                }
                if tick > 0 {
                    forces.iter().for_each(|force| drop(world.apply(vec![force.clone()])));
                }
                if self.ticks > 0 {
                    world.tick(TickLength::Whole)?;
                }
            }
            trial.observations.extend(world.query(&self.observe)?.1);
        }
        trial.is_finished = true;
        Ok(())
    }

    fn result(&self, mut trials: Vec<Trial>) -> RolloutResult {
        trials.sort_by_key(|trial| trial.index);
        let width = self.observe.names().len();
        let mut observations = vec![f64::NAN; self.count * self.length * width];
        let (mut valid, mut failures) = (vec![0; self.count], BTreeMap::new());
        let mut warnings: Vec<_> =
            self.origins.iter().find_map(Checkpoint::inexact).map(str::to_owned).into_iter().collect();
        let mut kinds_of_warning = Vec::new();
        for Trial { index, observations: own, is_finished, failure, warning } in trials {
            observations[index * self.length * width..][..own.len()].copy_from_slice(&own);
            valid[index] = is_finished.into();
            failures.extend(failure.map(|fault| (index as u32, fault.to_string())));
            if let Some(warning) =
                warning.filter(|it| kinds_of_warning.len() < MAX_BATCH_WARNINGS && !kinds_of_warning.contains(it))
            {
                warnings.push(format!("rollout {index}: {warning}"));
                kinds_of_warning.push(warning);
            }
        }
        RolloutResult {
            at: Some(self.origins[0].moment()),
            observation_names: self.observe.names().to_vec(),
            observations: Some(Column::from_numbers(width as u32, observations)),
            valid,
            failures,
            warnings,
        }
    }
}

/// A selection holds names, so in an origin with other things it would leave some out in silence.
fn check_alike(request: &RolloutRequest, origins: &[Checkpoint], firsts: [&Selection; 3]) -> Result<(), Fault> {
    let selectors = [
        ("act", &request.act, Access::Write),
        ("observe", &request.observe, Access::Read),
        ("start", &request.start, Access::Write),
    ];
    let mut seen = HashSet::new();
    for (index, name) in request.checkpoints.iter().enumerate().filter(|(_, name)| seen.insert(*name)).skip(1) {
        for ((field, selectors, access), first) in selectors.iter().zip(firsts) {
            if !origins[index].select(field, selectors, *access).is_ok_and(|it| it.names() == first.names()) {
                let problem = format!("is not like the first: {field} picks other numbers in it");
                return Err(Fault::invalid(&format!("checkpoints[{index}]"), problem).with_text(name));
            }
        }
    }
    Ok(())
}
