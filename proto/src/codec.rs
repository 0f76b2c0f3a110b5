//! gRPC's protobuf codec, with a bound on what a request may decode to.
//!
//! An empty message is two bytes on the wire and hundreds in memory, so a bound on a request's bytes is not enough.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::LazyLock;

use prost::bytes::Buf;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost::{Message, Name};
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, FileDescriptorSet};
use tonic::Status;
use tonic::codec::{self, DecodeBuf, Decoder};
use tonic_prost::{ProstDecoder, ProstEncoder};

use crate::limits::REQUEST_PARTS;

/// prost refuses anything deeper.
const MAX_DEPTH: usize = 100;

/// By full name, with a leading dot.
static MESSAGES: LazyLock<HashMap<String, DescriptorProto>> = LazyLock::new(|| {
    let files = FileDescriptorSet::decode(crate::FILE_DESCRIPTOR_SET).unwrap_or_default().file;
    files.into_iter().flat_map(|file| file.message_type).map(|it| (format!(".tickd.v1.{}", it.name()), it)).collect()
});

pub struct Codec<Out, In>(PhantomData<(Out, In)>);

impl<Out, In> Default for Codec<Out, In> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Out: Message + 'static, In: Message + Name + Default + 'static> codec::Codec for Codec<Out, In> {
    type Encode = Out;
    type Decode = In;
    type Encoder = ProstEncoder<Out>;
    type Decoder = BoundedDecoder<In>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::default()
    }

    fn decoder(&mut self) -> Self::Decoder {
        BoundedDecoder(ProstDecoder::default())
    }
}

pub struct BoundedDecoder<In>(ProstDecoder<In>);

impl<In: Message + Name + Default> Decoder for BoundedDecoder<In> {
    type Item = In;
    type Error = Status;

    fn decode(&mut self, wire: &mut DecodeBuf<'_>) -> Result<Option<In>, Status> {
        // No part is shorter than two bytes, so an ordinary request is not even looked at.
        if In::NAME.ends_with("Request") && wire.remaining() / 2 > REQUEST_PARTS.size() {
            let mut parts = 0;
            count_parts(wire.chunk(), &format!(".{}", In::full_name()), 0, &mut parts);
            REQUEST_PARTS.check(parts)?;
        }
        self.0.decode(wire)
    }
}

/// Counts messages, texts and byte strings. It stops at damage, where decoding will stop too, and past the limit.
fn count_parts(mut wire: &[u8], message: &str, depth: usize, parts: &mut u64) -> Option<()> {
    let fields = MESSAGES.get(message).map_or(&[][..], |it| &it.field);
    while !wire.is_empty() && *parts <= REQUEST_PARTS.get() {
        let (number, wire_type) = decode_key(&mut wire).ok()?;
        if wire_type != WireType::LengthDelimited {
            skip_field(wire_type, number, &mut wire, DecodeContext::default()).ok()?;
            continue;
        }
        let length = usize::try_from(decode_varint(&mut wire).ok()?).ok()?;
        let part = wire.split_off(..length)?;
        *parts += 1;
        let field = fields.iter().find(|it| it.number() as u32 == number && it.r#type() == Type::Message);
        if let Some(field) = field.filter(|_| depth <= MAX_DEPTH) {
            count_parts(part, field.type_name(), depth + 1, parts)?;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::v1::{ApplyRequest, Command, Schedule};

    #[test]
    fn parts_are_counted_at_every_depth_and_not_inside_a_text() {
        let schedule = Schedule { commands: vec![Command::default(); 5], ..Default::default() };
        let request = ApplyRequest { world: "\n\0\n\0".into(), commands: vec![schedule.into()], ..Default::default() };
        let mut parts = 0;
        count_parts(&request.encode_to_vec(), ".tickd.v1.ApplyRequest", 0, &mut parts);
        assert_eq!(parts, 8);
    }
}
