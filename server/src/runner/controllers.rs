//! Who has a say in when a world ticks, and what happens to one that is late.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tickd_proto::limits::CONTROLLERS;
use tickd_proto::v1::{Controller, Driver, WorldStatus};
use tickd_proto::{Fault, FaultKind, brief};

use super::Runner;
use super::lockstep::Binding;
use crate::limits::CONTROLLER_TIMEOUT_S;
use crate::names;

const DEFAULT_TIMEOUT_S: f64 = 5.0;

pub struct Terms {
    pub name: String,
    timeout: Duration,
    go_limp: bool,
}

struct Seat {
    binding: Arc<Binding>,
    is_connected: bool,
    /// Since when its timeout has been running.
    late_since: Option<Duration>,
    /// How long it ran before that. Only a tick takes it back to 0, so no other call can put off a timeout.
    lateness: Duration,
}

#[derive(Default)]
pub struct Controllers {
    seats: BTreeMap<String, Seat>,
    /// Those that must join before the world starts.
    absent: BTreeSet<String>,
    /// By name: the id of the binding that was dropped, and why.
    dropped: BTreeMap<String, (String, String)>,
}

impl Terms {
    pub fn new(controller: &Controller) -> Result<Self, Fault> {
        let seconds = controller.timeout.unwrap_or(DEFAULT_TIMEOUT_S);
        if !CONTROLLER_TIMEOUT_S.contains(&seconds) {
            let (least, most) = CONTROLLER_TIMEOUT_S.into_inner();
            return Err(Fault::invalid("timeout", format!("must be from {} to {}", brief(least), brief(most)))
                .with_number(seconds));
        }
        let name = names::checked("name", &controller.name)?;
        Ok(Self { name, timeout: Duration::from_secs_f64(seconds), go_limp: controller.go_limp })
    }
}

impl Controllers {
    /// Checks the names that a scene is loaded with.
    pub fn check_required(names: &[String], driver: Driver) -> Result<(), Fault> {
        names.iter().try_for_each(|name| names::checked("controllers", name).map(drop))?;
        match names.len() {
            1.. if driver != Driver::Client => Err(needs_client_driver().within("controllers")),
            count if count > CONTROLLERS.size() => Err(CONTROLLERS.exceeded()),
            _ => Ok(()),
        }
    }

    pub fn require(&mut self, names: Vec<String>) {
        self.absent = names.into_iter().filter(|name| !self.seats.contains_key(name)).collect();
    }

    pub fn note_tick(&mut self) {
        self.seats.values_mut().for_each(|seat| (seat.late_since, seat.lateness) = (None, Duration::ZERO));
    }

    pub fn has_joined(&self) -> bool {
        !self.seats.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.seats.is_empty() && self.absent.is_empty()
    }

    /// Everyone that a tick needs. When none is absent, they are in order of name.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.seats.keys().chain(&self.absent).map(String::as_str)
    }

    /// The fault of something that would make time pass without them.
    pub fn check_none(&self) -> Result<(), Fault> {
        if self.is_empty() {
            return Ok(());
        }
        let problem = format!("the world is stepped by its controllers: {}", self.all().collect::<Vec<_>>().join(", "));
        Err(Fault::new(FaultKind::FailedPrecondition, problem).with_remedy("join as one of them, or evict them"))
    }

    pub fn check_all_joined(&self) -> Result<(), Fault> {
        let waiting = |name| {
            Fault::new(FaultKind::FailedPrecondition, format!("the world is waiting for controller {name:?} to join"))
        };
        self.absent.first().map_or(Ok(()), |name| Err(waiting(name)))
    }

    pub fn check_seated(&self, binding: &Binding) -> Result<(), Fault> {
        let Some(Terms { name, .. }) = &binding.controller else { return Ok(()) };
        match self.seats.get(name) {
            Some(seat) if seat.binding.id == binding.id => Ok(()),
            _ => Err(was_dropped(name, self.dropped.get(name).map_or("another has taken its name", |(_, why)| why))),
        }
    }

    pub fn report(&self, ready: &[&str], status: &mut WorldStatus) {
        let is_awaited = |(name, seat): &(&String, &Seat)| {
            !ready.contains(&name.as_str()) && (!seat.is_connected || !ready.is_empty())
        };
        status.controllers = self.seats.keys().cloned().collect();
        status.waiting_for =
            self.absent.iter().chain(self.seats.iter().filter(is_awaited).map(|it| it.0)).cloned().collect();
        status.dropped_controllers = self.dropped.iter().map(|(name, (_, why))| (name.clone(), why.clone())).collect();
    }
}

impl Runner {
    pub(super) fn seat(&mut self, binding: &Arc<Binding>) -> Result<(), Fault> {
        let Some(Terms { name, .. }) = &binding.controller else { return Ok(()) };
        let controllers = &self.lockstep.controllers;
        if self.policy.driver != Driver::Client {
            return Err(needs_client_driver().within("controller"));
        }
        match controllers.seats.get(name) {
            // It has only reconnected, and its next step will tell it.
            None if controllers.dropped.get(name).is_some_and(|(id, _)| *id == binding.id) => return Ok(()),
            None if controllers.seats.len() >= CONTROLLERS.size() => return Err(CONTROLLERS.exceeded()),
            Some(seat) if seat.binding.id != binding.id && seat.is_connected => {
                let fault = Fault::new(FaultKind::AlreadyExists, "another controller has this name");
                return Err(fault.within("controller.name").with_text(name).with_remedy("evict that one"));
            }
            Some(seat) if seat.binding.id != binding.id => {
                self.lockstep.abort_turn_of(name, &was_dropped(name, "another has taken its name"));
            }
            _ => tracing::debug!(world = self.name, controller = name, "joined"),
        }
        let controllers = &mut self.lockstep.controllers;
        controllers.absent.remove(name);
        controllers.dropped.remove(name);
        let earlier = controllers.seats.get(name).filter(|seat| seat.binding.id == binding.id);
        let (late_since, lateness) = earlier.map_or((None, Duration::ZERO), |seat| (seat.late_since, seat.lateness));
        controllers
            .seats
            .insert(name.clone(), Seat { binding: binding.clone(), is_connected: true, late_since, lateness });
        self.publish();
        Ok(())
    }

    /// A binding's stream has ended. If it broke, a controller keeps its seat for a retry.
    pub fn close_binding(&mut self, now: Duration, binding: &Arc<Binding>, has_left: bool) {
        let Some(Terms { name, .. }) = &binding.controller else { return };
        let seat = self.lockstep.controllers.seats.get_mut(name);
        let Some(seat) = seat.filter(|seat| Arc::ptr_eq(&seat.binding, binding)) else { return };
        seat.is_connected = false;
        if has_left {
            self.unseat(now, name, None);
        }
        self.publish();
    }

    pub fn evict(&mut self, now: Duration, name: &str) -> Result<WorldStatus, Fault> {
        let controllers = &mut self.lockstep.controllers;
        if !controllers.absent.remove(name) && !controllers.seats.contains_key(name) {
            return Err(names::not_found("controller", name, controllers.all()));
        }
        self.unseat(now, name, Some("it was evicted".to_owned()));
        self.publish();
        Ok(self.status())
    }

    /// Gives the time at which the next one will be late, if any is being waited for.
    pub(super) fn drop_late_controllers(&mut self, now: Duration) -> Option<Duration> {
        let ready: Vec<_> = self.lockstep.ready().into_iter().map(str::to_owned).collect();
        let Controllers { seats, absent, .. } = &mut self.lockstep.controllers;
        let is_wanted = absent.is_empty() && !ready.is_empty();
        let (mut late, mut next) = (Vec::new(), None::<Duration>);
        for (name, seat) in seats {
            seat.lateness += seat.late_since.map_or(Duration::ZERO, |since| now - since);
            let is_late = !self.policy.paused && (!seat.is_connected || is_wanted && !ready.contains(name));
            seat.late_since = is_late.then_some(now);
            let Some(terms) = seat.binding.controller.as_ref().filter(|_| is_late) else { continue };
            if seat.lateness < terms.timeout {
                next = next.into_iter().chain([now + (terms.timeout - seat.lateness)]).min();
            } else {
                let what = if seat.is_connected { "kept the world waiting" } else { "was cut off" };
                late.push((name.clone(), format!("it {what} for {} s", brief(terms.timeout.as_secs_f64()))));
            }
        }
        for (name, why) in late {
            self.unseat(now, &name, Some(why));
            self.publish();
        }
        next
    }

    /// With no reason it left of its own accord.
    fn unseat(&mut self, now: Duration, name: &str, why: Option<String>) {
        let Some(Seat { binding, .. }) = self.lockstep.controllers.seats.remove(name) else { return };
        self.lockstep.abort_turn_of(name, &was_dropped(name, why.as_deref().unwrap_or("it left")));
        if let Some(why) = why {
            tracing::warn!(world = self.name, controller = name, "dropped: {why}");
            let dropped = &mut self.lockstep.controllers.dropped;
            if dropped.len() >= CONTROLLERS.size() {
                dropped.pop_first();
            }
            dropped.insert(name.to_owned(), (binding.id.clone(), why));
        }
        if binding.controller.as_ref().is_some_and(|terms| terms.go_limp) {
            // As commands, so that the journal has them, and one by one, since some of its joints may be gone.
            binding.act.releases().into_iter().for_each(|release| drop(self.apply(now, vec![release])));
        }
    }
}

fn was_dropped(name: &str, why: &str) -> Fault {
    Fault::new(FaultKind::Aborted, format!("controller {name:?} was dropped: {why}"))
        .with_remedy("bind again to rejoin")
}

fn needs_client_driver() -> Fault {
    Fault::new(FaultKind::FailedPrecondition, "needs a client-driven world").with_remedy("set its driver to client")
}
