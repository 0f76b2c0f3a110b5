//! Follows a Watch stream. HTTP/2 would buffer stale frames for a slow reader, so a task drains and merges them.

use std::sync::{Arc, Mutex, PoisonError};
use std::{mem, time::Instant};

use tickd_proto::chunk::Joiner;
use tickd_proto::compact;
use tickd_proto::packed::{self, BodyRow, JointRow};
use tickd_proto::v1::{self, watch_response::Part};
use tokio::{sync::watch, task::JoinHandle};
use tonic::Streaming;

use crate::error::required;
use crate::events::EventQueue;
use crate::state::joint_rows;
use crate::values::next_message;
use crate::{Client, Error, Events};

/// What to watch, and how often.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WatchOptions {
    /// The most frames per wall second; 0 is unlimited. `None` is the scene's `render_hz`.
    pub hz: Option<f64>,
    /// Whether to do without velocities, sleep and joints, for 32 bytes a moving body in place of 57.
    pub poses_only: bool,
    /// Whether to get contact and trigger events: see [`Watcher::take_events`].
    pub events: bool,
    /// Whether to get the markers that clients have set.
    pub markers: bool,
    /// Whether to get only poses, those of moving bodies rounded to 1 mm and 0.1 degrees, in 13 bytes each.
    pub compact: bool,
}

impl WatchOptions {
    setters!(hz: impl Into<Option<f64>>, poses_only: bool, events: bool, markers: bool, compact: bool);
}

/// A whole world, as of the newest frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    pub status: v1::WorldStatus,
    /// The same `Arc` for as long as the description stays the same.
    pub description: Arc<v1::Description>,
    /// One for each of the description's bodies, in its order: rising id.
    pub bodies: Vec<BodyRow>,
    /// For each of `bodies`, a count that changes when it is teleported, even in a frame that the reader skipped.
    pub teleports: Vec<u32>,
    /// One for each of the description's revolute and prismatic joints, in its order. Empty with only poses.
    pub joints: Vec<JointRow>,
    /// If they were asked for, in order of name. The same `Arc` for as long as they stay the same.
    pub markers: Arc<[v1::Marker]>,
    /// When the frame came off the network.
    pub received_at: Instant,
}

/// The newest state of a world. Dropping it ends the stream.
#[derive(Debug)]
pub struct Watcher {
    newest: watch::Receiver<Option<Arc<View>>>,
    events: Arc<Mutex<EventQueue>>,
    drain: Option<JoinHandle<Error>>,
}

impl Watcher {
    pub(crate) fn start(client: Client, stream: Streaming<v1::WatchResponse>) -> Self {
        let (publish, newest) = watch::channel(None);
        let events = Arc::<Mutex<EventQueue>>::default();
        let queue = events.clone();
        let drain = tokio::spawn(async move {
            let Err(error) = drain(&client, stream, &publish, &queue).await;
            error
        });
        Self { newest, events, drain: Some(drain) }
    }

    /// Waits for a view newer than the last one returned, skipping any in between. An error ends the watch.
    ///
    /// It is safe to cancel.
    pub async fn next(&mut self) -> Result<Arc<View>, Error> {
        if self.newest.changed().await.is_ok() {
            return required(self.newest.borrow_and_update().clone(), "the view");
        }
        let ended = required(self.drain.as_mut(), "the stream, which has ended,")?.await;
        self.drain = None;
        Err(ended.unwrap_or_else(Error::protocol))
    }

    /// The events since the last call, those of skipped views included. They reach at least to the last view returned.
    pub fn take_events(&mut self) -> Events {
        self.events.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Some(drain) = &self.drain {
            drain.abort();
        }
    }
}

async fn drain(
    client: &Client,
    mut stream: Streaming<v1::WatchResponse>,
    publish: &watch::Sender<Option<Arc<View>>>,
    queue: &Mutex<EventQueue>,
) -> Result<std::convert::Infallible, Error> {
    let mut joiner = Joiner::default();
    let mut last: Option<Arc<View>> = None;
    loop {
        let reply = next_message(&mut stream).await.map_err(|status| client.error(&status))?;
        let frame = match required(reply.part, "the frame")? {
            Part::Frame(frame) => Some(frame),
            Part::Chunk(chunk) => joiner.push(&chunk).map_err(Error::protocol)?,
        };
        if let Some(mut frame) = frame {
            let events = mem::take(&mut frame.events);
            queue.lock().unwrap_or_else(PoisonError::into_inner).push(events, frame.missed_events);
            last = Some(Arc::new(View::merge(last.as_deref(), frame, Instant::now())?));
            publish.send_replace(last.clone());
        }
    }
}

fn carried_over(last: Option<&View>, id: u32) -> (BodyRow, u32) {
    let known = last.and_then(|last| last.index_of(id).map(|index| (last.bodies[index], last.teleports[index])));
    known.unwrap_or((BodyRow { id, ..Default::default() }, 0))
}

impl View {
    /// One that no stream brought: it has no joints, markers or teleports.
    #[doc(hidden)]
    pub fn new(status: v1::WorldStatus, description: Arc<v1::Description>, bodies: Vec<BodyRow>) -> Self {
        let (teleports, (joints, markers)) = (vec![0; bodies.len()], Default::default());
        Self { status, description, bodies, teleports, joints, markers, received_at: Instant::now() }
    }

    /// The view that a packed frame of a Watch stream leaves. `last` is the one that the frame before it left.
    #[doc(hidden)]
    pub fn merge(last: Option<&View>, frame: v1::Frame, received_at: Instant) -> Result<View, Error> {
        let status = required(frame.status, "status")?;
        let joints = joint_rows(frame.joint_columns.as_ref())?;
        let markers = match frame.markers {
            Some(changed) => changed.markers.into(),
            None => last.map(|last| last.markers.clone()).unwrap_or_default(),
        };
        let mut view = match frame.description {
            Some(description) => {
                let (bodies, teleports) = description.bodies.iter().map(|body| carried_over(last, body.id)).unzip();
                View { status, description: Arc::new(description), bodies, teleports, joints, markers, received_at }
            }
            None => View {
                status,
                joints,
                markers,
                received_at,
                ..required(last, "the first frame's description")?.clone()
            },
        };
        let changed = frame.columns.as_ref().map(packed::unpack).transpose().map_err(Error::protocol)?;
        let rounded = frame.compact_poses.as_ref().map(compact::unpack).transpose().map_err(Error::protocol)?;
        let mut next = 0;
        for row in changed.into_iter().chain(rounded).flatten() {
            // When most bodies move, each row follows the last and needs no search.
            let follows = view.bodies.get(next).is_some_and(|known| known.id == row.id);
            let index = if follows { next } else { required(view.index_of(row.id), "a moved body's description")? };
            (view.bodies[index], next) = (row, index + 1);
        }
        for id in frame.teleported {
            let index = required(view.index_of(id), "a teleported body's description")?;
            view.teleports[index] = view.teleports[index].wrapping_add(1);
        }
        Ok(view)
    }

    /// Where the body with this id is in `bodies`, `teleports` and the description.
    pub fn index_of(&self, id: u32) -> Option<usize> {
        self.bodies.binary_search_by_key(&id, |row| row.id).ok()
    }

    pub fn body(&self, name: &str) -> Option<&BodyRow> {
        let named = |entry: &v1::BodyDescription| entry.body.as_ref().is_some_and(|body| body.name == name);
        self.bodies.get(self.description.bodies.iter().position(named)?)
    }

    /// `None` also when the watch is of poses only.
    pub fn joint(&self, name: &str) -> Option<&JointRow> {
        let has_row = |joint: &&v1::Joint| matches!(joint.kind(), v1::JointKind::Revolute | v1::JointKind::Prismatic);
        self.joints.get(self.description.joints.iter().filter(has_row).position(|joint| joint.name == name)?)
    }
}
