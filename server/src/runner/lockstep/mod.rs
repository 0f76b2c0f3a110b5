//! The steps of bindings, each of which is a turn: one binding's after another's, or all of the controllers' together.

mod binding;
mod rounds;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tickd_proto::v1::{Command, Expectation, command::Kind};
use tickd_proto::{Fault, FaultKind};

pub use self::binding::{Binding, Observed};
use super::controllers::Controllers;
use super::steps::Stepped;
use super::{Reply, Runner};
use crate::limits::{MAX_QUEUED_STEPS, MAX_REMEMBERED_BINDINGS};

pub struct Turn {
    pub binding: Arc<Binding>,
    pub sequence: u64,
    pub commands: Vec<Command>,
    /// Already checked.
    pub action: Option<Vec<f64>>,
    pub ticks: u32,
    pub expect: Option<Expectation>,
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
