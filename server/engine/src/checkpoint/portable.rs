//! A run to and from the part of a checkpoint that any engine can open.

use std::sync::Arc;

use tickd_proto::Fault;
use tickd_proto::packed::{self, BodyRow, JointRow};
use tickd_proto::v1::{PortableState, Schedule};

use super::Assets;
use crate::door::{Admitted, Start, admit_commands};
use crate::layout::{Layout, has_position};
use crate::physics::Physics;
use crate::run::{Applied, Base, Run};
use crate::schedule::Scheduled;
use crate::solids::Solids;
use crate::stored::as_stored;
use crate::time::Timeline;

impl Run {
    pub(super) fn portable(&self, start: &Start, assets: &mut Assets) -> PortableState {
        let Self { physics, timeline, .. } = self;
        PortableState {
            tick: timeline.tick(),
            revision: self.revision,
            physics_steps: timeline.physics_steps(),
            time: timeline.time(),
            physics_dt: timeline.physics_dt(),
            remainder: timeline.remainder(),
            layout: Some(physics.layout().saved(&start.layout, assets)),
            bodies: Some(packed::pack(&physics.rows().0, true)),
            joints: physics.saved_joints(),
            inputs: physics.inputs(timeline.time()),
            scheduled: self.scheduled.saved(assets),
        }
    }

    pub(super) fn from_portable(
        saved: PortableState,
        assets: &Assets,
        start: &Start,
        solids: &mut Solids,
    ) -> Result<Self, Fault> {
        let base = Base::Portable(Arc::new((saved.clone(), assets.clone())));
        let timeline = Timeline::resumed(&start.settings.timing.unwrap_or_default(), &saved);
        let layout = Layout::from_saved(saved.layout.unwrap_or_default(), &start.layout, assets)?;
        let rows = packed::unpack(&saved.bodies.unwrap_or_default())?;
        let has_every_body = rows.iter().map(|row| row.id).eq(layout.bodies.iter().map(|(id, _)| id));
        if !has_every_body || saved.joints.len() != layout.joints.len() {
            return Err(Fault::invalid("", "its state does not fit its bodies and joints"));
        }
        let mut run = Self {
            physics: Physics::standing(&start.settings, layout, &rows, &saved.joints, solids),
            timeline,
            scheduled: Scheduled::from_saved(saved.scheduled, assets)?,
            revision: saved.revision,
            failure: None,
            unsettled: Some(base.into()),
        };
        for Admitted { command, layout } in admit_commands(saved.inputs, run.present(start), solids, &mut Vec::new())? {
            run.carry_out(&command, layout, solids, &mut Applied::default());
        }
        run.physics.set_integrals(&saved.joints);
        Ok(run)
    }

    /// This run, with its bodies and joints where the rows have them.
    pub fn posed(
        &self,
        start: &Start,
        rows: &[BodyRow],
        joint_rows: &[JointRow],
        solids: &mut Solids,
    ) -> Result<Self, Fault> {
        let mut assets = Assets::default();
        let mut saved = PortableState { bodies: Some(packed::pack(rows, true)), ..self.portable(start, &mut assets) };
        let joints = self.physics.layout().joints.iter().zip(&mut saved.joints);
        for ((_, saved), row) in joints.filter(|((_, joint), _)| has_position(joint)).zip(joint_rows) {
            (saved.position, saved.velocity, saved.effort) = (row.position, row.velocity, row.effort);
        }
        self.physics.turn_balls(&mut saved.joints, rows);
        Self::from_portable(as_stored(saved), &assets, start, solids)
    }
}

impl Scheduled {
    pub(super) fn saved(&self, assets: &mut Assets) -> Vec<Schedule> {
        let mut lists: Vec<_> = self.iter().cloned().collect();
        assets.take_from(lists.iter_mut().flat_map(|list| &mut list.commands));
        lists
    }

    pub(super) fn from_saved(mut lists: Vec<Schedule>, assets: &Assets) -> Result<Self, Fault> {
        assets.put_into(lists.iter_mut().flat_map(|list| &mut list.commands))?;
        Ok(lists.into_iter().collect())
    }
}
