//! Asks for frames no sooner than the cap allows, from any thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui;
use parking_lot::{Mutex, MutexGuard};

use crate::frame_limiter::FrameLimiter;

#[derive(Clone)]
pub struct Pacing {
    egui: egui::Context,
    limiter: Arc<Mutex<FrameLimiter>>,
}

impl Pacing {
    pub fn new(egui: egui::Context) -> Self {
        Self { egui, limiter: Arc::new(Mutex::new(FrameLimiter::new(Instant::now()))) }
    }

    pub fn request_frame(&self) {
        let wait = self.limiter().wait(Instant::now());
        // egui answers a wait of zero with two frames.
        self.egui.request_repaint_after(wait.max(Duration::from_nanos(1)));
    }

    pub fn waker(&self) -> impl Fn() + use<> {
        let pacing = self.clone();
        move || pacing.request_frame()
    }

    pub fn limiter(&self) -> MutexGuard<'_, FrameLimiter> {
        self.limiter.lock()
    }
}
