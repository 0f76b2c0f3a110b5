//! The recent samples of each signal that is plotted.

use std::collections::{BTreeMap, VecDeque};

use tickd_client::v1::{Description, WorldStatus};

use crate::limits::{MAX_PLOTTED_SIGNALS, MAX_TRACE_POINTS};
use crate::signal::{Measure, Query, Sample, Signal, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub tick: u64,
    pub time: f64,
    pub value: Value,
}

#[derive(Debug)]
pub struct Traces {
    /// Each is in rising order of tick.
    traces: BTreeMap<Signal, VecDeque<Point>>,
    /// The newest that a status or a sample has told of. They come on two streams, so either may be late.
    epoch: u64,
}

impl Default for Traces {
    fn default() -> Self {
        let traces = [Measure::AchievedRtf, Measure::StepTime].map(|measure| (measure.of(""), VecDeque::new()));
        Self { traces: traces.into(), epoch: 0 }
    }
}

impl Traces {
    pub fn iter(&self) -> impl Iterator<Item = (&Signal, &VecDeque<Point>)> {
        self.traces.iter()
    }

    pub fn contains(&self, signal: &Signal) -> bool {
        self.traces.contains_key(signal)
    }

    pub fn add(&mut self, signal: Signal) -> Result<(), String> {
        if self.traces.len() >= MAX_PLOTTED_SIGNALS {
            return Err(format!("{MAX_PLOTTED_SIGNALS} values are plotted already; close a plot first"));
        }
        self.traces.entry(signal).or_default();
        Ok(())
    }

    pub fn remove(&mut self, signal: &Signal) {
        self.traces.remove(signal);
    }

    /// The simulated times that every trace is drawn over. One that fills sooner than the rest sets the start.
    pub fn span(&self) -> Option<[f64; 2]> {
        let start = |trace: &VecDeque<Point>| trace.front().map(|point| point.time);
        let full = self.traces.values().filter(|trace| trace.len() == MAX_TRACE_POINTS);
        let first =
            full.filter_map(start).reduce(f64::max).or_else(|| self.traces.values().filter_map(start).reduce(f64::min));
        let last = self.traces.values().filter_map(|trace| Some(trace.back()?.time)).reduce(f64::max);
        Some([first?, last?])
    }

    /// Forgets the points and the epoch, and goes on plotting the same signals.
    pub fn clear(&mut self) {
        self.epoch = 0;
        self.traces.values_mut().for_each(VecDeque::clear);
    }

    /// Forgets the points, and the signals of things that another scene lacks.
    pub fn start_scene(&mut self, description: &Description) {
        self.clear();
        self.traces.retain(|signal, _| {
            signal.thing.is_empty() || Query::new(&[signal.clone()].into(), description).width() > 0
        });
    }

    pub fn record(&mut self, Sample { epoch, tick, time, values }: Sample) {
        if !self.enter(epoch, tick) {
            return;
        }
        for (signal, value) in values {
            if let Some(trace) = self.traces.get_mut(&signal) {
                extend(trace, Point { tick, time, value });
            }
        }
    }

    pub fn record_status(&mut self, status: &WorldStatus) {
        if !self.enter(status.epoch, status.tick) {
            return;
        }
        for (signal, trace) in &mut self.traces {
            // A paused world's speed falls to 0, which says nothing about its last tick.
            if let Some(value) = signal.measure.in_status(status)
                && trace.back().is_none_or(|last| last.tick != status.tick)
            {
                extend(trace, Point { tick: status.tick, time: status.time, value });
            }
        }
    }

    /// A world that goes back takes every trace with it, even one of a body that is gone. False for an older epoch.
    fn enter(&mut self, epoch: u64, tick: u64) -> bool {
        if epoch > self.epoch {
            self.epoch = epoch;
            self.traces.values_mut().for_each(|trace| cut(trace, tick));
        }
        epoch == self.epoch
    }
}

/// Forgets this tick, and all after it.
fn cut(trace: &mut VecDeque<Point>, tick: u64) {
    trace.truncate(trace.partition_point(|earlier| earlier.tick < tick));
}

fn extend(trace: &mut VecDeque<Point>, point: Point) {
    cut(trace, point.tick);
    if trace.len() == MAX_TRACE_POINTS {
        trace.pop_front();
    }
    trace.push_back(point);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trace_is_bounded_and_a_rewind_cuts_it() {
        let (signal, mut traces) = (Measure::Position.of("ball"), Traces::default());
        traces.add(signal.clone()).unwrap();
        let mut record = |tick| {
            traces.record(Sample { epoch: 0, tick, time: 0.0, values: [(signal.clone(), [0.0; 3])].into() });
            traces.traces[&signal].iter().map(|point| point.tick).collect::<Vec<_>>()
        };
        let full = (0..MAX_TRACE_POINTS as u64 + 10).map(&mut record).last().unwrap();
        assert_eq!((full.len(), full[0]), (MAX_TRACE_POINTS, 10));
        assert_eq!(record(12), [10, 11, 12]);
    }

    /// A tick is a second.
    fn status(epoch: u64, tick: u64) -> WorldStatus {
        WorldStatus { epoch, tick, time: tick as f64, ..Default::default() }
    }

    fn ball_at(epoch: u64, tick: u64) -> Sample {
        Sample { epoch, tick, time: tick as f64, values: [(Measure::Position.of("ball"), [0.0; 3])].into() }
    }

    #[test]
    fn a_trace_that_is_sampled_faster_than_the_status_still_fills_its_plot() {
        let mut traces = Traces::default();
        traces.add(Measure::Position.of("ball")).unwrap();
        assert_eq!(traces.span(), None);
        traces.record_status(&status(0, 0));
        traces.record(ball_at(0, 5));
        assert_eq!(traces.span(), Some([0.0, 5.0]));
        (6..100 + MAX_TRACE_POINTS as u64).for_each(|tick| traces.record(ball_at(0, tick)));
        assert_eq!(traces.span(), Some([100.0, 99.0 + MAX_TRACE_POINTS as f64]));
    }

    #[test]
    fn a_reset_empties_the_trace_of_a_body_that_it_removes_though_a_sample_comes_late() {
        let mut traces = Traces::default();
        traces.add(Measure::Position.of("ball")).unwrap();
        traces.record(ball_at(0, 900));
        traces.record_status(&status(1, 0));
        traces.record(ball_at(0, 901));
        traces.record_status(&status(1, 3));
        assert_eq!(traces.span(), Some([0.0, 3.0]));
    }
}
