//! Simulated time, and how it follows wall time. Wall times are durations since any fixed moment.

mod clock;
mod meter;
mod pacer;
mod rate;
mod speed;
mod timeline;

pub use clock::Clock;
pub use meter::SpeedMeter;
pub use pacer::Pacer;
pub use rate::Rate;
pub use speed::Speed;
pub use timeline::{Span, TickLength, Timeline};

/// Property tests run the same cases every time, so that a failure repeats.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
