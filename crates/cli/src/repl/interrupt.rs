//! Turns Ctrl-C into a cancel of the entry that is running.

use std::io;
use std::sync::{Arc, Mutex};

use signal_hook::consts::SIGINT;
use signal_hook::iterator::Signals;
use tidegate::Cancel;
use tidegate::internal::lock;

#[derive(Clone, Default)]
pub struct Interrupts(Arc<Mutex<Cancel>>);

impl Interrupts {
    /// A cancel takes a lock, which a signal handler may not, so a thread does it.
    pub fn catch() -> io::Result<Self> {
        let (interrupts, mut signals) = (Self::default(), Signals::new([SIGINT])?);
        let current = Arc::clone(&interrupts.0);
        std::thread::Builder::new().spawn(move || {
            signals.forever().for_each(|_| lock(&current).cancel());
        })?;
        Ok(interrupts)
    }

    pub fn next_entry(&self) -> Cancel {
        let cancel = Cancel::new();
        *lock(&self.0) = cancel.clone();
        cancel
    }
}
