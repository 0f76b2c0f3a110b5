//! Values that break things.

use fastrand::Rng;

/// Those that must be refused, and the ends of the ranges that are admitted, which reach the solver.
const NUMBERS: [f64; 24] = [
    f64::NAN,
    f64::INFINITY,
    f64::MAX,
    f64::MIN_POSITIVE,
    f32::MAX as f64,
    5e-324,
    1e-40,
    1e-20,
    1e-9,
    1e-5,
    0.0,
    0.0,
    1.0,
    std::f64::consts::PI,
    1e3,
    1e5,
    1e6,
    1e6,
    1e9,
    1e12,
    1e15,
    1e24,
    1e30,
    1e300,
];

/// None between 100 and the limits on counts: a server may rightly take minutes over 60,000 of something.
const WHOLE_NUMBERS: [u64; 10] =
    [0, 1, 3, 100, 1 << 24, i32::MAX as u64, u32::MAX as u64, i64::MAX as u64, u64::MAX - 1, u64::MAX];

const TEXTS: [&str; 14] =
    ["", " ", "*", "**?*", "world", "/", "a/b", "..", "batch/1", "batch/9", "\0", "a\nb\u{1b}[2J", "é🙂", "%s{}"];

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn number(rng: &mut Rng) -> f64 {
    pick(rng, &NUMBERS) * pick(rng, &[1.0, 1.0, -1.0])
}

pub fn whole_number(rng: &mut Rng) -> u64 {
    pick(rng, &WHOLE_NUMBERS)
}

pub fn text(rng: &mut Rng) -> String {
    pick(rng, &TEXTS).repeat(pick(rng, &[1, 1, 1, 1, 60, 5000]))
}

pub fn bytes(rng: &mut Rng) -> Vec<u8> {
    (0..pick(rng, &[0, 1, 2, 7, 24, 48, 10_000])).map(|_| rng.u8(..)).collect()
}
