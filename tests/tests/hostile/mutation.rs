//! Damage to a file. Most of it keeps the syntax whole, so that it reaches past the parser.

use std::ops::Range;

use fastrand::Rng;

use crate::extremes::{self, pick};

/// Changes one thing, and says what.
pub fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) -> String {
    let words = runs(bytes, |byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    let is_number = |word: &Range<usize>| String::from_utf8_lossy(&bytes[word.clone()]).parse::<f64>().is_ok();
    let (numbers, names): (Vec<_>, Vec<_>) = words.into_iter().partition(is_number);
    let (lines, at) = (runs(bytes, |byte| byte != b'\n'), rng.usize(..=bytes.len()));
    let some = |rng: &mut Rng, places: &[Range<usize>]| rng.choice(places).cloned().unwrap_or(at..at);
    let from_here = |length: usize| at..bytes.len().min(at + length);
    let kind = if bytes.contains(&0) { rng.u8(14..20) } else { rng.u8(..17) };
    let (place, new) = match kind {
        0..=7 => (some(rng, &numbers), format!("{:e}", extremes::number(rng)).into_bytes()),
        8 => (some(rng, &numbers), extremes::whole_number(rng).to_string().into_bytes()),
        9 | 10 => (some(rng, &names), bytes[some(rng, &names)].to_vec()),
        11 => (some(rng, &names), extremes::text(rng).into_bytes()),
        12 => (some(rng, &lines), Vec::new()),
        13 => (some(rng, &lines), bytes[some(rng, &lines)].to_vec()),
        14 => (from_here(pick(rng, &[1, 16, bytes.len()])), Vec::new()),
        15 | 16 => (from_here(1), vec![rng.u8(..)]),
        17 => (from_here(4), (extremes::whole_number(rng) as u32).to_le_bytes().to_vec()),
        _ => (from_here(4), (extremes::number(rng) as f32).to_le_bytes().to_vec()),
    };
    let line = bytes[..place.start].split(|&byte| byte == b'\n').count();
    let old: Vec<_> = bytes.splice(place.clone(), new.clone()).collect();
    let [old, new] = [old, new].map(|it| tickd_proto::shortened(it.escape_ascii().to_string()));
    format!("line {line}, byte {}: `{old}` becomes `{new}`", place.start)
}

fn runs(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let chunks = bytes.chunk_by(|&one, &next| belongs(one) == belongs(next)).map(|chunk| {
        end += chunk.len();
        end - chunk.len()..end
    });
    chunks.filter(|run| belongs(bytes[run.start])).collect()
}
