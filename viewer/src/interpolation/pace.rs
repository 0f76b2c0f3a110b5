//! How fast simulated time is arriving: a line through recent (arrival, simulated time) pairs.

use std::{collections::VecDeque, time::Instant};

use tickd_client::v1::{Driver, RunMode, WorldStatus};

use crate::limits::MAX_ARRIVALS;

/// Long enough to average jitter away, and short enough to follow a change in the server's load.
const WINDOW_SECONDS: f64 = 2.0;
/// A slow stream keeps this many arrivals, however old.
const WINDOW_ARRIVALS: usize = 16;
/// A fit through less than this says more about jitter than about speed.
const TRUSTED_SECONDS: f64 = 0.25;
const TRUSTED_ARRIVALS: usize = 4;
/// A fitted speed within this fraction of the requested one is taken to be it.
const AGREEMENT: f64 = 0.02;
/// A gap longer than both of these is a stop, not a late frame.
const SILENCE_SECONDS: f64 = 0.5;
const SILENCE_INTERVALS: f64 = 8.0;
/// The delay outlasts the longest recent gap by this many lost frames, and this much jitter.
const SPARE_INTERVALS: f64 = 3.0;
const SPARE_SECONDS: f64 = 0.01;

#[derive(Debug)]
pub struct Pace {
    promise: Option<Promise>,
    arrivals: VecDeque<(Instant, f64)>,
    line: Option<Line>,
}

/// What the server's paced clock means to do. No other way of running a world says how fast it will go.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Promise {
    speed: f64,
    /// Wall seconds between frames.
    interval: f64,
}

/// The simulated time that is arriving, as a function of wall time.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    origin: Instant,
    time_at_origin: f64,
    /// Simulated seconds per wall second. Positive.
    pub speed: f64,
    /// How many wall seconds behind the line there is always a frame ahead.
    pub delay: f64,
}

impl Line {
    pub fn time_at(&self, now: Instant) -> f64 {
        self.time_at_origin + self.speed * seconds(self.origin, now)
    }
}

impl Promise {
    fn of(status: &WorldStatus) -> Option<Self> {
        let speed = status.real_time_factor;
        let render_hz = status.timing.and_then(|timing| timing.render_hz).filter(|&hz| hz > 0.0);
        let paced = status.driver() == Driver::Server && status.run_mode() == RunMode::Paced && speed > 0.0;
        paced.then(|| Self { speed, interval: (status.fixed_dt / speed).max(render_hz.map_or(0.0, f64::recip)) })
    }
}

impl Pace {
    pub fn new(status: &WorldStatus) -> Self {
        Self { promise: Promise::of(status), arrivals: VecDeque::new(), line: None }
    }

    /// Starts again if the world is now run differently.
    pub fn follow(&mut self, status: &WorldStatus) {
        if Promise::of(status) != self.promise {
            *self = Self::new(status);
        }
    }

    /// Notes a frame in which simulated time had moved on. Any other may be sent long after its tick.
    pub fn record(&mut self, arrival: Instant, time: f64) {
        let silence = SILENCE_SECONDS.max(SILENCE_INTERVALS * self.interval());
        if self.arrivals.back().is_some_and(|&(last, _)| seconds(last, arrival) > silence) {
            self.arrivals.clear();
        }
        self.arrivals.push_back((arrival, time));
        while self.arrivals.len() > MAX_ARRIVALS
            || (self.arrivals.len() > WINDOW_ARRIVALS && self.span() > WINDOW_SECONDS)
        {
            self.arrivals.pop_front();
        }
        self.line = self.fit();
    }

    pub fn line(&self) -> Option<Line> {
        self.line
    }

    pub fn promised_speed(&self) -> Option<f64> {
        self.promise.map(|promise| promise.speed)
    }

    fn fit(&self) -> Option<Line> {
        let &(origin, _) = self.arrivals.front()?;
        let points = || self.arrivals.iter().map(|&(arrival, time)| (seconds(origin, arrival), time));
        let count = self.arrivals.len() as f64;
        let mean_wall = points().map(|(wall, _)| wall).sum::<f64>() / count;
        let mean_time = points().map(|(_, time)| time).sum::<f64>() / count;
        let covariance: f64 = points().map(|(wall, time)| (wall - mean_wall) * (time - mean_time)).sum();
        let variance: f64 = points().map(|(wall, _)| (wall - mean_wall).powi(2)).sum();
        let fitted = Some(covariance / variance).filter(|speed| speed.is_finite() && *speed > 0.0);

        let trusted = self.arrivals.len() >= TRUSTED_ARRIVALS && self.span() >= TRUSTED_SECONDS;
        let speed = match (self.promised_speed(), fitted) {
            (Some(promised), Some(fitted)) if trusted && (fitted / promised - 1.0).abs() > AGREEMENT => fitted,
            (promised, fitted) => promised.or(fitted)?,
        };
        let gaps = points().zip(points().skip(1)).map(|((earlier, _), (later, _))| later - earlier);
        let delay = gaps.fold(self.interval(), f64::max) + SPARE_INTERVALS * self.interval() + SPARE_SECONDS;
        Some(Line { origin, time_at_origin: mean_time - speed * mean_wall, speed, delay })
    }

    /// Typical wall seconds between frames.
    fn interval(&self) -> f64 {
        let measured = self.span() / self.arrivals.len().saturating_sub(1).max(1) as f64;
        measured.max(self.promise.map_or(0.0, |promise| promise.interval))
    }

    fn span(&self) -> f64 {
        self.arrivals.front().zip(self.arrivals.back()).map_or(0.0, |(first, last)| seconds(first.0, last.0))
    }
}

fn seconds(from: Instant, to: Instant) -> f64 {
    to.saturating_duration_since(from).as_secs_f64()
}
