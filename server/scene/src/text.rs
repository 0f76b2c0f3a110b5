//! Bytes as text, however an editor saved them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use tickd_proto::{Fault, Location};

/// Decodes UTF-8 or UTF-16, with or without a byte order mark. Every line then ends in a line feed alone.
pub fn decode(bytes: &[u8], file_name: &str) -> Result<String, Fault> {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
    let text = with_line_feeds(text);
    if !is_malformed {
        return Ok(text);
    }
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let line = before.split('\n').count() as u64;
    let column = before.chars().rev().take_while(|&it| it != '\n').count() as u64 + 1;
    Err(Fault::invalid("", format!("this is not {} text", encoding.name()))
        .with_remedy("save the file as UTF-8")
        .at(Some(Location { file: file_name.to_owned(), line, column })))
}

/// The same for an 8-bit encoding, in which any bytes are text.
pub fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> String {
    with_line_feeds(encoding.decode(bytes).0)
}

/// Windows puts a carriage return before a line feed, twice if a file was converted twice. Old Macs put one alone.
fn with_line_feeds(text: Cow<str>) -> String {
    if !text.contains('\r') {
        return text.into_owned();
    }
    let mut fed = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        match line.strip_suffix('\n') {
            Some(line) => fed.extend([line.trim_end_matches('\r'), "\n"]),
            None => fed.push_str(line),
        }
    }
    fed.replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_is_one_line_feed() {
        for end in ["\n", "\r", "\r\n", "\r\r\n"] {
            let text = format!("a{end}{end}b{end}");
            assert_eq!(decode(text.as_bytes(), "").unwrap(), "a\n\nb\n");
            let latin1 = [text.as_bytes(), b"c\xe4"].concat();
            assert_eq!(decode_as(encoding_rs::WINDOWS_1252, &latin1), "a\n\nb\ncä");
            assert_eq!(decode(&latin1, "").unwrap_err().location().map(|it| (it.line, it.column)), Some((4, 2)));
        }
    }
}
