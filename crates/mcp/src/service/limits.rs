//! What one process takes on. Past a limit it refuses at once, and queues nothing.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use tidegate::internal::{lock, parse_duration, parse_size};

/// `[limits]`
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ServiceLimits {
    #[serde(deserialize_with = "size")]
    pub body: usize,
    #[serde(deserialize_with = "count")]
    pub connections: usize,
    #[serde(deserialize_with = "count")]
    pub requests_per_second: usize,
    #[serde(deserialize_with = "count")]
    pub runs: usize,
    #[serde(deserialize_with = "count")]
    pub runs_per_principal: usize,
    pub open_sessions: usize,
    #[serde(deserialize_with = "duration")]
    pub wait: Duration,
    #[serde(deserialize_with = "duration")]
    pub drain: Duration,
}

impl Default for ServiceLimits {
    fn default() -> Self {
        Self {
            body: 1 << 20,
            connections: 512,
            requests_per_second: 100,
            runs: 64,
            runs_per_principal: 32,
            open_sessions: 256,
            wait: Duration::from_secs(25),
            drain: Duration::from_secs(40),
        }
    }
}

fn count<'de, D: Deserializer<'de>>(reader: D) -> Result<usize, D::Error> {
    Ok(NonZeroUsize::deserialize(reader)?.get().min(u32::MAX as usize))
}

fn size<'de, D: Deserializer<'de>>(reader: D) -> Result<usize, D::Error> {
    let bytes = parse_size(&String::deserialize(reader)?).map_err(D::Error::custom)?;
    Ok(usize::try_from(bytes).unwrap_or(usize::MAX))
}

fn duration<'de, D: Deserializer<'de>>(reader: D) -> Result<Duration, D::Error> {
    parse_duration(&String::deserialize(reader)?).map_err(D::Error::custom)
}

/// Each principal's requests. A second's worth may come at once.
pub(super) struct Rates {
    interval: Duration,
    /// When each principal will have its whole allowance again.
    rested: Mutex<HashMap<String, Instant>>,
}

impl Rates {
    const BURST: Duration = Duration::from_secs(1);

    pub fn new(limits: &ServiceLimits) -> Self {
        Self { interval: Self::BURST / limits.requests_per_second as u32, rested: Mutex::default() }
    }

    pub fn admits(&self, principal: &str) -> bool {
        let (mut all, now) = (lock(&self.rested), Instant::now());
        if all.len() == all.capacity() {
            all.retain(|_, rested| *rested > now);
        }
        let rested = all.entry(principal.to_owned()).or_insert(now);
        let next = now.max(*rested) + self.interval;
        let admits = next <= now + Self::BURST;
        if admits {
            *rested = next;
        }
        admits
    }
}

/// The runs in flight, by principal.
pub(super) struct Slots {
    most: usize,
    most_each: usize,
    taken: Mutex<HashMap<String, usize>>,
}

/// One run's place. It goes with the run's thread, since that can outlast its request.
pub(super) struct Slot(Arc<Slots>, String);

impl Slots {
    pub fn new(limits: &ServiceLimits) -> Arc<Self> {
        Arc::new(Self { most: limits.runs, most_each: limits.runs_per_principal, taken: Mutex::default() })
    }

    /// Fails with the limit that is in the way.
    pub fn take(self: &Arc<Self>, principal: &str) -> Result<Slot, String> {
        let mut taken = lock(&self.taken);
        if taken.get(principal).is_some_and(|own| *own >= self.most_each) {
            return Err(format!(
                "a principal may have {} runs in flight (runs_per_principal)",
                self.most_each
            ));
        }
        if taken.values().sum::<usize>() >= self.most {
            return Err(format!("the service has {} runs in flight, which is its limit (runs)", self.most));
        }
        *taken.entry(principal.to_owned()).or_default() += 1;
        Ok(Slot(Arc::clone(self), principal.to_owned()))
    }

    pub fn in_use(&self) -> usize {
        lock(&self.taken).values().sum()
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut taken = lock(&self.0.taken);
        match taken.get_mut(&self.1) {
            Some(own) if *own > 1 => *own -= 1,
            _ => drop(taken.remove(&self.1)),
        }
    }
}
