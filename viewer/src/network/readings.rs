//! Reads what no frame holds, for the inspector, the overlays and the plots. A still world is read once.

use std::{convert::Infallible, sync::Arc, time::Duration};

use tickd_client::v1::{RunMode, WorldStatus};
use tickd_client::{Error, FaultKind, Observation, View, World};
use tokio::{sync::watch, time::sleep};

use super::shown::Shown;
use super::{News, Notice, Shared, Wants, push_bounded, until};
use crate::limits::{INSPECTOR_INTERVAL, PROBE_INTERVAL, RETRY_INTERVAL};
use crate::limits::{MAX_SAMPLE_HZ, MAX_SAMPLED_NUMBERS_HZ, MAX_TRACE_POINTS};
use crate::overlay::Probes;
use crate::signal::{Query, Sample, Values};

pub(super) async fn inspect(world: &World, shown: &watch::Sender<Shown>, shared: &Shared) -> Infallible {
    let read = async |Shown { view, tick }: &Shown, signals: &_| {
        let query = Query::new(signals, &view.description);
        if query.width() == 0 {
            return Ok(Values::new());
        }
        Ok(query.read(&world.at(*tick).read_values(query.selectors()).await?.values))
    };
    let reader = Reader { purpose: "the inspector", interval: INSPECTOR_INTERVAL, shown, shared };
    reader.keep_reading(|wants| wants.inspected.clone(), read, |news| &mut news.values).await
}

pub(super) async fn probe(world: &World, shown: &watch::Sender<Shown>, shared: &Shared) -> Infallible {
    let read = async |Shown { view, tick }: &Shown, overlays: &_| Probes::read(world, view, overlays, *tick).await;
    let reader = Reader { purpose: "the overlays", interval: PROBE_INTERVAL, shown, shared };
    reader.keep_reading(|wants| wants.overlays.clone(), read, |news| &mut news.probes).await
}

struct Reader<'a> {
    purpose: &'static str,
    interval: Duration,
    shown: &'a watch::Sender<Shown>,
    shared: &'a Shared,
}

impl Reader<'_> {
    /// Reads whenever the state or the question changes, and wakes the window only if the answer has.
    async fn keep_reading<Question: PartialEq, Answer: Clone + Default + PartialEq>(
        self,
        question: impl Fn(&Wants) -> Question,
        read: impl AsyncFn(&Shown, &Question) -> Result<Answer, Error>,
        place: impl Fn(&mut News) -> &mut Option<Answer>,
    ) -> Infallible {
        let (mut last, mut complaint) = (None, Complaint::default());
        loop {
            let (shown, asked) = (self.shown.borrow().clone(), question(&self.shared.wants.borrow()));
            let answer = read(&shown, &asked).await;
            let answer =
                answer.inspect_err(|error| complaint.make(self.purpose, error, self.shared)).unwrap_or_default();
            if last.as_ref() != Some(&answer) {
                self.shared.update(|news| *place(news) = Some(answer.clone()));
                last = Some(answer);
            }
            sleep(self.interval).await;
            tokio::select! {
                () = until(self.shown, |now| !Arc::ptr_eq(&now.view, &shown.view)) => {}
                () = self.shared.wanted_otherwise(&asked, &question) => {}
            }
        }
    }
}

/// The plots are of the present, and of every tick that the limits allow.
pub(super) async fn sample(world: &World, live: &watch::Sender<Arc<View>>, shared: &Shared) -> Infallible {
    let mut complaint = Complaint::default();
    loop {
        let (view, signals) = (live.borrow().clone(), shared.wants.borrow().plotted.clone());
        let query = Query::new(&signals, &view.description);
        let every = ticks_per_sample(&view.status, query.width());
        let sampling = async {
            if query.width() == 0 {
                return std::future::pending().await;
            }
            let Err(error) = relay_samples(world, &query, every, shared).await;
            complaint.make("the plots", &error, shared);
            sleep(RETRY_INTERVAL).await;
            until(live, |now| !Arc::ptr_eq(now, &view)).await;
        };
        let mut described = view.description.clone();
        let is_outdated = |now: &Arc<View>| {
            let is_redescribed =
                !Arc::ptr_eq(&std::mem::replace(&mut described, now.description.clone()), &now.description);
            let suits = (every / 2..=every).contains(&ticks_per_sample(&now.status, query.width()));
            !suits || (is_redescribed && Query::new(&signals, &now.description) != query)
        };
        tokio::select! {
            () = sampling => {}
            () = until(live, is_outdated) => {}
            () = shared.wanted_otherwise(&signals, |wants| wants.plotted.clone()) => {}
        }
    }
}

async fn relay_samples(world: &World, query: &Query, every: u64, shared: &Shared) -> Result<Infallible, Error> {
    let relay = |observation: &Observation| {
        let Observation { epoch, tick, time, .. } = *observation;
        let sample = Sample { epoch, tick, time, values: query.read(&observation.values) };
        shared.update(|news| push_bounded(&mut news.samples, sample, MAX_TRACE_POINTS));
    };
    let mut subscription = world.subscribe(query.selectors(), every).await?;
    relay(subscription.first());
    loop {
        relay(&subscription.next().await?.observation);
    }
}

/// A power of two, so that it seldom changes.
fn ticks_per_sample(status: &WorldStatus, numbers: usize) -> u64 {
    let is_paced = status.run_mode() == RunMode::Paced;
    let speed = if is_paced { status.real_time_factor } else { status.achieved_real_time_factor };
    let allowed_hz = MAX_SAMPLE_HZ.min(MAX_SAMPLED_NUMBERS_HZ / numbers as f64);
    u64::from((speed / status.fixed_dt / allowed_hz).ceil() as u32).next_power_of_two()
}

/// Says once why a read keeps failing.
#[derive(Default)]
struct Complaint(String);

impl Complaint {
    fn make(&mut self, purpose: &str, error: &Error, shared: &Shared) {
        // These are about a world or a connection that has just changed, and the next frame or its lack shows how.
        let is_passing = match error {
            Error::Refused(fault) => {
                matches!(fault.kind(), FaultKind::NotFound | FaultKind::OutOfRange | FaultKind::Aborted)
            }
            other => matches!(other, Error::Unreachable { .. }),
        };
        let text = format!("cannot read the world for {purpose}: {error}");
        if !is_passing && text != self.0 {
            self.0.clone_from(&text);
            shared.notify(Notice::Warning(text));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_views::view_of;

    #[test]
    fn a_fast_world_or_a_wide_reading_is_sampled_less_often() {
        let paced = view_of([]).status;
        let fast =
            WorldStatus { run_mode: RunMode::HeadlessFast.into(), achieved_real_time_factor: 1e3, ..paced.clone() };
        assert_eq!(ticks_per_sample(&paced, 3), 1);
        assert_eq!(ticks_per_sample(&paced, 160 * 120), 16);
        assert_eq!(ticks_per_sample(&fast, 3), 256);
    }
}
