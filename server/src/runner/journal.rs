//! Hands a world's journal to those that keep it.

use tickd_engine::History;

use super::Runner;
use super::source::Source;

impl Runner {
    /// Comes after every change, and before the reply to it.
    pub(super) fn flush_journal(&mut self) {
        let entries = self.world.take_journal();
        self.store(&entries);
        self.source.write(&entries, &self.world);
        self.record(entries);
        self.world.keep_journal(self.source.keeps_journal() || self.recorder.is_some() || self.keeper.is_some());
    }

    /// Brings the history into line with the policy.
    pub(super) fn fit_history(&mut self) {
        let (Source::Physics(history), budget_bytes) = (&self.source, self.policy.history_bytes) else { return };
        self.board.history_room.set(budget_bytes);
        if budget_bytes == history.as_ref().map_or(0, History::budget_bytes) {
            return;
        }
        self.flush_journal();
        // A read that is under way keeps its copy until the next one.
        self.board.visitor.try_lock().into_iter().for_each(|mut visitor| *visitor = None);
        match &mut self.source {
            source if budget_bytes == 0 => *source = Source::Physics(None),
            Source::Physics(Some(history)) => history.set_budget(budget_bytes, &self.world),
            // It has no state to begin from until it is reset or restored.
            _ if self.world.failure().is_some() => {}
            source => *source = Source::Physics(Some(History::new(budget_bytes, &self.world))),
        }
    }
}
