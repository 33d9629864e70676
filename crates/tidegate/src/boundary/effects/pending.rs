//! Staged writes, as the runs that add to them hold them.

use std::sync::{Arc, Mutex};

use super::files::Disk;
use super::staging::{Overlay, StageError};
use crate::threads::lock;

#[derive(Debug)]
pub(crate) struct Staging {
    pub(super) overlay: Mutex<Overlay>,
    /// The copy that child processes see. Whoever needs both locks takes this one first.
    #[cfg(target_os = "linux")]
    pub(super) layer: Mutex<Option<super::process::Layer>>,
}

impl Staging {
    pub(super) fn new(disk: Disk) -> Self {
        Self {
            overlay: Mutex::new(Overlay::new(disk)),
            #[cfg(target_os = "linux")]
            layer: Mutex::default(),
        }
    }

    pub fn restore(&self, records: &[String]) -> Result<(), StageError> {
        lock(&self.overlay).restore(records)
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.overlay).is_empty()
    }

    /// Readies it for another run, whose runtime may have other mounts and rules.
    pub(super) fn hand_over(&self, disk: &Disk) {
        let earlier = lock(&self.overlay).begin_run(disk.clone());
        if !Arc::ptr_eq(&earlier.roots, &disk.roots) {
            #[cfg(target_os = "linux")]
            lock(&self.layer).take();
        }
    }
}
