//! Calls by descriptor, so that an RPC is tested from the day that it is in the schema.

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, MethodDescriptor};
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::transport::Channel;
use tonic::{Code, Request, Status};

static SCHEMA: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(tickd_proto::FILE_DESCRIPTOR_SET).unwrap());

pub fn methods() -> Vec<MethodDescriptor> {
    SCHEMA.get_service_by_name("tickd.v1.SimulationService").unwrap().methods().collect()
}

pub fn descriptor(name: &str) -> MessageDescriptor {
    SCHEMA.get_message_by_name(&format!("tickd.v1.{name}")).unwrap()
}

/// Reads a reply for each request, and hangs up.
pub async fn call(channel: &Channel, method: &MethodDescriptor, requests: &[DynamicMessage]) -> Result<(), Status> {
    let mut grpc = tonic::client::Grpc::new(channel.clone()).max_decoding_message_size(usize::MAX);
    grpc.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
    let path = format!("/{}/{}", method.parent_service().full_name(), method.name()).parse().unwrap();
    let stream = Request::new(tokio_stream::iter(requests.to_vec()));
    let mut replies = grpc.streaming(stream, path, Dynamic(method.output())).await?.into_inner();
    let mut outcome = Ok(());
    for _ in requests {
        let Some(reply) = replies.message().await? else { break };
        // A binding refuses a step without ending its stream.
        if reply.has_field_by_name("refusal") {
            let refusal = reply.get_field_by_name("refusal").unwrap().as_message().unwrap().encode_to_vec();
            let refusal = tickd_proto::v1::Refusal::decode(refusal.as_slice()).unwrap();
            outcome = Err(Status::new(Code::from(refusal.code), refusal.message));
        }
    }
    outcome
}

/// It holds the type of the replies.
#[derive(Clone)]
struct Dynamic(MessageDescriptor);

impl Codec for Dynamic {
    type Encode = DynamicMessage;
    type Decode = DynamicMessage;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        self.clone()
    }

    fn decoder(&mut self) -> Self {
        self.clone()
    }
}

impl Encoder for Dynamic {
    type Item = DynamicMessage;
    type Error = Status;

    fn encode(&mut self, message: DynamicMessage, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        message.encode(buffer).map_err(|error| Status::internal(error.to_string()))
    }
}

impl Decoder for Dynamic {
    type Item = DynamicMessage;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<DynamicMessage>, Status> {
        DynamicMessage::decode(self.0.clone(), buffer).map(Some).map_err(|error| Status::internal(error.to_string()))
    }
}
