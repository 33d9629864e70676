//! What the tools and agents of one settings file share.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::runtime::Handle;

use crate::SeenTools;

pub(crate) struct Host {
    pub reactor: Handle,
    pub logins: Option<PathBuf>,
    pub seen_tools: Option<SeenTools>,
    pub room: AtomicUsize,
}

impl Host {
    /// The most memory that one result may take.
    pub fn room(&self) -> usize {
        self.room.load(Ordering::Relaxed)
    }
}
