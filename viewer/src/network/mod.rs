//! The link to the server, on a thread of its own. The window never waits for it.

mod readings;
mod requests;
mod sending;
mod session;
mod shown;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::{io, mem, thread};

use parking_lot::Mutex;
use tickd_client::v1::WatchWorldsResponse;
use tickd_client::{Client, ConnectOptions, Error, FaultKind, View};
use tokio::sync::{oneshot, watch};

pub use self::requests::Request;
use self::requests::RequestQueue;
use crate::assets::Assets;
use crate::limits::{MAX_NOTICES, MAX_WAITING_VIEWS};
use crate::overlay::{Overlay, Probes};
use crate::signal::{Sample, Signal, Values};

/// Which world to show.
#[derive(Clone, Debug)]
pub struct Source {
    pub address: String,
    pub world: String,
    pub options: ConnectOptions,
    /// Whether to ask for rounded poses.
    pub compact: bool,
}

impl Source {
    pub async fn connect(&self) -> Result<Client, Error> {
        Client::connect_with(&self.address, &self.options).await
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Connection {
    /// The first attempt has not ended.
    #[default]
    Trying,
    Live,
    /// No server answers, for this reason.
    NoServer(String),
    /// The server has no such world, in its own words.
    NoWorld(String),
    /// The address or token can never work, so the link has given up.
    BadSetting(String),
}

/// Something that the user should read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Info(String),
    Warning(String),
    /// Only this does not go away by itself.
    Refusal(String),
}

/// What the window needs to be read for it, beside the world's frames.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wants {
    /// The tick that the timeline is on. `None` is the present.
    pub past: Option<u64>,
    pub inspected: BTreeSet<Signal>,
    pub plotted: BTreeSet<Signal>,
    pub overlays: BTreeSet<Overlay>,
}

/// What has happened since the window last asked.
#[derive(Debug, Default)]
pub struct News {
    pub connection: Connection,
    /// The server's words, once it has refused this client for want of permission. It lasts as the connection does.
    pub denial: Option<String>,
    pub worlds: Option<WatchWorldsResponse>,
    /// The name of a copy that this viewer asked for.
    pub fork: Option<String>,
    /// Whether `views` are of a new stream. A restarted server counts epochs from 0 again, so they cannot tell.
    pub new_stream: bool,
    /// Oldest first.
    pub views: VecDeque<Arc<View>>,
    /// The world at a tick that was wanted.
    pub past: Option<Arc<View>>,
    /// Of the inspected signals.
    pub values: Option<Values>,
    /// Of the plotted signals, oldest first.
    pub samples: VecDeque<Sample>,
    pub probes: Option<Probes>,
    /// All of them, if any has come.
    pub assets: Option<Assets>,
    pub notices: VecDeque<Notice>,
}

/// The window's end of the link. Dropping it ends the thread.
pub struct Link {
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

impl Link {
    /// `wake` is called, from the link's thread, whenever there is news. `assets` are not fetched again.
    pub fn start(source: Source, assets: Assets, wake: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let shared = Arc::new(Shared::new(wake));
        let (stop, stopped) = oneshot::channel();
        let link = Self { shared: shared.clone(), _stop: stop };
        thread::Builder::new().name("network".into()).spawn(move || {
            runtime.block_on(async {
                tokio::select! {
                    () = session::keep_connected(&source, assets, &shared) => {}
                    _ = stopped => {}
                }
            });
        })?;
        Ok(link)
    }

    pub fn take_news(&self) -> News {
        let mut news = self.shared.news.lock();
        let (connection, denial) = (news.connection.clone(), news.denial.clone());
        mem::replace(&mut news, News { connection, denial, ..News::default() })
    }

    pub fn want(&self, wants: Wants) {
        self.shared.wants.send_if_modified(|old| mem::replace(old, wants) != *old);
    }

    /// Queues a request. While there is no connection it is dropped: it was not meant for whichever server comes next.
    pub fn send(&self, request: Request) {
        if let Err(full) = self.shared.requests.push(request) {
            self.shared.notify(Notice::Refusal(full.to_string()));
        }
    }
}

struct Shared {
    news: Mutex<News>,
    requests: RequestQueue,
    wants: watch::Sender<Wants>,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl Shared {
    fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (news, requests, wants) = Default::default();
        Self { news, requests, wants, wake: Box::new(wake) }
    }

    /// Returns once `part` of the wants is no longer `was`.
    async fn wanted_otherwise<T: PartialEq>(&self, was: &T, part: impl Fn(&Wants) -> T) {
        until(&self.wants, |wants| part(wants) != *was).await;
    }

    fn report(&self, error: &Error) {
        if is_refusal(error, FaultKind::PermissionDenied) {
            self.news.lock().denial = Some(format!("The server lets this client only watch: {error}"));
        }
        self.notify(Notice::Refusal(error.to_string()));
    }

    fn update<T>(&self, change: impl FnOnce(&mut News) -> T) {
        change(&mut self.news.lock());
        (self.wake)();
    }

    fn show(&self, view: Arc<View>) {
        self.update(|news| push_bounded(&mut news.views, view, MAX_WAITING_VIEWS));
    }

    fn notify(&self, notice: Notice) {
        self.update(|news| push_bounded(&mut news.notices, notice, MAX_NOTICES));
    }
}

async fn until<T>(sender: &watch::Sender<T>, holds: impl FnMut(&T) -> bool) {
    // It fails only when the sender has gone, and that is borrowed.
    let _ = sender.subscribe().wait_for(holds).await;
}

fn is_refusal(error: &Error, kind: FaultKind) -> bool {
    matches!(error, Error::Refused(fault) if fault.kind() == kind)
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, bound: usize) {
    if queue.len() == bound {
        queue.pop_front();
    }
    queue.push_back(item);
}

#[cfg(test)]
mod tests {
    use tickd_client::Fault;

    use super::*;

    #[test]
    fn only_a_denied_permission_makes_the_viewer_read_only_and_that_lasts() {
        let link = Link { shared: Arc::new(Shared::new(|| ())), _stop: oneshot::channel().0 };
        link.shared.report(&Fault::new(FaultKind::FailedPrecondition, "not now").into());
        assert_eq!(link.take_news().denial, None);
        link.shared.report(&Fault::new(FaultKind::PermissionDenied, "this token may only watch").into());
        assert_eq!(link.take_news().notices, [Notice::Refusal("this token may only watch".into())]);
        assert!(link.take_news().denial.unwrap().ends_with("this token may only watch"));
    }
}
