//! The records that a world's files hold, checked but not yet run.

use std::collections::BTreeMap;

use tickd_proto::Fault;

use super::files;
use super::record::{Flaw, Record};
use super::world_folder::{CHECKPOINT, LOG, WorldFolder, file_name};

#[derive(Default)]
pub struct Reading {
    /// By the number of the record that comes after each.
    pub checkpoints: BTreeMap<u64, Record>,
    /// From all of the logs, by number.
    pub records: BTreeMap<u64, Record>,
    /// Where a log ends in something that is not a record: its number, and the log's.
    pub flaws: BTreeMap<u64, (Flaw, u64)>,
    pub damaged_checkpoints: Vec<u64>,
    /// Every record before this one was once written.
    pub reached: u64,
}

impl Reading {
    pub fn of(folder: &WorldFolder) -> Result<Self, Fault> {
        let mut reading = Self::default();
        for number in folder.numbers(CHECKPOINT)? {
            let bytes = files::read(&folder.file(number, CHECKPOINT))?.unwrap_or_default();
            match Record::unframe(&mut bytes.as_slice(), number) {
                Ok(record) => drop(reading.checkpoints.insert(number, record)),
                Err(_) => reading.damaged_checkpoints.push(number),
            }
            reading.reached = number;
        }
        for first in folder.numbers(LOG)? {
            // A log ends where the next begins. Whatever it has beyond that, an earlier start gave up.
            reading.records.split_off(&first);
            reading.flaws.split_off(&first);
            reading.reached = reading.reached.max(first);
            reading.add_log(first, &files::read(&folder.file(first, LOG))?.unwrap_or_default());
        }
        Ok(reading)
    }

    fn add_log(&mut self, first: u64, mut bytes: &[u8]) {
        let mut number = first;
        while !bytes.is_empty() {
            match Record::unframe(&mut bytes, number) {
                Ok(record) => self.records.insert(number, record),
                Err(flaw) => {
                    self.flaws.insert(number, (flaw, first));
                    return;
                }
            };
            number += 1;
        }
    }

    /// What does not match its checksum, in words.
    pub fn damage(&self) -> Vec<String> {
        let checkpoint = |&number| format!("{} does not match its checksum", file_name(number, CHECKPOINT));
        let logs = self.flaws.iter().filter(|(_, (flaw, _))| *flaw == Flaw::Changed).map(|(number, &(_, log))| {
            format!("record {number} in {} does not match its checksum", file_name(log, LOG))
        });
        self.damaged_checkpoints.iter().map(checkpoint).chain(logs).collect()
    }
}
