//! The sessions whose variables this process holds. One that is let go comes back by replay.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tidegate::internal::lock;
use tidegate::{Error, Session};

use crate::server::Edition;

pub(super) struct OpenSessions {
    most: usize,
    /// By tenant and name, with when each was last used.
    held: Mutex<HashMap<(String, String), (Place, Instant)>>,
}

/// A session, with the policy and tools that it is under. Its lock makes this process's callers take turns.
type Place = Arc<Mutex<Option<(Session, Arc<Edition>)>>>;

impl OpenSessions {
    pub fn new(most: usize) -> Self {
        Self { most, held: Mutex::default() }
    }

    pub fn count(&self) -> usize {
        lock(&self.held).len()
    }

    /// Does `work` in a session, under `edition`. It blocks.
    pub fn with<T>(
        &self,
        tenant: &str,
        name: &str,
        edition: Arc<Edition>,
        work: impl FnOnce(&mut Session) -> T,
    ) -> Result<T, Error> {
        let place = {
            let mut held = lock(&self.held);
            let entry = held.entry((tenant.to_owned(), name.to_owned()));
            let (place, used) = entry.or_insert_with(|| (Place::default(), Instant::now()));
            *used = Instant::now();
            Arc::clone(place)
        };
        let done = enter(&mut lock(&place), name, edition).map(work);
        drop(place);
        while let Some(idle) = self.take_surplus() {
            // Freeing a heap takes a while, so the list is not locked for it.
            drop(idle);
        }
        done
    }

    fn take_surplus(&self) -> Option<Place> {
        let mut held = Some(lock(&self.held)).filter(|held| held.len() > self.most)?;
        let idle = held.iter().filter(|(_, (place, _))| Arc::strong_count(place) == 1);
        let oldest = idle.min_by_key(|(_, (_, used))| *used)?.0.clone();
        held.remove(&oldest).map(|(place, _)| place)
    }
}

fn enter<'a>(
    place: &'a mut Option<(Session, Arc<Edition>)>,
    name: &str,
    edition: Arc<Edition>,
) -> Result<&'a mut Session, Error> {
    let session = match place.take() {
        Some((session, last)) if Arc::ptr_eq(&last, &edition) => session,
        Some((mut session, _)) => {
            session.move_to(&edition.runtime);
            session
        }
        None => edition.runtime.open_session(name)?,
    };
    Ok(&mut place.insert((session, edition)).0)
}
