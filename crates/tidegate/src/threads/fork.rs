//! Letting the host's process fork.
//!
//! The child of a fork has only the thread that forked, so a lock that another thread held stays held
//! for ever. SQLite also keeps one record of each open file for the whole process, which in the child
//! would claim file locks that it doesn't have. So a fork waits until nobody is in such code, and finds
//! every database closed.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak};

use super::lock;

static GATE: RwLock<()> = RwLock::new(());
static OPEN: Mutex<Vec<Weak<dyn Close>>> = Mutex::new(Vec::new());

thread_local! {
    static FORKING: RefCell<Option<RwLockWriteGuard<'static, ()>>> = const { RefCell::new(None) };
}

trait Close: Send + Sync {
    fn close(&self);
}

impl<T: Send> Close for Mutex<Option<T>> {
    fn close(&self) {
        *lock(self) = None;
    }
}

/// Keeps [`before_fork`] waiting while the guard lives. A thread must not take a second one.
pub(crate) fn delay_fork() -> RwLockReadGuard<'static, ()> {
    GATE.read().unwrap_or_else(PoisonError::into_inner)
}

/// Has `slot` emptied before each fork. The caller is [delaying](delay_fork) forks.
#[cfg_attr(not(feature = "sqlite"), expect(dead_code, reason = "only SQLite needs it"))]
pub(crate) fn close_before_fork<T: Send + 'static>(slot: &Arc<Mutex<Option<T>>>) {
    let mut open = lock(&OPEN);
    open.retain(|slot| slot.strong_count() > 0);
    open.push(Arc::<Mutex<Option<T>>>::downgrade(slot));
}

/// To be called just before the process forks, by the thread that will fork.
pub fn before_fork() {
    let gate = GATE.write().unwrap_or_else(PoisonError::into_inner);
    lock(&OPEN).iter().filter_map(Weak::upgrade).for_each(|slot| slot.close());
    FORKING.set(Some(gate));
}

/// To be called just after, in both the parent and the child.
pub fn after_fork() {
    FORKING.set(None);
}
