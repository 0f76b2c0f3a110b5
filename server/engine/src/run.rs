//! Everything of a world that a new epoch replaces.

use std::sync::Arc;

use prost::Message;
use rpds::VectorSync;
use tickd_proto::Fault;
use tickd_proto::v1::{JournalEntry, PortableState, command::Kind};

use crate::checkpoint::Assets;
use crate::door::{Present, Start};
use crate::layout::Layout;
use crate::limits::{MAX_BODIES_KEPT_BUILT, MAX_UNSETTLED_BYTES};
use crate::physics::{self, Physics};
use crate::schedule::Scheduled;
use crate::snapshot::{Snapshot, StateName};
use crate::solids::Solids;
use crate::time::{TickLength, Timeline};

#[derive(Clone)]
pub struct Run {
    pub physics: Physics,
    pub timeline: Timeline,
    pub scheduled: Scheduled,
    pub revision: u64,
    pub failure: Option<String>,
    /// `None` while the physics can be serialized as it is.
    pub unsettled: Option<Unsettled>,
}

/// How to make a state again that cannot be serialized: see `Physics::would_unsettle`.
#[derive(Clone)]
pub struct Unsettled {
    pub base: Base,
    pub entries: VectorSync<JournalEntry>,
    pub bytes: usize,
}

#[derive(Clone)]
pub enum Base {
    Start,
    Settled(Arc<Run>),
    Portable(Arc<(PortableState, Assets)>),
    /// The entries outgrew their limit, or ticks were skipped.
    Lost,
}

/// What a list of commands did.
#[derive(Clone, Debug, Default)]
pub struct Applied {
    /// The ids of the new bodies, in order.
    pub spawned: Vec<u32>,
    pub warnings: Vec<Fault>,
}

impl From<Base> for Unsettled {
    fn from(base: Base) -> Self {
        Self { base, entries: VectorSync::default(), bytes: 0 }
    }
}

impl Run {
    /// Its physics has no pool yet.
    pub fn new(start: &Start, solids: &mut Solids, warnings: &mut Vec<Fault>) -> Self {
        let mut physics = Physics::new(&start.settings);
        physics.grow(start.layout.clone(), solids, warnings);
        let timeline = Timeline::new(&start.settings.timing.unwrap_or_default());
        let unsettled = Some(Base::Start.into());
        Self { physics, timeline, scheduled: Scheduled::default(), revision: 0, failure: None, unsettled }
    }

    /// The same, for a reset. Copying a robot is several times faster than building it, and episodes can be short.
    pub fn again(start: &Start, solids: &mut Solids) -> Self {
        let mut build = || Self::new(start, solids, &mut Vec::new());
        if start.layout.bodies.len() > MAX_BODIES_KEPT_BUILT { build() } else { start.built.get_or_init(build).clone() }
    }

    pub fn present<'a>(&'a self, start: &'a Start) -> Present<'a> {
        let (layout, physics_dt, tick) = (self.physics.layout(), self.timeline.physics_dt(), self.timeline.tick());
        Present { start, layout, physics_dt, tick, scheduled_bytes: self.scheduled.bytes() }
    }

    /// Before something that unsettles the physics.
    pub fn keep_settled(&mut self) {
        if self.unsettled.is_none() {
            self.unsettled = Some(Base::Settled(Arc::new(self.clone())).into());
        }
    }

    pub fn note(&mut self, entry: &JournalEntry) {
        let Some(unsettled) = self.unsettled.as_mut().filter(|it| !matches!(it.base, Base::Lost)) else { return };
        unsettled.entries.push_back_mut(entry.clone());
        unsettled.bytes += size_of::<JournalEntry>() + entry.encoded_len();
        if unsettled.bytes > MAX_UNSETTLED_BYTES {
            *unsettled = Base::Lost.into();
        }
    }

    /// Of a clone, roughly.
    pub fn bytes(&self) -> usize {
        let unsettled = self.unsettled.as_ref().map_or(0, |it| match &it.base {
            Base::Settled(run) => it.bytes + run.bytes(),
            Base::Portable(saved) => it.bytes + saved.0.encoded_len(),
            Base::Start | Base::Lost => it.bytes,
        });
        self.physics.bytes() + unsettled
    }

    /// Time passes, and nothing moves.
    pub fn skip_tick(&mut self, length: TickLength) {
        (self.revision, self.unsettled) = (0, Some(Base::Lost.into()));
        self.physics.begin_tick(self.timeline.seconds_in(length));
        for _ in 0..self.timeline.begin_tick(length) {
            self.timeline.count_step();
            self.physics.let_inputs_lapse(self.timeline.time(), self.timeline.physics_dt());
        }
        self.physics.end_tick();
    }

    pub fn snapshot(&self, start: &Start, epoch: u64) -> Snapshot {
        let name = StateName { epoch, tick: self.timeline.tick(), revision: self.revision };
        let Self { physics, timeline, scheduled, .. } = self;
        let (contents, (rows, teleports)) = (physics.contents(&start.settings), physics.rows());
        let (time, physics_steps) = (timeline.time(), timeline.physics_steps());
        let (joint_rows, mut input_bytes) = (physics.joint_rows(), physics.input_bytes());
        scheduled.write_bytes(&mut input_bytes);
        Snapshot { name, time, physics_steps, contents, rows, teleports, joint_rows, input_bytes }
    }

    /// `layout` is what the door says that the command leaves. A reset is the world's to carry out.
    pub fn carry_out(&mut self, command: &Kind, layout: Layout, solids: &mut Solids, applied: &mut Applied) {
        let Self { physics, timeline, scheduled, .. } = self;
        let before = physics.layout();
        match command {
            Kind::Spawn(_) => applied.spawned.extend(physics.grow(layout, solids, &mut applied.warnings)),
            Kind::Remove(it) => physics.shrink(layout, &[physics::id(&it.body)], solids),
            Kind::RemoveJoint(it) => {
                let child = before.joints.id_of(&it.joint).map(|joint| before.ends(joint).1);
                physics.shrink(layout, child.as_slice(), solids);
            }
            Kind::RemoveModel(it) => {
                let links = before.models.id_of(&it.model).map(|model| before.links_of(model));
                physics.shrink(layout, &links.unwrap_or_default(), solids);
            }
            Kind::RemoveSensor(_) => physics.shrink(layout, &[], solids),
            Kind::SetBody(it) => physics.set_body(it, solids),
            Kind::MoveBody(it) => physics.move_body(it, timeline.time()),
            Kind::ApplyForce(it) => physics.apply_force(it, timeline.time()),
            Kind::Drag(it) => physics.drag(it, timeline.time()),
            Kind::ApplyImpulse(it) => physics.apply_impulse(it),
            Kind::SetTargets(it) => {
                physics.set_targets(it, &mut applied.warnings);
                physics.set_expiries(it, timeline.time());
            }
            Kind::SetParameters(it) => physics.set_parameters(it, layout, solids),
            Kind::Schedule(it) => scheduled.add(it.clone()),
            Kind::SetValues(_) => unreachable!("the door expands it"),
            Kind::SetGains(it) => physics.set_gains(it),
            Kind::SetJointState(it) => physics.set_joint_state(it),
            Kind::SetGravity(it) => physics.set_gravity(it),
            Kind::SetStepDuration(it) => timeline.set_step_duration(it.seconds),
            Kind::Reset(_) => unreachable!("it replaces the run"),
        }
    }
}
