//! Runs a recording's journal again, and compares every hash.

use std::collections::HashSet;

use tickd_engine::{Snapshot, Worker, World, is_reset, ticks_in};
use tickd_proto::v1::{CheckpointCause, RecordedChange, State};
use tickd_proto::{Fault, FaultKind, printable};

use super::player::rows_of;
use super::records::{Cursor, Record};
use super::tape::Tape;
use crate::recording::format::{DIGEST_BYTES, body_digests};
use crate::runner::Policy;

/// A changed force or target moves no body until a tick has run, and a scheduled one waits for its own.
const TICKS_TO_FIND_BODIES: u64 = 600;

pub enum Verdict {
    Same { ticks: u64, hashes: u64 },
    Differs(Difference),
}

/// The first state that is not as it was recorded.
pub struct Difference {
    pub epoch: u64,
    pub tick: u64,
    pub revision: u64,
    pub reason: String,
    /// The first bodies to differ, and the tick at which they do. It may be later.
    pub bodies: Option<(u64, Vec<String>)>,
}

/// `count_tick` is told of each that has run.
pub fn verify(tape: &Tape, policy: &Policy, worker: &Worker, mut count_tick: impl FnMut()) -> Result<Verdict, Fault> {
    let refuse = |why: &str| {
        Fault::new(FaultKind::FailedPrecondition, format!("the recording cannot be verified: {why}"))
            .with_remedy("--serve and --csv read its recorded poses")
    };
    if let Some(why) = tape.other_engine() {
        return Err(refuse(&why));
    }
    let (mut cursor, mut opener) = (tape.source.whole(), tape.opener());
    let (mut present, mut ticks, mut hashes): (Option<World>, _, _) = (None, 0, 0);
    while let Some((_, record)) = cursor.next()? {
        match (record, &mut present) {
            (Record::Checkpoint(recorded), _) => {
                let is_periodic = recorded.cause() == CheckpointCause::Periodic;
                let checkpoint = opener.open(recorded.world.unwrap_or_default(), worker)?;
                checkpoint.inexact().map_or(Ok(()), |why| Err(refuse(why)))?;
                match &mut present {
                    // The run goes on unbroken, so that the journal alone is what is proved.
                    Some(_) if is_periodic => {}
                    Some(world) => drop(world.restore(&checkpoint)),
                    None => present = Some(checkpoint.world(worker)),
                }
            }
            (Record::Change(mut change), Some(world)) => {
                world.set_threads(policy.threads_for(world.body_count()))?;
                let has_tick = ticks_in(&change.entries) > 0;
                let ran = tape.run(std::mem::take(&mut change.entries), world, World::replay);
                if let Some(limit) = ran.clone().err().filter(|it| it.kind() == FaultKind::ResourceExhausted) {
                    return Err(limit);
                }
                if let Some(reason) = compare(&change, ran, world) {
                    let RecordedChange { epoch, tick, revision, .. } = change;
                    let bodies = find_bodies(tape, &mut cursor, change, world)?;
                    return Ok(Verdict::Differs(Difference { epoch, tick, revision, reason, bodies }));
                }
                hashes += u64::from(change.failure.is_empty());
                if has_tick && change.failure.is_empty() {
                    ticks += 1;
                    count_tick();
                }
            }
            (Record::State(state), Some(world)) => {
                if let Some(difference) = compare_state(&state, &world.snapshot())? {
                    return Ok(Verdict::Differs(difference));
                }
            }
            _ => {}
        }
    }
    Ok(Verdict::Same { ticks, hashes })
}

/// How the world differs from the record, if it does.
fn compare(change: &RecordedChange, ran: Result<(), Fault>, world: &World) -> Option<String> {
    match (ran, world.failure(), change.failure.as_str()) {
        (_, Some(_), "") => Some(format!("the world fails ({})", world.failure().unwrap_or_default())),
        (_, Some(_), _) => None,
        (Err(fault), None, _) => Some(format!("a command is refused ({fault})")),
        (Ok(()), None, "") => {
            let (hash, recorded) = (world.snapshot().hash(), &change.hash);
            (hash != *recorded).then(|| format!("the hash is {hash}, and {} was recorded", printable(recorded)))
        }
        (Ok(()), None, failure) => Some(format!("the world is sound, and it failed ({})", printable(failure))),
    }
}

/// Exports come from the states, so they are checked too. One that was written after later commands cannot be.
fn compare_state(state: &State, snapshot: &Snapshot) -> Result<Option<Difference>, Fault> {
    let (&State { epoch, tick, revision, .. }, (rows, joint_rows)) = (state, rows_of(state)?);
    let is_later = (tick, revision) < (snapshot.name.tick, snapshot.name.revision);
    if is_later || (rows == snapshot.rows && joint_rows == snapshot.joint_rows) {
        return Ok(None);
    }
    let bodies = Some((tick, differing(snapshot, &body_digests(&rows)))).filter(|(_, names)| !names.is_empty());
    let reason = "the recorded poses or joints are not those that the journal gives".to_owned();
    Ok(Some(Difference { epoch, tick, revision, reason, bodies }))
}

fn find_bodies(
    tape: &Tape,
    cursor: &mut Cursor,
    mut change: RecordedChange,
    world: &mut World,
) -> Result<Option<(u64, Vec<String>)>, Fault> {
    let (epoch, last_tick) = (change.epoch, change.tick.saturating_add(TICKS_TO_FIND_BODIES));
    while world.failure().is_none() && change.failure.is_empty() && change.tick <= last_tick {
        let bodies = differing(&world.snapshot(), change.body_digests.as_chunks().0);
        if !bodies.is_empty() {
            return Ok(Some((change.tick, bodies)));
        }
        change = loop {
            match cursor.next()? {
                Some((_, Record::Change(next))) if next.epoch == epoch && !next.entries.iter().any(is_reset) => {
                    break next;
                }
                None | Some((_, Record::Change(_))) => return Ok(None),
                Some(_) => {}
            }
        };
        // A command that is refused leaves its own difference.
        let _ = tape.run(std::mem::take(&mut change.entries), world, World::replay);
    }
    Ok(None)
}

fn differing(snapshot: &Snapshot, recorded: &[[u8; DIGEST_BYTES]]) -> Vec<String> {
    let (digests, anywhere) = (body_digests(&snapshot.rows), recorded.iter().collect::<HashSet<_>>());
    // With another number of bodies, the places no longer pair up.
    let differs = |index: usize| match digests.len() == recorded.len() {
        true => digests[index] != recorded[index],
        false => !anywhere.contains(&digests[index]),
    };
    snapshot.contents.names().enumerate().filter(|&(index, _)| differs(index)).map(|(_, it)| it.to_owned()).collect()
}
