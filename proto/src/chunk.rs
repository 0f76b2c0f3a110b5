//! Large messages travel in pieces, so that a client with gRPC's stock 4 MiB limit can read them.

use prost::{DecodeError, Message};

use crate::v1::Chunk;

/// The largest message sent whole, and the size of a piece.
pub const CHUNK_BYTES: usize = 1 << 20;

/// Wraps a message with `whole`, or cuts it up and wraps each piece with `piece`.
pub fn split<M: Message, P>(message: M, whole: impl FnOnce(M) -> P, piece: impl Fn(Chunk) -> P) -> Vec<P> {
    if message.encoded_len() <= CHUNK_BYTES {
        return vec![whole(message)];
    }
    let bytes = message.encode_to_vec();
    let count = bytes.len().div_ceil(CHUNK_BYTES);
    let pieces = bytes.chunks(CHUNK_BYTES).enumerate();
    pieces.map(|(index, data)| piece(Chunk { data: data.to_vec(), last: index + 1 == count })).collect()
}

/// Puts pieces together again.
#[derive(Debug, Default)]
pub struct Joiner(Vec<u8>);

impl Joiner {
    /// Takes the next piece, and gives the message after its last one.
    pub fn push<M: Message + Default>(&mut self, chunk: &Chunk) -> Result<Option<M>, DecodeError> {
        self.0.extend_from_slice(&chunk.data);
        chunk.last.then(|| M::decode(std::mem::take(&mut self.0).as_slice())).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::v1::Description;

    #[test]
    fn only_a_large_message_is_cut_and_it_joins_again() {
        assert_eq!(split(Description::default(), Ok, Err), [Ok(Description::default())]);

        let large = Description { warnings: vec!["w".repeat(CHUNK_BYTES); 2], ..Default::default() };
        let mut joiner = Joiner::default();
        let joined: Vec<Option<Description>> =
            split(large.clone(), Ok, Err).into_iter().map(|part| joiner.push(&part.unwrap_err()).unwrap()).collect();
        assert_eq!(joined, [None, None, Some(large)]);
    }
}
