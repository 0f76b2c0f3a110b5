//! Makes a request that is sent again act only once.

use std::any::Any;
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use prost::Message;
use tickd_proto::{Fault, FaultKind};
use tokio::sync::watch;
use xxhash_rust::xxh3::xxh3_128;

use crate::limits::{
    LARGE_REPLY_BYTES, MAX_ID_BYTES, MAX_REMEMBERED_REPLY_BYTES, MAX_REMEMBERED_REQUESTS, RETRY_GRACE,
};

/// What a kept reply takes beside its own bytes: its place in the table, and its allocations.
const ENTRY_BYTES: usize = 128;

/// The digest of an id, which is smaller than the id and needs no allocation.
type Key = u128;
type Outcome = Result<Arc<dyn Any + Send + Sync>, Fault>;
type Announcer = watch::Sender<Option<Outcome>>;

#[derive(Clone, Default)]
pub struct Requests(Arc<Mutex<Table>>);

#[derive(Default)]
struct Table {
    /// Weak, so that nobody is left waiting for work that has panicked.
    running: HashMap<Key, Weak<Announcer>>,
    /// Those that may have changed something, and the same again with the oldest first.
    done: HashSet<Key>,
    order: VecDeque<Key>,
    /// Of the newest of those.
    outcomes: HashMap<Key, Outcome>,
    /// Small replies and large ones, apart, so that one large reply cannot push out everybody's.
    kept: [Kept; 2],
}

#[derive(Default)]
struct Kept {
    /// With the size of each, oldest first.
    replies: VecDeque<(Key, usize)>,
    bytes: usize,
}

/// What becomes of work when its client has gone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Abandoned {
    Finish,
    /// After long enough for a retry to come.
    Cancel,
}

pub fn check_id(field: &str, id: &str) -> Result<(), Fault> {
    let long = || Fault::invalid(field, format!("must be at most {MAX_ID_BYTES} bytes long")).with_text(id);
    if id.len() <= MAX_ID_BYTES { Ok(()) } else { Err(long()) }
}

impl Requests {
    /// Does `work`, unless a request with this id has: then it gives that one's outcome. An empty id matches none.
    pub async fn once<T: Message + Clone + 'static>(
        &self,
        id: &str,
        abandoned: Abandoned,
        work: impl Future<Output = Result<T, Fault>> + Send + 'static,
    ) -> Result<T, Fault> {
        check_id("request_id", id)?;
        let key = (!id.is_empty()).then(|| xxh3_128(id.as_bytes()));
        let (announcer, own) = watch::channel(None);
        let announcer = Arc::new(announcer);
        let mut receiver = match key.and_then(|key| self.0.lock().enter(key, id, &announcer)) {
            Some(earlier) => earlier,
            None => {
                tokio::spawn(self.clone().run(key, abandoned, work, announcer));
                own
            }
        };
        let outcome = receiver.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        let reply = outcome.unwrap_or_else(|| Err(lost()))?;
        let other_kind = || Fault::invalid("request_id", "was the id of another kind of request").with_text(id);
        reply.downcast_ref().cloned().ok_or_else(other_kind)
    }

    async fn run<T: Message + 'static>(
        self,
        key: Option<Key>,
        abandoned: Abandoned,
        work: impl Future<Output = Result<T, Fault>>,
        announcer: Arc<Announcer>,
    ) {
        let given_up = async {
            loop {
                announcer.closed().await;
                tokio::time::sleep(RETRY_GRACE).await;
                if announcer.is_closed() {
                    break;
                }
            }
        };
        let outcome = tokio::select! {
            biased;
            outcome = work => outcome,
            () = given_up, if abandoned == Abandoned::Cancel => {
                Err(Fault::new(FaultKind::Aborted, "the step was cancelled part way, since its client had gone"))
            }
        };
        let bytes = ENTRY_BYTES + size_of::<T>() + outcome.as_ref().map_or(0, T::encoded_len);
        let outcome = outcome.map(|reply| Arc::new(reply) as _);
        if let Some(key) = key {
            self.0.lock().finish(key, &outcome, bytes);
        }
        announcer.send_replace(Some(outcome));
    }
}

fn lost() -> Fault {
    Fault::new(FaultKind::Internal, "the request was lost")
}

impl Table {
    /// Where to hear how an earlier request with this id ends. If there was none, this one is entered.
    fn enter(&mut self, key: Key, id: &str, own: &Arc<Announcer>) -> Option<watch::Receiver<Option<Outcome>>> {
        let outcome = match (self.running.get(&key).map(Weak::upgrade), self.outcomes.get(&key)) {
            (Some(Some(earlier)), _) => return Some(earlier.subscribe()),
            (Some(None), _) => Err(lost()),
            (None, Some(outcome)) => outcome.clone(),
            (None, None) if self.done.contains(&key) => {
                let problem = "was carried out too long ago for its reply to be kept";
                Err(Fault::new(FaultKind::AlreadyExists, problem).within("request_id").with_text(id))
            }
            (None, None) => {
                self.running.insert(key, Arc::downgrade(own));
                return None;
            }
        };
        Some(watch::channel(Some(outcome)).1)
    }

    fn finish(&mut self, key: Key, outcome: &Outcome, bytes: usize) {
        self.running.remove(&key);
        // One that was refused has changed nothing, so it may be tried again.
        if outcome.as_ref().is_err_and(|it| !matches!(it.kind(), FaultKind::Aborted | FaultKind::Internal)) {
            return;
        }
        if self.order.len() >= MAX_REMEMBERED_REQUESTS
            && let Some(oldest) = self.order.pop_front()
        {
            self.done.remove(&oldest);
        }
        self.order.push_back(key);
        self.done.insert(key);

        let kept = &mut self.kept[usize::from(bytes > LARGE_REPLY_BYTES)];
        while kept.bytes + bytes > MAX_REMEMBERED_REPLY_BYTES
            && let Some((oldest, bytes)) = kept.replies.pop_front()
        {
            kept.bytes -= bytes;
            self.outcomes.remove(&oldest);
        }
        kept.bytes += bytes;
        kept.replies.push_back((key, bytes));
        self.outcomes.insert(key, outcome.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_request_whose_reply_was_let_go_still_does_not_act_again() {
        let requests = Requests::default();
        let send = async |id: &str, reply: Vec<u8>| requests.once(id, Abandoned::Finish, async { Ok(reply) }).await;
        let large = |byte: u8| vec![byte; MAX_REMEMBERED_REPLY_BYTES];
        assert_eq!((send("a", vec![1]).await, send("a", vec![2]).await), (Ok(vec![1]), Ok(vec![1])));
        send("b", large(1)).await.unwrap();
        send("c", large(2)).await.unwrap();
        assert_eq!(send("b", vec![3]).await.unwrap_err().kind(), FaultKind::AlreadyExists);
        assert_eq!(send("a", vec![3]).await, Ok(vec![1]));
    }

    #[tokio::test]
    async fn a_request_that_was_refused_may_be_tried_again() {
        let requests = Requests::default();
        let send = async |outcome: Result<u32, Fault>| requests.once("a", Abandoned::Finish, async { outcome }).await;
        send(Err(Fault::new(FaultKind::FailedPrecondition, "not now"))).await.unwrap_err();
        assert_eq!(send(Ok(7)).await, Ok(7));
    }

    #[tokio::test]
    async fn work_that_panics_fails_its_request_and_every_retry() {
        let requests = Requests::default();
        let panicked = requests.once::<u32>("a", Abandoned::Finish, async { panic!("a bug") }).await;
        let retried = requests.once::<u32>("a", Abandoned::Finish, async { Ok(7) }).await;
        assert_eq!([panicked, retried], [Err(lost()), Err(lost())]);
    }

    #[test]
    fn refusals_take_no_room_and_empty_replies_do() {
        let (mut table, refusal) = (Table::default(), Err(Fault::invalid("mass", "must be positive")));
        let many = 1..=2 * MAX_REMEMBERED_REQUESTS as Key;
        table.finish(0, &Ok(Arc::new(())), ENTRY_BYTES);
        many.clone().for_each(|key| table.finish(key, &refusal, ENTRY_BYTES));
        assert_eq!(table.done, HashSet::from([0]));

        many.for_each(|key| table.finish(key, &Ok(Arc::new(())), ENTRY_BYTES));
        let most_replies = MAX_REMEMBERED_REPLY_BYTES / ENTRY_BYTES;
        assert_eq!((table.done.len(), table.outcomes.len()), (MAX_REMEMBERED_REQUESTS, most_replies));
    }
}
