//! Bytes as text, however an editor saved them.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use tickd_proto::{Fault, Location};

/// Decodes UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode(bytes: &[u8], file_name: &str) -> Result<String, Fault> {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
    if !is_malformed {
        return Ok(text.into_owned());
    }
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let line = before.split('\n').count() as u64;
    let column = before.chars().rev().take_while(|&it| it != '\n').count() as u64 + 1;
    Err(Fault::invalid("", format!("this is not {} text", encoding.name()))
        .with_remedy("save the file as UTF-8")
        .at(Some(Location { file: file_name.to_owned(), line, column })))
}
