//! Leases, which tie what a client makes to that client's life.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tickd_proto::Fault;
use tickd_proto::limits::{LEASE_SECONDS, LEASES};
use tokio::sync::watch;
use tokio::time::timeout;

/// Marks what was made under a lease. A later lease of the same id has another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeaseNumber(u64);

pub struct Leases {
    table: Mutex<Table>,
    /// Deletes all that has this mark.
    reclaim: Box<dyn Fn(LeaseNumber) + Send + Sync>,
}

#[derive(Default)]
struct Table {
    by_id: HashMap<String, Arc<Lease>>,
    begun: u64,
}

struct Lease {
    number: LeaseNumber,
    holders: watch::Sender<usize>,
    ends: watch::Sender<()>,
}

/// The lease does not run out while this is kept. `None` is the hold of a request that names no lease.
pub struct Hold(Option<(Arc<Lease>, watch::Receiver<()>)>);

pub fn grace() -> Duration {
    Duration::from_secs(LEASE_SECONDS.get())
}

impl Leases {
    pub fn new(reclaim: impl Fn(LeaseNumber) + Send + Sync + 'static) -> Self {
        Self { table: Mutex::default(), reclaim: Box::new(reclaim) }
    }

    /// Begins the lease if there is none of this id. An empty id is no lease.
    pub fn hold(self: &Arc<Self>, id: &str) -> Result<Hold, Fault> {
        if id.is_empty() {
            return Ok(Hold(None));
        }
        let mut table = self.table.lock();
        let lease = match table.by_id.get(id) {
            Some(lease) => lease.clone(),
            None if table.by_id.len() as u64 >= LEASES.get() => return Err(LEASES.exceeded()),
            None => {
                table.begun += 1;
                let (holders, ends) = Default::default();
                let lease = Arc::new(Lease { number: LeaseNumber(table.begun), holders, ends });
                table.by_id.insert(id.to_owned(), lease.clone());
                tokio::spawn(self.clone().run_out(id.to_owned(), lease.clone()));
                lease
            }
        };
        lease.holders.send_modify(|holders| *holders += 1);
        Ok(Hold(Some((lease.clone(), lease.ends.subscribe()))))
    }

    /// The lease stays until it runs out, for the sake of whatever is still being made under it.
    pub fn end(&self, id: &str) {
        let Some(lease) = self.table.lock().by_id.get(id).cloned() else { return };
        lease.ends.send_replace(());
        (self.reclaim)(lease.number);
    }

    pub fn count(&self) -> usize {
        self.table.lock().by_id.len()
    }

    async fn run_out(self: Arc<Self>, id: String, lease: Arc<Lease>) {
        let mut holders = lease.holders.subscribe();
        loop {
            drop(holders.wait_for(|&holders| holders == 0).await);
            if timeout(grace(), holders.changed()).await.is_err() {
                let mut table = self.table.lock();
                // A hold is taken under this lock.
                if *holders.borrow() == 0 {
                    table.by_id.remove(&id);
                    break;
                }
            }
        }
        tokio::task::spawn_blocking(move || (self.reclaim)(lease.number));
    }
}

impl Hold {
    pub fn number(&self) -> Option<LeaseNumber> {
        self.0.as_ref().map(|(lease, _)| lease.number)
    }

    /// Returns when the client ends the lease.
    pub async fn ended(&mut self) {
        if let Some((_, ends)) = &mut self.0 {
            // It fails only when the sender has gone, and this holds it.
            let _ = ends.changed().await;
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if let Some((lease, _)) = &self.0 {
            lease.holders.send_modify(|holders| *holders -= 1);
        }
    }
}
