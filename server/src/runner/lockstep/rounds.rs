//! Which turns the next tick is for, and running it once they have all acted.

use std::sync::Weak;
use std::time::Duration;

use tickd_engine::time::TickLength;
use tickd_proto::v1::{Command, Driver, command::Kind};

use super::{Lockstep, Pending};
use crate::runner::{Next, Runner};

/// How long a single step waits for a binding, before it takes the binding to be idle.
const PATIENCE: Duration = Duration::from_secs(5);

impl Runner {
    /// Runs at most one tick. `None` if there is nothing to do until a call comes.
    pub(in crate::runner) fn poll_lockstep(&mut self, now: Duration) -> Option<Next> {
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
    pub(in crate::runner) fn has_due_turn(&self) -> bool {
        !self.policy.paused && !self.players().is_empty()
    }
}
