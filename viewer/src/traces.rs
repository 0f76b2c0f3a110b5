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

/// Each trace is in rising order of tick.
#[derive(Debug)]
pub struct Traces(BTreeMap<Signal, VecDeque<Point>>);

impl Default for Traces {
    fn default() -> Self {
        Self([Measure::AchievedRtf, Measure::StepTime].map(|measure| (measure.of(""), VecDeque::new())).into())
    }
}

impl Traces {
    pub fn iter(&self) -> impl Iterator<Item = (&Signal, &VecDeque<Point>)> {
        self.0.iter()
    }

    pub fn contains(&self, signal: &Signal) -> bool {
        self.0.contains_key(signal)
    }

    pub fn add(&mut self, signal: Signal) -> Result<(), String> {
        if self.0.len() >= MAX_PLOTTED_SIGNALS {
            return Err(format!("{MAX_PLOTTED_SIGNALS} values are plotted already; close a plot first"));
        }
        self.0.entry(signal).or_default();
        Ok(())
    }

    pub fn remove(&mut self, signal: &Signal) {
        self.0.remove(signal);
    }

    /// Forgets the points, and goes on plotting the same signals.
    pub fn clear(&mut self) {
        self.0.values_mut().for_each(VecDeque::clear);
    }

    /// Forgets the points, and the signals of things that another scene lacks.
    pub fn start_scene(&mut self, description: &Description) {
        self.clear();
        self.0.retain(|signal, _| {
            signal.thing.is_empty() || Query::new(&[signal.clone()].into(), description).width() > 0
        });
    }

    pub fn record(&mut self, Sample { tick, time, values }: Sample) {
        for (signal, value) in values {
            if let Some(trace) = self.0.get_mut(&signal) {
                extend(trace, Point { tick, time, value });
            }
        }
    }

    pub fn record_status(&mut self, status: &WorldStatus) {
        for (signal, trace) in &mut self.0 {
            // A paused world's speed falls to 0, which says nothing about its last tick.
            if let Some(value) = signal.measure.in_status(status)
                && trace.back().is_none_or(|last| last.tick != status.tick)
            {
                extend(trace, Point { tick: status.tick, time: status.time, value });
            }
        }
    }
}

/// A world that goes back takes the trace back with it.
fn extend(trace: &mut VecDeque<Point>, point: Point) {
    trace.truncate(trace.partition_point(|earlier| earlier.tick < point.tick));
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
            traces.record(Sample { tick, time: 0.0, values: [(signal.clone(), [0.0; 3])].into() });
            traces.0[&signal].iter().map(|point| point.tick).collect::<Vec<_>>()
        };
        let full = (0..MAX_TRACE_POINTS as u64 + 10).map(&mut record).last().unwrap();
        assert_eq!((full.len(), full[0]), (MAX_TRACE_POINTS, 10));
        assert_eq!(record(12), [10, 11, 12]);
    }
}
