//! Makes a request that is sent again act only once.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use prost::Message;
use tickd_proto::{Fault, FaultKind};
use tokio::sync::watch;

use crate::limits::{
    LARGE_REPLY_BYTES, MAX_ID_BYTES, MAX_REMEMBERED_REPLY_BYTES, MAX_REMEMBERED_REQUESTS, RETRY_GRACE,
};

type Outcome = Option<Result<Arc<dyn Any + Send + Sync>, Fault>>;

#[derive(Clone, Default)]
pub struct Requests(Arc<Mutex<Table>>);

#[derive(Default)]
struct Table {
    /// By id. `None` once its reply has been let go.
    outcomes: HashMap<Arc<str>, Option<watch::Sender<Outcome>>>,
    /// Oldest first.
    ids: VecDeque<Arc<str>>,
    /// Small replies and large ones, apart, so that one large reply cannot push out everybody's.
    kept: [Kept; 2],
}

#[derive(Default)]
struct Kept {
    /// Ids and the sizes of their replies, oldest first.
    replies: VecDeque<(Arc<str>, usize)>,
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
        let refuse = |kind, problem: &str| Fault::new(kind, problem).within("request_id").with_text(id);
        let (id, (sender, receiver)) = (Arc::<str>::from(id), watch::channel(None));
        let earlier = if id.is_empty() { None } else { self.with(|table| table.enter(&id, &sender)) };
        let mut receiver = match earlier {
            Some(Some(receiver)) => receiver,
            Some(None) => {
                return Err(refuse(FaultKind::AlreadyExists, "was carried out too long ago for its reply to be kept"));
            }
            None => {
                tokio::spawn(self.clone().run(id, abandoned, work, sender));
                receiver
            }
        };
        let outcome = receiver.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        let reply = outcome.unwrap_or_else(|| Err(Fault::new(FaultKind::Internal, "the request was lost")))?;
        reply
            .downcast_ref()
            .cloned()
            .ok_or_else(|| refuse(FaultKind::InvalidArgument, "was the id of another kind of request"))
    }

    async fn run<T: Message + 'static>(
        self,
        id: Arc<str>,
        abandoned: Abandoned,
        work: impl Future<Output = Result<T, Fault>>,
        sender: watch::Sender<Outcome>,
    ) {
        let given_up = async {
            loop {
                sender.closed().await;
                tokio::time::sleep(RETRY_GRACE).await;
                if sender.is_closed() {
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
        let bytes = size_of::<T>() + outcome.as_ref().map_or(0, T::encoded_len);
        let was_refused =
            outcome.as_ref().is_err_and(|it| !matches!(it.kind(), FaultKind::Aborted | FaultKind::Internal));
        match id {
            _ if id.is_empty() => {}
            // It changed nothing, so it may be tried again.
            _ if was_refused => drop(self.with(|table| table.outcomes.remove(&id))),
            id => self.with(|table| table.keep_reply(id, bytes)),
        }
        sender.send_replace(Some(outcome.map(|reply| Arc::new(reply) as _)));
    }

    fn with<T>(&self, work: impl FnOnce(&mut Table) -> T) -> T {
        work(&mut self.0.lock())
    }
}

impl Table {
    /// What is known of an earlier request with this id. If there was none, this one is entered.
    fn enter(&mut self, id: &Arc<str>, sender: &watch::Sender<Outcome>) -> Option<Option<watch::Receiver<Outcome>>> {
        if let Some(earlier) = self.outcomes.get(id) {
            return Some(earlier.as_ref().map(watch::Sender::subscribe));
        }
        if self.ids.len() >= MAX_REMEMBERED_REQUESTS {
            self.ids.pop_front().and_then(|oldest| self.outcomes.remove(&oldest));
        }
        self.ids.push_back(id.clone());
        self.outcomes.insert(id.clone(), Some(sender.clone()));
        None
    }

    fn keep_reply(&mut self, id: Arc<str>, bytes: usize) {
        let kept = &mut self.kept[usize::from(bytes > LARGE_REPLY_BYTES)];
        while kept.bytes + bytes > MAX_REMEMBERED_REPLY_BYTES
            && let Some((oldest, bytes)) = kept.replies.pop_front()
        {
            kept.bytes -= bytes;
            self.outcomes.entry(oldest).and_modify(|outcome| *outcome = None);
        }
        kept.bytes += bytes;
        kept.replies.push_back((id, bytes));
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
}
