//! Chosen bodies and joints as CSV: a row for each tick, and a column for each number.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::sync::Arc;

use tickd_engine::Worker;
use tickd_proto::v1::{Encoding, State, StateFormat};
use tickd_proto::{Fault, FaultKind, did_you_mean};
use wildmatch::WildMatch;

use super::player::{Player, rows_of};
use super::records::Record;
use super::tape::{Epoch, Tape};
use crate::runner::Policy;

const BODY_COLUMNS: [&str; 13] = ["x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz"];
const JOINT_COLUMNS: [&str; 3] = ["position", "velocity", "effort"];

pub struct Export {
    tape: Arc<Tape>,
    epochs: Vec<Epoch>,
    bodies: Vec<String>,
    joints: Vec<String>,
    shows_poses: bool,
}

/// For each chosen body and joint, its row in a state, if it is there.
#[derive(Default)]
struct Places {
    bodies: Vec<Option<usize>>,
    joints: Vec<Option<usize>>,
}

impl Export {
    /// Of every epoch unless one is given, and of everything unless a pattern is. With `shows_poses` no physics is run.
    pub fn new(
        tape: Arc<Tape>,
        epoch: Option<u64>,
        [bodies, joints]: [&[String]; 2],
        shows_poses: bool,
    ) -> Result<Self, Fault> {
        let epochs = if epoch.is_some() { vec![tape.epoch(epoch)?.clone()] } else { tape.epochs.clone() };
        let (mut names, mut seen) = ([Vec::new(), Vec::new()], HashSet::new());
        for epoch in &epochs {
            recorded_states(&tape, epoch, |state| {
                for (kind, in_state) in [state.names, state.joint_names].into_iter().enumerate() {
                    names[kind].extend(in_state.into_iter().filter(|name| seen.insert((kind, name.clone()))));
                }
                Ok::<_, Fault>(())
            })?;
        }
        let [all_bodies, all_joints] = names;
        let (bodies, joints) = match (bodies, joints) {
            ([], []) => (all_bodies, all_joints),
            _ => (chosen("body", bodies, &all_bodies)?, chosen("joint", joints, &all_joints)?),
        };
        Ok(Self { shows_poses: shows_poses || tape.other_engine().is_some(), tape, epochs, bodies, joints })
    }

    /// Whether some ticks will have no row.
    pub fn skips_ticks(&self) -> bool {
        self.shows_poses && self.epochs.iter().any(|epoch| epoch.states <= epoch.ticks())
    }

    pub fn write(&self, to: impl Write, worker: &Worker) -> anyhow::Result<()> {
        let mut csv = csv::Writer::from_writer(to);
        // A name is never a cell's beginning, so a spreadsheet takes none for a formula, a number or a date.
        let columns = |kind: &str, names: &[String], parts: &[&str]| -> Vec<String> {
            names.iter().flat_map(|name| parts.iter().map(move |part| format!("{kind}:{name}:{part}"))).collect()
        };
        let header = [
            ["epoch", "tick", "time"].map(str::to_owned).to_vec(),
            columns("body", &self.bodies, &BODY_COLUMNS),
            columns("joint", &self.joints, &JOINT_COLUMNS),
        ];
        csv.write_record(header.concat()).map_err(as_io)?;

        let (mut places, mut names_key) = (Places::default(), 0);
        let mut write_row = |state: State| {
            if std::mem::replace(&mut names_key, state.names_key) != state.names_key {
                places =
                    Places { bodies: find(&self.bodies, &state.names), joints: find(&self.joints, &state.joint_names) };
            }
            anyhow::Ok(csv.write_record(cells(&state, &places)?).map_err(as_io)?)
        };
        for epoch in &self.epochs {
            if self.shows_poses || epoch.states > epoch.ticks() {
                recorded_states(&self.tape, epoch, &mut write_row)?;
            } else {
                self.states_run_again(epoch, worker, &mut write_row)?;
            }
        }
        Ok(csv.flush()?)
    }

    /// The file of a large world does not hold every tick's state.
    fn states_run_again(
        &self,
        epoch: &Epoch,
        worker: &Worker,
        mut each: impl FnMut(State) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let (player, mut world) = Player::new(self.tape.clone(), Some(epoch.first.epoch), false, worker)?;
        let (mut cursor, mut known_names_key) = (player.cursor_after(epoch.first.tick)?, 0);
        world.set_epoch(epoch.first.epoch);
        world.set_threads(Policy::default().threads_for(world.body_count()))?;
        for tick in epoch.first.tick..=epoch.last.tick {
            player.play_to(tick, &mut cursor, &mut world)?;
            let state = world.snapshot().to_message(StateFormat { encoding: Encoding::Packed.into(), known_names_key });
            known_names_key = state.names_key;
            each(state)?;
        }
        Ok(())
    }
}

fn recorded_states<E: From<Fault>>(
    tape: &Tape,
    epoch: &Epoch,
    mut each: impl FnMut(State) -> Result<(), E>,
) -> Result<(), E> {
    let first = epoch.landmarks[0];
    let (mut cursor, mut left) = (tape.source.at(first.reset.unwrap_or(first.checkpoint))?, epoch.states);
    while left > 0
        && let Some((_, record)) = cursor.next()?
    {
        if let Record::State(state) = record {
            left -= 1;
            each(*state)?;
        }
    }
    Ok(())
}

/// In the order of the patterns, and within each in the recording's. A whole name is never taken for a pattern.
fn chosen(kind: &str, patterns: &[String], all: &[String]) -> Result<Vec<String>, Fault> {
    let (mut chosen, mut seen) = (Vec::new(), HashSet::new());
    for pattern in patterns {
        let (is_name, wild) = (all.contains(pattern), WildMatch::new(pattern));
        let found: Vec<_> = all.iter().filter(|it| if is_name { *it == pattern } else { wild.matches(it) }).collect();
        if found.is_empty() {
            let remedy = did_you_mean(pattern, all.iter().map(String::as_str)).unwrap_or_default();
            let fault = Fault::new(FaultKind::NotFound, format!("matches no {kind} of the recording"));
            return Err(fault.within(format!("--{kind}")).with_text(pattern).with_remedy(remedy));
        }
        chosen.extend(found.into_iter().filter(|&name| seen.insert(name)).cloned());
    }
    Ok(chosen)
}

fn find(chosen: &[String], names: &[String]) -> Vec<Option<usize>> {
    let places: HashMap<_, _> = names.iter().zip(0..).collect();
    chosen.iter().map(|name| places.get(name).copied()).collect()
}

/// Each number has the fewest digits that read back as the same bits. A body that is not there has empty cells.
fn cells(state: &State, places: &Places) -> Result<Vec<String>, Fault> {
    let (rows, joint_rows) = rows_of(state)?;
    let mut cells = vec![state.epoch.to_string(), state.tick.to_string(), format!("{:?}", state.time)];
    for place in &places.bodies {
        let end = cells.len() + BODY_COLUMNS.len();
        if let Some(row) = place.and_then(|place| rows.get(place)) {
            let parts: [&[f32]; 4] = [&row.position, &row.rotation, &row.velocity, &row.angular_velocity];
            cells.extend(parts.concat().iter().map(|number| format!("{number:?}")));
        }
        cells.resize(end, String::new());
    }
    for place in &places.joints {
        let numbers = place.and_then(|place| joint_rows.get(place)).map(|row| [row.position, row.velocity, row.effort]);
        cells.extend(numbers.map(|it| it.map(|number| format!("{number:?}"))).unwrap_or_default());
    }
    Ok(cells)
}

/// The library's own conversion hides the error's kind, and a closed pipe must be known as one.
fn as_io(error: csv::Error) -> std::io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    }
}
