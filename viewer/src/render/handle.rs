use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{ops::Deref, sync::Arc};

/// A shared mesh or image. Only its clones equal it, so it is a cheap key however large the content is.
#[derive(Debug)]
pub struct Handle<T>(Arc<Shared<T>>);

#[derive(Debug)]
struct Shared<T> {
    /// Never used again, as an address would be, so a handle's hash can be kept longer than the handle.
    serial: u64,
    content: T,
}

impl<T> Handle<T> {
    pub fn new(content: T) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new(Shared { serial: MADE.fetch_add(1, Ordering::Relaxed), content }))
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.content
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.serial.hash(state);
    }
}
