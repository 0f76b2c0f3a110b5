//! A message as a checkpoint.

use std::sync::Arc;

use tickd_proto::v1::{ExactState, SavedWorld, Scene, exact_state};
use tickd_proto::{Fault, FaultKind};

use super::save::SolverData;
use super::{Assets, Checkpoint, Frozen, Origin};
use crate::caught::caught;
use crate::door::{Start, admit_scene};
use crate::journal::commands_in;
use crate::layout::Layout;
use crate::run::Run;
use crate::schedule::Scheduled;
use crate::solids::Solids;
use crate::{FINGERPRINT, Worker, World};

/// Opens saved worlds. Those of one scene share its hulls, which are worked out once.
#[derive(Default)]
pub struct Opener {
    /// Must hold every asset that a saved world names, before it is opened.
    pub assets: Assets,
    solids: Solids,
    last_scene: Option<(Scene, Arc<Start>)>,
}

impl Opener {
    /// What it is given is trusted: check it against a checksum first. One that is over a limit is not `DataLoss`.
    pub fn open(&mut self, saved: SavedWorld, worker: &Worker) -> Result<Checkpoint, Fault> {
        let SavedWorld { engine, hash, epoch, scene, load_report, portable, exact } = saved;
        let opened = caught(|| {
            let start = self.start(scene.unwrap_or_default(), load_report)?;
            let exact = match exact {
                _ if engine != FINGERPRINT => {
                    Err(format!("engine {:?} wrote it, and this is {FINGERPRINT:?}", tickd_proto::printable(&engine)))
                }
                None => Err("it has no exact part".to_owned()),
                Some(exact) => match caught(|| self.exact(exact, &start, &hash, epoch, worker)) {
                    Err(fault) if fault.kind() == FaultKind::ResourceExhausted => return Err(fault),
                    opened => opened.map_err(|fault| format!("its exact part cannot be used ({fault})")),
                },
            };
            exact.or_else(|why| {
                let run = Run::from_portable(portable.unwrap_or_default(), &self.assets, &start, &mut self.solids)?;
                let inexact = Some(format!(
                    "the checkpoint is not exact: {why}; poses, velocities, joints and targets are restored, but not contacts or sleep"
                ));
                let origin = Origin { start, solids: self.solids.downgrade() };
                Ok(Checkpoint(Arc::new(Frozen { origin, run, epoch, inexact })))
            })
        });
        opened.map_err(|fault| match fault.kind() {
            FaultKind::ResourceExhausted => fault,
            _ => Fault::new(FaultKind::DataLoss, format!("the checkpoint cannot be opened: {fault}")),
        })
    }

    fn start(&mut self, scene: Scene, load_report: Vec<String>) -> Result<Arc<Start>, Fault> {
        let is_same = |(last, start): &&(Scene, Arc<Start>)| *last == scene && *start.load_report == load_report;
        if let Some((_, start)) = self.last_scene.as_ref().filter(is_same) {
            return Ok(start.clone());
        }
        let mut whole = scene.clone();
        self.assets.put_into_scene(&mut whole)?;
        self.solids.forget_unused();
        let start = admit_scene(whole, &mut self.solids, &mut Vec::new())?;
        let start = Arc::new(Start { load_report: load_report.into(), ..start });
        self.last_scene = Some((scene, start.clone()));
        Ok(start)
    }

    fn exact(
        &mut self,
        exact: ExactState,
        start: &Arc<Start>,
        hash: &str,
        epoch: u64,
        worker: &Worker,
    ) -> Result<Checkpoint, Fault> {
        let (Self { assets, solids, .. }, ExactState { base, mut entries }) = (self, exact);
        let run = match base {
            None => Run::new(start, solids, &mut Vec::new()),
            Some(exact_state::Base::Portable(saved)) => Run::from_portable(saved, assets, start, solids)?,
            Some(exact_state::Base::Solver(saved)) => {
                let SolverData { physics, timeline, revision } =
                    postcard::from_bytes(&saved.data).map_err(|error| Fault::invalid("", error.to_string()))?;
                let layout = Layout::from_saved(saved.layout.unwrap_or_default(), &start.layout, assets)?;
                let (physics, scheduled) =
                    (physics.dressed(layout, solids), Scheduled::from_saved(saved.scheduled, assets)?);
                Run { physics, timeline, scheduled, revision, failure: None, unsettled: None }
            }
        };
        let mut world = World::around(start.clone(), run, solids.clone(), epoch, worker);
        assets.put_into(commands_in(&mut entries))?;
        entries.into_iter().try_for_each(|entry| world.replay(entry))?;
        if world.snapshot().hash() != hash {
            return Err(Fault::invalid("", "it gives another hash than the one saved with it"));
        }
        world.checkpoint()
    }
}
