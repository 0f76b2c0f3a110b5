//! Whether a file names another, judged without parsing it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use percent_encoding::percent_decode_str;

type Unescape = fn(&str) -> String;

/// A file's text in lower case, read in each way that a format may have escaped a name.
#[derive(Debug)]
pub(super) struct Mentions(Vec<String>);

impl Mentions {
    pub fn of(content: &[u8]) -> Self {
        let mut readings = decodings(content);
        let unescapers: [(char, Unescape); 3] = [
            ('&', |text| unescaped(text, '&', xml_escape)),
            ('\\', |text| unescaped(text, '\\', json_escape)),
            ('%', |text| percent_decode_str(text).decode_utf8_lossy().into_owned()),
        ];
        for (mark, unescape) in unescapers {
            // Only lines with an escape are read again, since a mesh can be many megabytes of numbers.
            let lines = readings.iter().flat_map(|text| text.lines()).filter(|line| line.contains(mark));
            let reading = lines.map(unescape).collect::<Vec<_>>().join("\n");
            readings.push(reading.into());
        }
        Self(readings.iter().map(|text| text.to_lowercase()).collect())
    }

    /// Only as a whole name: `base.stl` does not name `se.stl`.
    pub fn include(&self, file_name: &str) -> bool {
        let wanted = file_name.to_lowercase();
        let continues_a_name = |it: char| it.is_alphanumeric() || "_-.".contains(it);
        self.0.iter().any(|text| {
            text.match_indices(&wanted).any(|(start, _)| {
                !text[..start].ends_with(continues_a_name)
                    && !text[start + wanted.len()..].starts_with(continues_a_name)
            })
        })
    }
}

fn decodings(content: &[u8]) -> Vec<Cow<'_, str>> {
    let encoding = match (Encoding::for_bom(content), content) {
        (Some((marked, _)), _) => marked,
        (None, [1..=255, 0, ..]) => UTF_16LE,
        (None, [0, 1..=255, ..]) => UTF_16BE,
        (None, _) => UTF_8,
    };
    match encoding.decode_without_bom_handling(content) {
        (text, false) => vec![text],
        // Older exporters write their system's code page.
        (text, true) => vec![text, WINDOWS_1252.decode_without_bom_handling(content).0],
    }
}

/// `escape` reads what follows a mark, and gives the character and the text after it.
fn unescaped(mut text: &str, mark: char, escape: fn(&str) -> Option<(char, &str)>) -> String {
    let mut plain = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once(mark) {
        let (character, rest) = escape(after).unwrap_or((mark, after));
        plain.push_str(before);
        plain.push(character);
        text = rest;
    }
    plain + text
}

fn xml_escape(text: &str) -> Option<(char, &str)> {
    let end = text.bytes().take("#x0010FFFF;".len()).position(|byte| byte == b';')?;
    let character = match &text[..end] {
        "amp" => '&',
        "apos" => '\'',
        "gt" => '>',
        "lt" => '<',
        "quot" => '"',
        reference => char::from_u32(match reference.strip_prefix("#x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => reference.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((character, &text[end + 1..]))
}

fn json_escape(text: &str) -> Option<(char, &str)> {
    fn code_unit(text: &str) -> Option<(u16, &str)> {
        let (digits, rest) = text.strip_prefix('u')?.split_at_checked(4)?;
        Some((u16::from_str_radix(digits, 16).ok()?, rest))
    }
    if let Some(literal) = text.chars().next().filter(|it| matches!(it, '"' | '/' | '\\')) {
        return Some((literal, &text[1..]));
    }
    let (first, rest) = code_unit(text)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((character, rest));
    }
    let (second, rest) = code_unit(rest.strip_prefix('\\')?)?;
    Some((char::decode_utf16([first, second]).next()?.ok()?, rest))
}
