//! Where a run's events go: its journal, the host's subscribers, `tracing`, and its spans.

use std::sync::Arc;

use tidegate_vm::machine::Registry;

use super::tracer::{RunTrace, Tracer};
use crate::journal::{Record, ReplayRecord, Subscriber, Writer, now_ms};
use crate::store::Fence;
use crate::store::run_key::RunKey;
use crate::threads::contain;
use crate::{Event, EventKind, StoreError};

pub(super) struct Recorder {
    run: Arc<RunKey>,
    pub(super) writer: Option<Writer>,
    subscribers: Vec<Subscriber>,
    traced: bool,
    pub(super) spans: Option<Box<dyn RunTrace>>,
}

impl Recorder {
    pub(super) fn new(run: &Arc<RunKey>) -> Self {
        Self { run: Arc::clone(run), writer: None, subscribers: Vec::new(), traced: false, spans: None }
    }

    pub(super) fn subscribe(&mut self, subscribers: Vec<Subscriber>) {
        self.subscribers = subscribers;
        self.traced = tracing::enabled!(target: "tidegate", tracing::Level::INFO);
    }

    pub(super) fn trace_with(
        &mut self,
        tracer: &dyn Tracer,
        registry: &Arc<Registry>,
        parent: Option<String>,
    ) {
        self.spans.get_or_insert_with(|| tracer.trace(&self.run, registry)).invoked_by(parent);
    }

    /// Whether anybody would see an event. If not, building one is a waste.
    pub(super) fn is_watched(&self) -> bool {
        self.traced || self.spans.is_some() || self.writer.is_some() || !self.subscribers.is_empty()
    }

    /// Announces an event. The replay record is built only for a journal.
    pub(super) fn emit(&mut self, kind: EventKind, replay_record: impl FnOnce() -> Option<ReplayRecord>) {
        let replay_record = self.writer.as_ref().and_then(|_| replay_record());
        self.emit_lending(kind, replay_record);
    }

    /// Announces an event, and gives the replay record back, so that a large one need not be copied.
    pub(super) fn emit_lending(
        &mut self,
        kind: EventKind,
        replay_record: Option<ReplayRecord>,
    ) -> Option<ReplayRecord> {
        let session = self.run.session.as_deref().map(str::to_owned);
        let event = Event { run_id: self.run.id.clone(), session, time_ms: now_ms(), kind };
        if self.traced {
            tracing::info!(target: "tidegate", "{event}");
        }
        self.spans.iter_mut().for_each(|spans| spans.event(&event.kind));
        for subscriber in &self.subscribers {
            // A subscriber only watches: its panic is no concern of the run's.
            let _ = contain(|| subscriber(&event));
        }
        let record = Record { time_ms: event.time_ms, event: Some(event.kind), replay_record };
        self.writer.iter_mut().for_each(|writer| writer.push(&record));
        record.replay_record
    }

    /// Journals something that has no event.
    pub(super) fn keep(&mut self, replay_record: ReplayRecord) {
        if let Some(writer) = &mut self.writer {
            writer.push(&Record { time_ms: now_ms(), event: None, replay_record: Some(replay_record) });
        }
    }

    /// The leases that the run's writes rest on.
    pub(super) fn fence(&self) -> Fence {
        self.writer.as_ref().map(|writer| writer.fence().clone()).unwrap_or_default()
    }

    /// Flushes, and makes sure that the process was not paused past a lease while it waited for that.
    pub(super) fn flush_for_effect(&mut self, durable: bool) -> Result<(), StoreError> {
        self.flush(durable)?;
        self.writer.as_mut().map_or(Ok(()), Writer::confirm)
    }

    pub(super) fn flush(&mut self, durable: bool) -> Result<(), StoreError> {
        self.writer.as_mut().map_or(Ok(()), |writer| writer.flush(durable))
    }
}
