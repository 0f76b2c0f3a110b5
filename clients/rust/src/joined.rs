//! Replies that are too large for one message, and come as a stream of chunks.

use prost::Message;
use tickd_proto::chunk::Joiner;
use tickd_proto::v1::{self, describe_response, get_asset_response, rollout_response};
use tonic::{Response, Status, Streaming};

use crate::client::Stub;
use crate::{Client, Error};

/// A stream's message that holds a whole reply or a piece of one.
pub(crate) trait Chunked {
    type Whole: Message + Default;

    /// The reply, once this was the last of it.
    fn join(self, joiner: &mut Joiner) -> Result<Option<Self::Whole>, prost::DecodeError>;
}

macro_rules! chunked {
    ($($response:ident: $parts:ident::$variant:ident($whole:ident);)*) => {$(
        impl Chunked for v1::$response {
            type Whole = v1::$whole;

            fn join(self, joiner: &mut Joiner) -> Result<Option<v1::$whole>, prost::DecodeError> {
                match self.part {
                    Some($parts::Part::$variant(whole)) => Ok(Some(whole)),
                    Some($parts::Part::Chunk(chunk)) => joiner.push(&chunk),
                    None => Ok(None),
                }
            }
        }
    )*};
}

chunked! {
    DescribeResponse: describe_response::Description(Description);
    GetAssetResponse: get_asset_response::Asset(Asset);
    RolloutResponse: rollout_response::Result(RolloutResult);
}

impl Client {
    /// Makes such a call, which must be safe to repeat. A cut between two chunks starts it again.
    pub(crate) async fn joined<Request: Clone, Reply: Chunked, Call>(
        &self,
        request: Request,
        call: impl Fn(Stub, Request) -> Call,
    ) -> Result<Reply::Whole, Error>
    where
        Call: Future<Output = tonic::Result<Response<Streaming<Reply>>>>,
    {
        self.retrying(request, |stub, request| join(call(stub, request))).await
    }
}

async fn join<Reply: Chunked>(
    call: impl Future<Output = tonic::Result<Response<Streaming<Reply>>>>,
) -> tonic::Result<Response<Reply::Whole>> {
    let (mut stream, mut joiner) = (call.await?.into_inner(), Joiner::default());
    while let Some(reply) = stream.message().await? {
        if let Some(whole) = reply.join(&mut joiner).map_err(|cause| Status::internal(cause.to_string()))? {
            return Ok(Response::new(whole));
        }
    }
    Err(Status::internal("the end of the reply is missing"))
}
