//! Hands a world's journal to those that keep it.

use tickd_engine::History;

use super::Runner;
use super::replay::Replay;

/// How a world came to a state that no journal entry leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump {
    /// A load or a restore.
    Elsewhere,
    /// A rewind.
    Back,
}

impl Runner {
    /// Comes after every change, and before the reply to it.
    pub(super) fn flush_journal(&mut self) {
        let entries = self.world.take_journal();
        self.store(&entries);
        if let Some(history) = self.history.as_mut().filter(|_| !entries.is_empty()) {
            history.write(&entries, &self.world);
        }
        self.record(entries);
        self.world.keep_journal(self.history.is_some() || self.recorder.is_some() || self.keeper.is_some());
    }

    /// Comes straight after the jump.
    pub(super) fn note_jump(&mut self, jump: Jump) {
        self.record_jump(jump);
        self.replay.iter_mut().for_each(Replay::note_jump);
        self.keeper.iter_mut().for_each(|keeper| keeper.note_jump());
        match &mut self.history {
            Some(history) if jump == Jump::Back => history.cut_back(&self.world),
            Some(history) => *history = History::new(history.budget_bytes(), &self.world),
            None => {}
        }
    }

    /// Brings the history into line with the policy.
    pub(super) fn fit_history(&mut self) {
        let budget_bytes = if self.replay.is_some() { 0 } else { self.policy.history_bytes };
        self.board.history_room.set(budget_bytes);
        if budget_bytes == self.history.as_ref().map_or(0, History::budget_bytes) {
            return;
        }
        self.flush_journal();
        // A read that is under way keeps its copy until the next one.
        self.board.visitor.try_lock().into_iter().for_each(|mut visitor| *visitor = None);
        match &mut self.history {
            _ if budget_bytes == 0 => self.history = None,
            Some(history) => history.set_budget(budget_bytes, &self.world),
            // It has no state to begin from until it is reset or restored.
            None if self.world.failure().is_some() => {}
            None => self.history = Some(History::new(budget_bytes, &self.world)),
        }
    }
}
