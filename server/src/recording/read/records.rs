//! A recording's messages in the file's order, from any place in it, with one chunk in memory at a time.

use std::collections::{HashMap, VecDeque};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use mcap::records::{Record as McapRecord, op};
use mcap::sans_io::linear_reader::{LinearReadEvent, LinearReader, LinearReaderOptions};
use mcap::{MAGIC, McapError};
use parking_lot::Mutex;
use prost::{DecodeError, Message};
use tickd_proto::v1::{Asset, RecordedChange, RecordedCheckpoint, RecordingHeader, State};
use tickd_proto::{Fault, FaultKind};

use crate::limits::MAX_RECORDING_CHUNK_BYTES;
use crate::recording::format;

/// An MCAP record's opcode and length.
const PREFIX_BYTES: usize = 9;
const MOST_READ_BYTES: usize = 1 << 20;

pub enum Record {
    Header(RecordingHeader),
    Asset(Asset),
    Checkpoint(Box<RecordedCheckpoint>),
    Change(RecordedChange),
    State(Box<State>),
}

type Decoder = fn(&[u8]) -> Result<Record, DecodeError>;

fn decoder(topic: &str) -> Option<Decoder> {
    Some(match topic {
        format::HEADER => |data| Message::decode(data).map(Record::Header),
        format::ASSETS => |data| Message::decode(data).map(Record::Asset),
        format::CHECKPOINTS => |data| Message::decode(data).map(Record::Checkpoint),
        format::JOURNAL => |data| Message::decode(data).map(Record::Change),
        format::STATES => |data| Message::decode(data).map(Record::State),
        _ => return None,
    })
}

/// Where a message is: the offset of its chunk, and its number among that chunk's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub offset: u64,
    index: usize,
}

/// An open file, as long as it was when it was opened.
pub struct Source {
    file: Mutex<File>,
    pub bytes: u64,
    /// By channel, once a cursor has passed its definition.
    decoders: Mutex<HashMap<u16, Decoder>>,
    has_end_magic: bool,
}

pub struct Cursor {
    source: Arc<Source>,
    reader: LinearReader,
    /// Of the next byte to read, and of the next record.
    read_to: u64,
    offset: u64,
    messages: VecDeque<(Place, Decoder, Vec<u8>)>,
    /// Whether the file was whole, once its end has been reached.
    ending: Option<bool>,
}

pub fn damaged(offset: u64, how: impl Display) -> Fault {
    Fault::new(FaultKind::DataLoss, format!("the recording is damaged at or after byte {offset}: {how}"))
}

fn unreadable(error: io::Error) -> Fault {
    Fault::new(FaultKind::FailedPrecondition, format!("cannot read the recording: {error}"))
}

fn options() -> LinearReaderOptions {
    LinearReaderOptions::default().with_record_length_limit(MAX_RECORDING_CHUNK_BYTES)
}

impl Source {
    pub fn open(path: &Path) -> Result<Arc<Self>, Fault> {
        let about = path.metadata().map_err(unreadable)?;
        if !about.is_file() {
            return Err(unreadable(io::Error::other("it is not a file")));
        }
        let (file, bytes) = (Mutex::new(File::open(path).map_err(unreadable)?), about.len());
        let mut source = Self { file, bytes, decoders: Mutex::default(), has_end_magic: false };
        let (mut first, mut last) = ([0; MAGIC.len()], [0; MAGIC.len()]);
        let length = source.read(0, &mut first)?;
        if first[..length] != MAGIC[..length] {
            let fault = Fault::invalid("", "is not an MCAP file, as a recording is");
            return Err(if first.starts_with(b"TICKDCKP") {
                fault.with_remedy("it is a checkpoint, which `tickd restore` opens")
            } else {
                fault
            });
        }
        source.read(bytes.saturating_sub(MAGIC.len() as u64).max(1), &mut last)?;
        source.has_end_magic = last == MAGIC;
        Ok(Arc::new(source))
    }

    fn read(&self, offset: u64, buffer: &mut [u8]) -> Result<usize, Fault> {
        let length = (buffer.len() as u64).min(self.bytes.saturating_sub(offset)) as usize;
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut buffer[..length])).map_err(unreadable)?;
        Ok(length)
    }

    /// From the start, checking every checksum on the way.
    pub fn whole(self: &Arc<Self>) -> Cursor {
        let options = options().with_validate_data_section_crc(true).with_validate_summary_section_crc(true);
        Cursor { offset: MAGIC.len() as u64, ..self.cursor(0, options.with_check_finishes_after_end_magic(true)) }
    }

    /// `place` is one that an earlier cursor gave.
    pub fn at(self: &Arc<Self>, place: Place) -> Result<Cursor, Fault> {
        let mut cursor = self.cursor(place.offset, options().with_skip_start_magic(true));
        cursor.fill()?;
        cursor.messages.retain(|(it, ..)| it.index >= place.index);
        Ok(cursor)
    }

    fn cursor(self: &Arc<Self>, offset: u64, options: LinearReaderOptions) -> Cursor {
        let reader = LinearReader::new_with_options(options.with_emit_chunks(true));
        Cursor { source: self.clone(), reader, read_to: offset, offset, messages: VecDeque::new(), ending: None }
    }

    /// Keeps what matters of one MCAP record, in a chunk or not.
    fn sort(&self, opcode: u8, data: &[u8], kept: &mut Vec<(Decoder, Vec<u8>)>) -> Result<(), McapError> {
        if ![op::CHANNEL, op::MESSAGE].contains(&opcode) {
            return Ok(());
        }
        let mut decoders = self.decoders.lock();
        match mcap::parse_record(opcode, data)? {
            McapRecord::Channel(channel) => decoders.extend(decoder(&channel.topic).map(|it| (channel.id, it))),
            McapRecord::Message { header, data } => {
                kept.extend(decoders.get(&header.channel_id).map(|&decode| (decode, data.into_owned())));
            }
            _ => {}
        }
        Ok(())
    }

    /// Nothing is kept from a chunk until all of it has matched its checksum.
    fn sort_chunk(&self, chunk: &[u8], kept: &mut Vec<(Decoder, Vec<u8>)>) -> Result<(), McapError> {
        let options = options().with_skip_start_magic(true).with_skip_end_magic(true);
        let mut reader = LinearReader::new_with_options(options.with_prevalidate_chunk_crcs(true));
        let record = [&[op::CHUNK][..], &(chunk.len() as u64).to_le_bytes(), chunk].concat();
        reader.insert(record.len()).copy_from_slice(&record);
        reader.notify_read(record.len());
        while let Some(event) = reader.next_event() {
            match event? {
                LinearReadEvent::ReadRequest(_) => reader.notify_read(0),
                LinearReadEvent::Record { opcode, data } => self.sort(opcode, data, kept)?,
            }
        }
        Ok(())
    }
}

impl Cursor {
    /// `None` at the end of the file, or where it is cut off.
    pub(super) fn next(&mut self) -> Result<Option<(Place, Record)>, Fault> {
        self.fill()?;
        let Some((place, decode, data)) = self.messages.pop_front() else { return Ok(None) };
        Ok(Some((place, decode(&data).map_err(|error| damaged(place.offset, error))?)))
    }

    /// The next record, if it is a state.
    pub(super) fn next_state(&mut self) -> Result<Option<Box<State>>, Fault> {
        self.fill()?;
        let Some(Ok(Record::State(state))) = self.messages.front().map(|(_, decode, data)| decode(data)) else {
            return Ok(None);
        };
        self.messages.pop_front();
        Ok(Some(state))
    }

    pub(super) fn has_reached_whole_end(&self) -> bool {
        self.ending == Some(true)
    }

    fn fill(&mut self) -> Result<(), Fault> {
        while self.messages.is_empty() && self.ending.is_none() {
            let (source, offset, mut kept) = (&self.source, self.offset, Vec::new());
            match self.reader.next_event() {
                None => self.ending = Some(true),
                Some(Ok(LinearReadEvent::ReadRequest(wanted))) => {
                    let length = source.read(self.read_to, self.reader.insert(wanted.min(MOST_READ_BYTES)))?;
                    self.reader.notify_read(length);
                    self.read_to += length as u64;
                }
                // A power cut can leave zeros after the last bytes that were written.
                Some(Err(McapError::UnexpectedEof) | Ok(LinearReadEvent::Record { opcode: 0, data: [] }))
                    if !source.has_end_magic =>
                {
                    self.ending = Some(false);
                }
                Some(Ok(LinearReadEvent::Record { opcode, data })) => {
                    self.offset += (PREFIX_BYTES + data.len()) as u64;
                    let sorted = match opcode {
                        op::CHUNK => source.sort_chunk(data, &mut kept),
                        _ => source.sort(opcode, data, &mut kept),
                    };
                    sorted.map_err(|error| refusal(offset, error))?;
                }
                Some(Err(McapError::BadDataCrc { .. })) => return Err(damaged(0, "it does not match its checksum")),
                Some(Err(error)) => return Err(refusal(offset, error)),
            }
            let placed = |(index, (decode, data))| (Place { offset, index }, decode, data);
            self.messages.extend(kept.into_iter().enumerate().map(placed));
        }
        Ok(())
    }
}

fn refusal(offset: u64, error: McapError) -> Fault {
    let how = match error {
        McapError::UnsupportedCompression(name) if name == "lz4" => {
            return Fault::invalid("", "is compressed with lz4").with_remedy("compress it with zstd, or not at all");
        }
        McapError::Io(error) => error.to_string(),
        other => tickd_proto::printable(&other.to_string()),
    };
    damaged(offset, how).with_remedy(format!("a copy of its first {offset} bytes opens up to there"))
}
