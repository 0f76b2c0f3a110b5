//! The metrics of worlds, and of all else that the server holds. They are read at each scrape, without waiting for a tick.

use std::fmt;
use std::sync::Arc;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::{MetricType, counter::ConstCounter, gauge::ConstGauge};
use tickd_proto::v1::WorldStatus;

use crate::checkpoints::Checkpoints;
use crate::leases::Leases;
use crate::runner::WorldHandle;
use crate::tally::Tally;
use crate::worlds::Worlds;

pub struct Holdings {
    pub worlds: Arc<Worlds>,
    pub checkpoints: Arc<Checkpoints>,
    pub leases: Arc<Leases>,
    pub uploading: Tally,
    pub connections: [Tally; 2],
}

type Reading = fn(&WorldStatus, &WorldHandle) -> f64;

const WORLD_GAUGES: [(&str, &str, Reading); 8] = [
    ("world_real_time_factor", "The speed asked for", |it, _| it.real_time_factor),
    ("world_achieved_real_time_factor", "The speed of the last two seconds", |it, _| it.achieved_real_time_factor),
    ("world_paused", "1 if it is paused", |it, _| it.paused.into()),
    ("world_failed", "1 if it has failed", |it, _| (!it.failure.is_empty()).into()),
    ("world_storage_failed", "1 if the state folder is not keeping it", |it, _| {
        (!it.storage_failure.is_empty()).into()
    }),
    ("world_bodies", "Bodies in it", |it, _| it.body_count.into()),
    ("world_watchers", "Open Watch streams", |it, _| it.watchers.into()),
    ("world_history_bytes", "The memory of its history", |it, _| it.history.as_ref().map_or(0, |it| it.bytes) as f64),
];

const WORLD_COUNTERS: [(&str, &str, Reading); 3] = [
    ("world_dropped_seconds", "Wall time that its clock gave up in this epoch", |it, _| it.dropped_wall_time),
    ("world_frames", "Frames handed to watchers", |it, _| it.frames_served as f64),
    ("world_skipped_frames", "Frames that watchers were too slow for", |_, it| it.skipped_frames() as f64),
];

impl Collector for Holdings {
    fn encode(&self, mut out: DescriptorEncoder) -> fmt::Result {
        let worlds: Vec<_> = self.worlds.handles().into_iter().map(|world| (world.status(), world)).collect();
        let (batches, checkpoints) = (self.worlds.batch_statuses(), self.checkpoints.list());
        let totals = [
            ("worlds", "Worlds outside batches", worlds.len() as u64),
            ("batch_worlds", "Worlds in batches", batches.iter().map(|it| u64::from(it.count)).sum()),
            ("checkpoints", "Checkpoints held", checkpoints.len() as u64),
            ("checkpoint_bytes", "The memory of those", checkpoints.iter().map(|it| it.bytes).sum()),
            ("leases", "Leases that have not run out", self.leases.count() as u64),
            ("uploading_bytes", "Of unfinished uploads", self.uploading.total()),
            ("connections", "Connections that have been admitted", self.connections.iter().map(Tally::total).sum()),
        ];
        for (name, help, total) in totals {
            ConstGauge::new(total as f64).encode(out.encode_descriptor(name, help, None, MetricType::Gauge)?)?;
        }
        for (name, help, read) in WORLD_GAUGES {
            for_each(&mut out, name, help, &worlds, |status, world| ConstGauge::new(read(status, world)))?;
        }
        for (name, help, read) in WORLD_COUNTERS {
            for_each(&mut out, name, help, &worlds, |status, world| ConstCounter::new(read(status, world)))?;
        }
        for_each(&mut out, "world_tick_seconds", "What a tick takes to compute", &worlds, |_, it| {
            it.tick_times().clone()
        })
    }
}

fn for_each<M: EncodeMetric>(
    out: &mut DescriptorEncoder,
    name: &str,
    help: &str,
    worlds: &[(WorldStatus, WorldHandle)],
    read: impl Fn(&WorldStatus, &WorldHandle) -> M,
) -> fmt::Result {
    let metrics: Vec<_> = worlds.iter().map(|(status, world)| (status.world.as_str(), read(status, world))).collect();
    let Some((_, first)) = metrics.first() else { return Ok(()) };
    let mut family = out.encode_descriptor(name, help, None, first.metric_type())?;
    metrics.iter().try_for_each(|(world, metric)| metric.encode(family.encode_family(&[("world", *world)])?))
}

impl fmt::Debug for Holdings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Holdings").finish_non_exhaustive()
    }
}
