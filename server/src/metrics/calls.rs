//! The metrics of calls, which are counted as they happen.

use std::time::Instant;

use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram};
use prometheus_client::registry::Registry;
use tonic::Code;

type Labels<const N: usize> = [(&'static str, String); N];

#[derive(Clone)]
pub struct CallMetrics {
    ended: Family<Labels<2>, Counter>,
    open: Family<Labels<1>, Gauge>,
    durations: Family<Labels<1>, Histogram>,
}

/// It is counted when it is dropped.
pub struct OpenCall {
    metrics: CallMetrics,
    method: Labels<1>,
    /// Only of a unary call: a stream lasts as long as its client likes.
    began: Option<Instant>,
    pub code: Code,
}

impl Default for CallMetrics {
    fn default() -> Self {
        let (ended, open) = Default::default();
        Self { ended, open, durations: Family::new_with_constructor(super::duration_histogram) }
    }
}

impl CallMetrics {
    pub(super) fn register(&self, registry: &mut Registry) {
        registry.register("calls", "Calls that have ended", self.ended.clone());
        registry.register("open_calls", "Calls and streams under way", self.open.clone());
        registry.register("call_seconds", "What a unary call takes", self.durations.clone());
    }

    pub fn open(&self, method: &str, is_unary: bool) -> OpenCall {
        let method = [("method", method.to_owned())];
        self.open.get_or_create(&method).inc();
        OpenCall { metrics: self.clone(), method, began: is_unary.then(Instant::now), code: Code::Cancelled }
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        let Self { metrics, method, began, code } = &*self;
        metrics.open.get_or_create(method).dec();
        if let Some(began) = began {
            metrics.durations.get_or_create(method).observe(began.elapsed().as_secs_f64());
        }
        metrics.ended.get_or_create(&[method[0].clone(), ("code", format!("{code:?}"))]).inc();
    }
}
