//! Prometheus metrics, over HTTP.

mod calls;
mod holdings;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::{StatusCode, header::CONTENT_TYPE};
use axum::{Router, routing::get};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

pub use self::calls::{CallMetrics, OpenCall};
pub use self::holdings::Holdings;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

static ARE_SERVED: AtomicBool = AtomicBool::new(false);

/// Until they are, a tick pays nothing for them.
pub fn are_served() -> bool {
    ARE_SERVED.load(Ordering::Relaxed)
}

/// From a cartpole's tick to a stall, in seconds.
pub fn duration_histogram() -> Histogram {
    Histogram::new([3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0])
}

pub fn serve(listener: TcpListener, calls: &CallMetrics, holdings: Holdings) -> impl Future<Output = ()> + use<> {
    ARE_SERVED.store(true, Ordering::Relaxed);
    let mut registry = Registry::with_prefix("tickd");
    let build = Info::new([("version", env!("CARGO_PKG_VERSION")), ("engine", tickd_engine::FINGERPRINT)]);
    registry.register("build", "The version and the engine's fingerprint", build);
    calls.register(&mut registry);
    registry.register_collector(Box::new(holdings));
    let registry = Arc::new(registry);

    let scrape = move || async move {
        // A thousand worlds are too many to write out on a thread that serves the network.
        let encoding = tokio::task::spawn_blocking(move || {
            let mut text = String::new();
            prometheus_client::encoding::text::encode(&mut text, &registry).map(|()| text)
        });
        let text = encoding.await.ok().and_then(Result::ok).ok_or(StatusCode::INTERNAL_SERVER_ERROR)?;
        Ok::<_, StatusCode>(([(CONTENT_TYPE, OPEN_METRICS)], text))
    };
    async {
        if let Err(error) = axum::serve(listener, Router::new().route("/metrics", get(scrape))).await {
            tracing::error!("metrics are no longer served: {error}");
        }
    }
}
