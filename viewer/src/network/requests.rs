//! The one queue that every control request goes through, in order.

use std::{collections::VecDeque, fmt, path::PathBuf};

use parking_lot::Mutex;
use tickd_client::v1::Command;
use tokio::sync::Notify;

use crate::access::Power;
use crate::limits::MAX_QUEUED_REQUESTS;

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Play,
    Pause,
    Step,
    Reset,
    /// Plays or pauses, by the world's status when it is sent.
    Toggle,
    /// Pauses a world that is playing when it is sent, and steps one that is not.
    PauseOrStep,
    SetRealTimeFactor(f64),
    /// `control` names the slider or the drag that they come from.
    Apply {
        control: String,
        commands: Vec<Command>,
    },
    /// It arrives paused.
    Rewind(u64),
    /// At a tick in the history, or with `None` in the present.
    Fork(Option<u64>),
    KeepHistory,
    StartRecording,
    StopRecording,
    /// A scene, a robot or a checkpoint, in place of the world.
    Load(PathBuf),
}

impl Request {
    pub fn apply(control: String, commands: impl IntoIterator<Item = Command>) -> Self {
        Self::Apply { control, commands: commands.into_iter().collect() }
    }

    pub fn power(&self) -> Power {
        match self {
            Self::Play | Self::Pause | Self::Step | Self::Toggle | Self::PauseOrStep => Power::Playback,
            Self::SetRealTimeFactor(_) => Power::Playback,
            Self::Rewind(_) | Self::Fork(_) => Power::Travel,
            Self::Apply { .. } => Power::Command,
            Self::Reset | Self::KeepHistory | Self::StartRecording | Self::StopRecording => Power::Manage,
            Self::Load(_) => Power::Load,
        }
    }

    /// Of a slider's or a body's drag only the newest value matters.
    fn outdates(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::SetRealTimeFactor(_), Self::SetRealTimeFactor(_)) => true,
            (Self::Apply { control, .. }, Self::Apply { control: other, .. }) => control == other,
            _ => false,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct QueueFull;

impl fmt::Display for QueueFull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a request was dropped: {MAX_QUEUED_REQUESTS} are already waiting for the server")
    }
}

#[derive(Debug, Default)]
pub struct RequestQueue {
    /// `None` while there is no connection.
    waiting: Mutex<Option<VecDeque<Request>>>,
    pushed: Notify,
}

impl RequestQueue {
    pub fn open(&self) {
        *self.waiting.lock() = Some(VecDeque::new());
    }

    /// Drops what is waiting, and whatever is pushed until it is opened.
    pub fn close(&self) {
        *self.waiting.lock() = None;
    }

    pub fn push(&self, request: Request) -> Result<(), QueueFull> {
        let mut guard = self.waiting.lock();
        let Some(waiting) = guard.as_mut() else { return Ok(()) };
        waiting.pop_back_if(|earlier| request.outdates(earlier));
        if waiting.len() == MAX_QUEUED_REQUESTS {
            return Err(QueueFull);
        }
        waiting.push_back(request);
        self.pushed.notify_one();
        Ok(())
    }

    pub async fn next(&self) -> Request {
        loop {
            match self.pop() {
                Some(request) => return request,
                None => self.pushed.notified().await,
            }
        }
    }

    fn pop(&self) -> Option<Request> {
        self.waiting.lock().as_mut()?.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::Request::*;
    use super::*;

    fn opened() -> RequestQueue {
        let queue = RequestQueue::default();
        queue.open();
        queue
    }

    fn drain(queue: &RequestQueue) -> Vec<Request> {
        std::iter::from_fn(|| queue.pop()).collect()
    }

    #[test]
    fn requests_keep_their_order_and_only_neighbouring_speeds_merge() {
        let queue = opened();
        for request in [Step, Step, SetRealTimeFactor(2.0), SetRealTimeFactor(3.0), Toggle, SetRealTimeFactor(4.0)] {
            queue.push(request).unwrap();
        }
        assert_eq!(drain(&queue), [Step, Step, SetRealTimeFactor(3.0), Toggle, SetRealTimeFactor(4.0)]);
    }

    #[test]
    fn only_the_same_controls_commands_merge() {
        let queue = opened();
        let of = |control: &str, count| Request::apply(control.into(), vec![Command::default(); count]);
        [of("a", 1), of("a", 2), of("b", 3)].into_iter().for_each(|request| queue.push(request).unwrap());
        assert_eq!(drain(&queue), [of("a", 2), of("b", 3)]);
    }

    #[test]
    fn nothing_from_before_a_connection_is_sent_on_it() {
        let queue = opened();
        queue.push(Reset).unwrap();
        queue.close();
        queue.push(Toggle).unwrap();
        queue.open();
        queue.push(Step).unwrap();
        assert_eq!(drain(&queue), [Step]);
    }

    #[test]
    fn a_full_queue_refuses_and_keeps_what_it_has() {
        let queue = opened();
        (0..MAX_QUEUED_REQUESTS).for_each(|_| queue.push(Step).unwrap());
        assert_eq!(queue.push(Reset), Err(QueueFull));
        assert_eq!(drain(&queue), vec![Step; MAX_QUEUED_REQUESTS]);
    }
}
