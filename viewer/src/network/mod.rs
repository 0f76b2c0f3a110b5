//! The link to the server, on a thread of its own. The window never waits for it.

mod playback;
mod requests;
mod session;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{io, mem, thread};

use tickd_client::{Client, Error, View, WatchOptions, Watcher, World};
use tokio::sync::oneshot;

pub use self::requests::Request;
use self::requests::RequestQueue;
use crate::assets::Assets;
use crate::limits::{MAX_NOTICES, MAX_WAITING_VIEWS};

/// Which world to show.
#[derive(Clone, Debug)]
pub struct Source {
    pub address: String,
    pub world: String,
}

impl Source {
    /// Only the worlds of a batch have a slash in their names.
    pub fn is_in_batch(&self) -> bool {
        self.world.contains('/')
    }

    pub async fn watch(&self) -> Result<(World, Watcher), Error> {
        let world = Client::connect(&self.address).await?.world(&self.world);
        let watcher = world.watch(WatchOptions::default()).await?;
        Ok((world, watcher))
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
    Warning(String),
    Refusal(String),
}

/// What has happened since the window last asked.
#[derive(Debug, Default)]
pub struct News {
    pub connection: Connection,
    /// Whether `views` are of a new stream. A restarted server counts epochs from 0 again, so they cannot tell.
    pub new_stream: bool,
    /// Oldest first.
    pub views: VecDeque<Arc<View>>,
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
    /// `wake` is called, from the link's thread, whenever there is news.
    pub fn start(source: Source, wake: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let shared =
            Arc::new(Shared { news: Mutex::default(), requests: RequestQueue::default(), wake: Box::new(wake) });
        let (stop, stopped) = oneshot::channel();
        let link = Self { shared: shared.clone(), _stop: stop };
        thread::Builder::new().name("network".into()).spawn(move || {
            runtime.block_on(async {
                tokio::select! {
                    () = session::keep_connected(&source, &shared) => {}
                    _ = stopped => {}
                }
            });
        })?;
        Ok(link)
    }

    pub fn take_news(&self) -> News {
        let mut news = lock(&self.shared.news);
        let connection = news.connection.clone();
        mem::replace(&mut news, News { connection, ..News::default() })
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
    wake: Box<dyn Fn() + Send + Sync>,
}

impl Shared {
    fn update<T>(&self, change: impl FnOnce(&mut News) -> T) {
        change(&mut lock(&self.news));
        (self.wake)();
    }

    fn show(&self, view: Arc<View>) {
        self.update(|news| push_bounded(&mut news.views, view, MAX_WAITING_VIEWS));
    }

    fn notify(&self, notice: Notice) {
        self.update(|news| push_bounded(&mut news.notices, notice, MAX_NOTICES));
    }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, bound: usize) {
    if queue.len() == bound {
        queue.pop_front();
    }
    queue.push_back(item);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
