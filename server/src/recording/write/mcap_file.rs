//! Protobuf messages into an MCAP file, each topic with its schema.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter};
use std::sync::LazyLock;

use mcap::records::MessageHeader;
use mcap::write::NoSeek;
use mcap::{McapError, WriteOptions};
use prost::Message;
use prost_types::{FileDescriptorProto, FileDescriptorSet};

/// Floats hardly compress, so more effort would buy little.
const ZSTD_LEVEL: u32 = 1;

static SCHEMA_FILES: LazyLock<Vec<FileDescriptorProto>> =
    LazyLock::new(|| FileDescriptorSet::decode(tickd_proto::FILE_DESCRIPTOR_SET).unwrap_or_default().file);

/// The file that defines a message and those that it needs, without their comments.
fn descriptors(message: &str) -> Vec<u8> {
    let mut file = Vec::new();
    for home in SCHEMA_FILES.iter().filter(|file| file.message_type.iter().any(|it| it.name() == message)) {
        add_after_imports(home.name(), &mut file);
    }
    FileDescriptorSet { file }.encode_to_vec()
}

fn add_after_imports(name: &str, added: &mut Vec<FileDescriptorProto>) {
    let is_new = added.iter().all(|it| it.name() != name);
    if let Some(file) = SCHEMA_FILES.iter().find(|it| is_new && it.name() == name) {
        file.dependency.iter().for_each(|import| add_after_imports(import, added));
        added.push(FileDescriptorProto { source_code_info: None, ..file.clone() });
    }
}

/// It only ever appends, so what is on the disk is always the beginning of a whole file.
pub struct McapFile {
    writer: mcap::Writer<NoSeek<BufWriter<File>>>,
    /// By topic: its id, and the messages so far.
    channels: BTreeMap<&'static str, (u16, u32)>,
    /// The log time of what is written next, in ns.
    pub now: u64,
    chunk_bytes: usize,
}

impl McapFile {
    pub fn new(file: File) -> io::Result<Self> {
        let options = WriteOptions::new()
            .library(concat!("tickd ", env!("CARGO_PKG_VERSION")))
            .disable_seeking(true)
            .chunk_size(None)
            .compression_level(ZSTD_LEVEL)
            .compression_threads(0);
        let writer = options.create(NoSeek::new(BufWriter::new(file))).map_err(as_io)?;
        Ok(Self { writer, channels: BTreeMap::new(), now: 0, chunk_bytes: 0 })
    }

    /// `name` is the message's, within the package `tickd.v1`.
    pub fn write(&mut self, topic: &'static str, name: &str, message: &impl Message) -> io::Result<()> {
        let schema = || (format!("tickd.v1.{name}"), Cow::Owned(descriptors(name)));
        self.write_encoded(topic, schema, &message.encode_to_vec())
    }

    pub fn write_foxglove<M: Message + foxglove::Encode>(
        &mut self,
        topic: &'static str,
        message: &M,
    ) -> io::Result<()> {
        let schema = || M::get_schema().map(|it| (it.name, it.data)).unwrap_or_default();
        self.write_encoded(topic, schema, &message.encode_to_vec())
    }

    fn write_encoded(
        &mut self,
        topic: &'static str,
        schema: impl FnOnce() -> (String, Cow<'static, [u8]>),
        data: &[u8],
    ) -> io::Result<()> {
        let (channel_id, sequence) = match self.channels.get(topic) {
            Some(&channel) => channel,
            None => {
                let (name, descriptors) = schema();
                let schema = self.writer.add_schema(&name, "protobuf", &descriptors).map_err(as_io)?;
                (self.writer.add_channel(schema, topic, "protobuf", &BTreeMap::new()).map_err(as_io)?, 0)
            }
        };
        self.channels.insert(topic, (channel_id, sequence.wrapping_add(1)));
        self.chunk_bytes += data.len();
        let header = MessageHeader { channel_id, sequence, log_time: self.now, publish_time: self.now };
        self.writer.write_to_known_channel(&header, data).map_err(as_io)
    }

    /// Of the messages that are not in the file yet.
    pub fn chunk_bytes(&self) -> usize {
        self.chunk_bytes
    }

    pub fn end_chunk(&mut self) -> io::Result<()> {
        self.chunk_bytes = 0;
        self.writer.flush().map_err(as_io)
    }

    /// Adds the index.
    pub fn finish(mut self) -> io::Result<()> {
        self.writer.finish().map_err(as_io)?;
        io::Write::flush(&mut self.writer.into_inner())
    }
}

/// The library's own text for an I/O error leaves out its cause.
fn as_io(error: McapError) -> io::Error {
    match error {
        McapError::Io(error) => error,
        other => io::Error::other(other),
    }
}
