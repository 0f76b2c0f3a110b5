//! The steps of bindings, each of which is a turn: one binding's after another's, or all of the controllers' together.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tickd_engine::time::TickLength;
use tickd_engine::{Access, Selection};
use tickd_proto::v1::{Command, Driver, Expectation, Moment, OpenBinding, command::Kind};
use tickd_proto::{Fault, FaultKind};

use super::controllers::{Controllers, Terms};
use super::steps::{Stepped, checked_seconds};
use super::{Next, Reply, Runner};
use crate::limits::{MAX_QUEUED_STEPS, MAX_REMEMBERED_BINDINGS};

/// How long a single step waits for a binding, before it takes the binding to be idle.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Binding {
    /// The same on each of its streams.
    pub id: String,
    pub act: Selection,
    pub observe: Selection,
    pub controller: Option<Terms>,
    expiry: Option<f64>,
}

pub struct Turn {
    pub binding: Arc<Binding>,
    pub sequence: u64,
    pub commands: Vec<Command>,
    /// Already checked.
    pub action: Option<Vec<f64>>,
    pub ticks: u32,
    pub expect: Option<Expectation>,
}

#[derive(Clone, Debug)]
pub struct Observed {
    pub at: Moment,
    pub values: Vec<f64>,
    pub warnings: Vec<Fault>,
}

struct Pending {
    /// Its `ticks` counts down, and once it has begun its `commands` are its forces.
    turn: Turn,
    /// The epoch that its commands left, and their warnings.
    begun: Option<(u64, Vec<Fault>)>,
    /// Whether it has acted for the next tick, which a refusal of another turn can put off.
    has_acted: bool,
    reply: Reply<Observed>,
}

/// A binding's last turn that took effect.
struct Answered {
    sequence: u64,
    outcome: Result<Observed, Fault>,
    /// Among all turns.
    order: u64,
    binding: Weak<Binding>,
}

#[derive(Default)]
pub struct Lockstep {
    pub controllers: Controllers,
    /// In order of arrival.
    pending: Vec<Pending>,
    /// By binding id.
    answered: HashMap<String, Answered>,
    /// Whether a plain step has run since the last turn, so that the two take it in turns.
    pub goes_next: bool,
    turns_answered: u64,
    /// Single steps that wait for a binding's tick, and since when.
    passes: VecDeque<(Duration, Reply<Stepped>)>,
    /// The binding with no name that stepped last, while its stream is open.
    looping: Weak<Binding>,
}

impl Binding {
    fn name(&self) -> Option<&str> {
        self.controller.as_ref().map(|terms| terms.name.as_str())
    }
}

impl Lockstep {
    pub fn has_begun_turn(&self) -> bool {
        self.pending.iter().any(|pending| pending.begun.is_some())
    }

    /// The controllers that have sent a step.
    pub fn ready(&self) -> Vec<&str> {
        self.pending.iter().filter_map(|pending| pending.turn.binding.name()).collect()
    }

    /// Whether a tick with no action would slip into somebody's loop.
    pub fn is_in_use(&self) -> bool {
        !self.controllers.is_empty() || !self.pending.is_empty() || self.looping.strong_count() > 0
    }

    pub fn add_pass(&mut self, now: Duration, reply: Reply<Stepped>) {
        self.passes.retain(|(_, reply)| !reply.is_closed());
        self.passes.push_back((now, reply));
    }

    pub fn abort_turn_of(&mut self, controller: &str, fault: &Fault) {
        if let Some(index) = self.pending.iter().position(|it| it.turn.binding.name() == Some(controller)) {
            let pending = self.pending.remove(index);
            self.answer(pending, Err(fault.clone()));
        }
    }

    fn answer(&mut self, Pending { turn, begun, reply, .. }: Pending, outcome: Result<Observed, Fault>) {
        if begun.is_some() && turn.sequence != 0 {
            self.turns_answered += 1;
            let (sequence, order, binding) = (turn.sequence, self.turns_answered, Arc::downgrade(&turn.binding));
            let is_new = self
                .answered
                .insert(turn.binding.id.clone(), Answered { sequence, outcome: outcome.clone(), order, binding })
                .is_none();
            if is_new && self.answered.len() > MAX_REMEMBERED_BINDINGS {
                let oldest_closed =
                    self.answered.values().filter(|it| it.binding.strong_count() == 0).map(|it| it.order).min();
                self.answered.retain(|_, it| Some(it.order) != oldest_closed);
            }
        }
        let _ = reply.send(outcome);
    }
}

impl Runner {
    /// `id` is the request's, or one made up for a binding that gave none.
    pub fn open_binding(&mut self, id: String, open: &OpenBinding) -> Result<(Arc<Binding>, Observed), Fault> {
        self.check_unbatched()?;
        self.check_live()?;
        let binding = Arc::new(Binding {
            id,
            act: self.world.select("act", &open.act, Access::Write)?,
            observe: self.world.select("observe", &open.observe, Access::Read)?,
            controller: open.controller.as_ref().map(Terms::new).transpose().map_err(|it| it.within("controller"))?,
            expiry: open.expiry.map(|seconds| checked_seconds("expiry", seconds)).transpose()?,
        });
        let observed = match self.observe(&binding.observe) {
            // It may want to reset the world, or to hear how its last step ended.
            Err(_) if self.world.failure().is_some() => self.nothing_observed(&binding.observe),
            observed => observed?,
        };
        self.seat(&binding)?;
        Ok((binding, observed))
    }

    pub fn observe(&self, selection: &Selection) -> Result<Observed, Fault> {
        self.world.query(selection).map(|(at, values)| Observed { at, values, warnings: Vec::new() })
    }

    fn nothing_observed(&self, selection: &Selection) -> Observed {
        let warnings = self.world.check_sound().err().into_iter().collect();
        Observed { at: self.world.moment(), values: vec![f64::NAN; selection.names().len()], warnings }
    }

    pub fn take_turn(&mut self, now: Duration, turn: Turn, reply: Reply<Observed>) {
        let lockstep = &mut self.lockstep;
        let is_own = |it: &Pending| it.turn.binding.id == turn.binding.id;
        lockstep
            .pending
            .retain(|it| it.begun.is_some() || it.turn.binding.controller.is_some() || !it.reply.is_closed());
        if let Some(same) =
            lockstep.pending.iter_mut().find(|it| is_own(it) && turn.sequence != 0 && it.turn.sequence == turn.sequence)
        {
            same.reply = reply;
            return;
        }
        let earlier = match lockstep.answered.get(&turn.binding.id).filter(|_| turn.sequence != 0) {
            Some(Answered { sequence: last, outcome, .. }) if *last == turn.sequence => Some(outcome.clone()),
            Some(Answered { sequence: last, .. }) if *last > turn.sequence => {
                Some(Err(
                    Fault::invalid("sequence", format!("has passed: the last was {last}")).with_value(turn.sequence)
                ))
            }
            _ => None,
        };
        if let Some(outcome) = earlier.or_else(|| self.check_turn(&turn).err().map(Err)) {
            let _ = reply.send(outcome);
            return;
        }
        let mut pending = Pending { turn, begun: None, has_acted: false, reply };
        if pending.turn.ticks == 0 {
            match self.begin_turn(now, &mut pending) {
                Ok(()) => self.end_turn(pending),
                Err(fault) => self.lockstep.answer(pending, Err(fault)),
            }
        } else if pending.turn.binding.controller.is_some() {
            self.lockstep.pending.push(pending);
            self.publish();
        } else {
            self.lockstep.looping = Arc::downgrade(&pending.turn.binding);
            self.lockstep.pending.push(pending);
        }
    }

    fn check_turn(&self, turn: &Turn) -> Result<(), Fault> {
        let Lockstep { controllers, pending, .. } = &self.lockstep;
        if pending.len() >= MAX_QUEUED_STEPS {
            return Err(Self::too_many_steps());
        }
        if turn.binding.controller.is_none() {
            return if turn.ticks == 0 { Ok(()) } else { self.check_steppable() };
        }
        controllers.check_seated(&turn.binding)?;
        if pending.iter().any(|it| it.turn.binding.id == turn.binding.id) {
            let fault = Fault::new(FaultKind::FailedPrecondition, "this controller's last step has not ended");
            return Err(fault.with_remedy("retry that step, with its sequence number"));
        }
        if turn.ticks == 0 && (turn.action.is_some() || !turn.commands.is_empty()) {
            return Err(Fault::invalid(
                "ticks",
                "must be at least 1 when a controller acts, so that the order is fixed",
            )
            .with_value(0));
        }
        Ok(())
    }

    /// Runs at most one tick. `None` if there is nothing to do until a call comes.
    pub(super) fn poll_lockstep(&mut self, now: Duration) -> Option<Next> {
        let Lockstep { controllers, pending, passes, .. } = &mut self.lockstep;
        if controllers.is_empty() && pending.is_empty() && passes.is_empty() {
            return None;
        }
        passes.retain(|(_, reply)| !reply.is_closed());
        let is_pass = !passes.is_empty();
        let is_held = self.policy.paused && self.policy.driver == Driver::Client && !is_pass;
        let deadline = self.drop_late_controllers(now);
        if self.end_stale_turns() {
            return Some(Next::Now);
        }
        let players = self.players();
        if players.is_empty() || is_held {
            return self.free_passes(now).into_iter().chain(deadline.map(Next::At)).min();
        }

        let is_paced = self.policy.driver == Driver::Client && self.policy.is_paced() && !is_pass;
        if is_paced && let Err(due) = self.pacer.admit(now, self.world.timeline().fixed_dt(), self.policy.speed) {
            return Some(Next::At(due));
        }
        if !self.begin_turns(now, &players) {
            self.publish();
            return Some(Next::Now);
        }

        let epoch = self.world.name().epoch;
        for &index in &players {
            let Pending { turn, begun, has_acted, .. } = &mut self.lockstep.pending[index];
            *has_acted = false;
            begun.iter_mut().for_each(|(begun_in, _)| *begun_in = epoch);
            turn.ticks -= 1;
        }
        let done: Vec<_> = self.lockstep.pending.extract_if(.., |it| it.turn.ticks == 0).collect();
        self.lockstep.controllers.note_tick();
        self.tick(now, TickLength::Whole);
        if !done.is_empty() {
            self.lockstep.goes_next = false;
            self.end_client_ticks(now);
        }
        done.into_iter().for_each(|pending| self.end_turn(pending));
        if let Some((_, reply)) = self.lockstep.passes.pop_front() {
            let _ = reply.send(self.world.check_sound().map(|()| self.stepped()));
        }
        Some(Next::Now)
    }

    /// The places of the turns that the next tick is for, in the order in which they act. Empty if it must wait.
    fn players(&self) -> Vec<usize> {
        let Lockstep { controllers, pending, .. } = &self.lockstep;
        if let Some(first) = pending.iter().position(|it| it.turn.binding.controller.is_none()) {
            return vec![first];
        }
        let place = |name: &str| pending.iter().position(|it| it.turn.binding.name() == Some(name));
        controllers.all().map(place).collect::<Option<_>>().unwrap_or_default()
    }

    /// Ends the turns that can no longer run, and says whether there were any.
    fn end_stale_turns(&mut self) -> bool {
        let why = |it: &Pending| match (&it.begun, &it.turn.binding.controller) {
            (Some((epoch, _)), _) => self.check_same_epoch(*epoch).and_then(|()| self.world.check_sound()).err(),
            (None, None) if it.reply.is_closed() => Some(Self::cancelled()),
            (None, None) => self.check_steppable().err(),
            (None, Some(_)) => None,
        };
        let Some((index, fault)) =
            self.lockstep.pending.iter().enumerate().find_map(|(index, it)| Some((index, why(it)?)))
        else {
            return false;
        };
        let pending = self.lockstep.pending.remove(index);
        self.lockstep.answer(pending, Err(fault));
        self.publish();
        true
    }

    /// Settles the single steps that no binding is coming for.
    fn free_passes(&mut self, now: Duration) -> Option<Next> {
        let deadline = self.lockstep.passes.front()?.0 + PATIENCE;
        if self.lockstep.is_in_use() && now < deadline {
            return Some(Next::At(deadline));
        }
        self.lockstep.looping = Weak::new();
        for (_, reply) in std::mem::take(&mut self.lockstep.passes) {
            match self.lockstep.controllers.check_none() {
                Ok(()) => self.enqueue_single(reply),
                Err(fault) => drop(reply.send(Err(fault.with_remedy("it cannot tick until each has sent a step")))),
            }
        }
        Some(Next::Now)
    }

    /// Applies what these turns do before the next tick. If any is refused, that one is answered and this is false.
    fn begin_turns(&mut self, now: Duration, players: &[usize]) -> bool {
        let mut order = players.to_vec();
        let resets = |index: &usize| {
            matches!(self.lockstep.pending[*index].turn.commands.first(), Some(Command { kind: Some(Kind::Reset(_)) }))
        };
        let mut refused = Vec::new();
        if let Err(fault) = self.world.check_sound() {
            // Whoever resets it goes first, or nobody could.
            order.sort_by_key(|index| !resets(index));
            if !order.iter().any(resets) {
                refused.extend(order.iter().map(|&index| (index, fault.clone())));
            }
        }
        // A reset by one controller must not trip another's expectation, so all are checked before any acts.
        for &index in order.iter().filter(|_| refused.is_empty()).collect::<Vec<_>>() {
            let expect = self.lockstep.pending[index].turn.expect.take();
            refused.extend(self.check_expected(expect).err().map(|fault| (index, fault)));
        }
        for index in order {
            if refused.is_empty() && !self.lockstep.pending[index].has_acted {
                let mut pending = self.lockstep.pending.remove(index);
                pending.has_acted = true;
                match pending.begun {
                    None => refused.extend(self.begin_turn(now, &mut pending).err().map(|fault| (index, fault))),
                    Some(_) => self.push_again(now, &pending.turn.commands),
                }
                self.lockstep.pending.insert(index, pending);
            }
        }
        refused.sort_by_key(|&(index, _)| index);
        let is_begun = refused.is_empty();
        for (index, fault) in refused.into_iter().rev() {
            let pending = self.lockstep.pending.remove(index);
            self.lockstep.answer(pending, Err(fault));
        }
        is_begun
    }

    /// Whether a turn waits for nothing but the pace.
    pub(super) fn has_due_turn(&self) -> bool {
        !self.policy.paused && !self.players().is_empty()
    }

    fn begin_turn(&mut self, now: Duration, Pending { turn, begun, .. }: &mut Pending) -> Result<(), Fault> {
        self.check_expected(turn.expect)?;
        if turn.commands.is_empty() {
            self.world.check_selection(&turn.binding.observe)?;
        }
        let mut commands = std::mem::take(&mut turn.commands);
        let action = turn
            .action
            .as_ref()
            .map(|action| turn.binding.act.commands(action, turn.binding.expiry))
            .unwrap_or_default();
        turn.commands = forces(&action, turn.ticks);
        commands.extend(action);
        let applied = self.apply(now, commands)?;
        self.world.check_sound()?;
        *begun = Some((self.world.name().epoch, applied.warnings));
        Ok(())
    }

    /// An action's forces are given for each tick, so that they end with a step that is cut short.
    pub(super) fn push_again(&mut self, now: Duration, forces: &[Command]) {
        // One is refused only if its body has been removed since.
        forces.iter().for_each(|force| drop(self.apply(now, vec![force.clone()])));
    }

    fn end_turn(&mut self, mut pending: Pending) {
        let warnings = pending.begun.as_mut().map(|(_, warnings)| std::mem::take(warnings)).unwrap_or_default();
        let outcome = self.observe(&pending.turn.binding.observe).map(|observed| Observed { warnings, ..observed });
        self.lockstep.answer(pending, outcome);
    }
}

/// The commands of an action that its later ticks need again.
pub fn forces(action: &[Command], ticks: u32) -> Vec<Command> {
    action.iter().filter(|it| ticks > 1 && matches!(it.kind, Some(Kind::ApplyForce(_)))).cloned().collect()
}
