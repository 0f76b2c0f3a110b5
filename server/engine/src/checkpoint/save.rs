//! A checkpoint as a message.

use serde::{Deserialize, Serialize};
use tickd_proto::v1::{ExactState, SavedWorld, Scene, SolverState, exact_state};

use super::{Assets, Checkpoint, Frozen};
use crate::FINGERPRINT;
use crate::door::Start;
use crate::journal::commands_in;
use crate::layout::Layout;
use crate::physics::Stripped;
use crate::run::{Base, Run};
use crate::time::Timeline;

/// `SolverState.data`, as postcard writes it.
#[derive(Serialize, Deserialize)]
pub struct SolverData {
    pub physics: Stripped,
    pub timeline: Timeline,
    pub revision: u64,
}

impl Checkpoint {
    /// Gives the assets that the message names too. [`super::Opener`] reads the two.
    pub fn to_message(&self) -> (SavedWorld, Assets) {
        let (Frozen { origin, run, epoch, .. }, mut assets) = (&*self.0, Assets::default());
        let start = &*origin.start;
        let Scene { bodies, joints, actuators, sensors, models, assets: named, .. } =
            start.layout.saved(&Layout::default(), &mut assets).contents.unwrap_or_default();
        let saved = SavedWorld {
            engine: FINGERPRINT.to_owned(),
            hash: self.snapshot().hash(),
            epoch: *epoch,
            scene: Some(Scene { bodies, joints, actuators, sensors, models, assets: named, ..start.settings.clone() }),
            load_report: start.load_report.to_vec(),
            portable: Some(run.portable(start, &mut assets)),
            exact: run.exact(start, &mut assets),
        };
        (saved, assets)
    }
}

impl Run {
    fn exact(&self, start: &Start, assets: &mut Assets) -> Option<ExactState> {
        let Some(unsettled) = &self.unsettled else {
            return Some(ExactState { base: Some(self.solver_state(start, assets)?), entries: Vec::new() });
        };
        let base = match &unsettled.base {
            Base::Start => None,
            Base::Settled(run) => Some(run.solver_state(start, assets)?),
            Base::Portable(portable) => {
                let (state, named) = &**portable;
                named.iter().for_each(|asset| drop(assets.keep(asset.clone())));
                Some(exact_state::Base::Portable(state.clone()))
            }
            Base::Lost => return None,
        };
        let mut entries: Vec<_> = unsettled.entries.iter().cloned().collect();
        assets.take_from(commands_in(&mut entries));
        Some(ExactState { base, entries })
    }

    fn solver_state(&self, start: &Start, assets: &mut Assets) -> Option<exact_state::Base> {
        let data =
            SolverData { physics: self.physics.stripped(), timeline: self.timeline.clone(), revision: self.revision };
        Some(exact_state::Base::Solver(SolverState {
            layout: Some(self.physics.layout().saved(&start.layout, assets)),
            data: postcard::to_stdvec(&data).ok()?,
            scheduled: self.scheduled.saved(assets),
        }))
    }
}
