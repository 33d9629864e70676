//! Runs and calls as OpenTelemetry spans, and their way to a collector.

mod exporter;
mod settings;
mod spans;

use std::fmt;
use std::sync::{Arc, Mutex};

use tidegate_vm::machine::Registry;

use self::exporter::{Pipeline, Reporter};
use self::settings::Settings;
use self::spans::RunSpans;
use crate::Error;
use crate::run::tracer::{RunTrace, Tracer};
use crate::store::run_key::RunKey;
use crate::threads::{delay_fork, lock};

/// An exporter of spans, for [`RuntimeBuilder::telemetry`](crate::RuntimeBuilder::telemetry). A clone is the same one.
///
/// Spans are sent in batches from a thread of their own, so a collector that is slow or down holds up no run.
///
/// ```
/// use tidegate::{Runtime, Telemetry};
///
/// let telemetry = Telemetry::from_env()?;
/// let runtime = telemetry.iter().cloned().fold(Runtime::builder(), |builder, one| builder.telemetry(one)).build()?;
/// assert_eq!(runtime.run("print(6 * 7)").output(), "42\n");
/// // Before the process ends:
/// telemetry.iter().for_each(Telemetry::flush);
/// # Ok::<(), tidegate::Error>(())
/// ```
#[derive(Clone)]
pub struct Telemetry(Arc<Exporting>);

struct Exporting {
    settings: Settings,
    reporter: Arc<Reporter>,
    pipeline: Mutex<Arc<Pipeline>>,
}

impl Telemetry {
    /// Reads the standard `OTEL_*` variables. Gives `None` unless they name a collector or ask for the `otlp`
    /// exporter, and an error if they ask for what it can't do, such as gRPC.
    pub fn from_env() -> Result<Option<Self>, Error> {
        let start = || {
            let Some(settings) = Settings::from_env()? else { return Ok(None) };
            let reporter = Arc::default();
            let pipeline = Mutex::new(Arc::new(Pipeline::start(&settings, &reporter)?));
            Ok(Some(Self(Arc::new(Exporting { settings, reporter, pipeline }))))
        };
        start().map_err(|problem: String| Error::Configuration(format!("no spans will be sent: {problem}")))
    }

    /// Sets who is told when spans are lost, in place of `tracing`. A lasting fault is told once.
    #[must_use]
    pub fn on_failure(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.0.reporter.tell(Arc::new(listener));
        self
    }

    /// Sends the spans that have ended, and waits up to five seconds for that. Call it before the process ends.
    pub fn flush(&self) {
        self.0.pipeline().flush();
    }

    pub(crate) fn tracer(self) -> Arc<dyn Tracer> {
        self.0
    }
}

impl Exporting {
    /// A forked child has none of its parent's threads, so it starts a pipeline of its own.
    fn pipeline(&self) -> Arc<Pipeline> {
        let _delay = delay_fork();
        let mut pipeline = lock(&self.pipeline);
        if !pipeline.is_of_this_process()
            && let Ok(own) = Pipeline::start(&self.settings, &self.reporter)
        {
            // Dropping the parent's would wait for its thread.
            std::mem::forget(std::mem::replace(&mut *pipeline, Arc::new(own)));
        }
        Arc::clone(&pipeline)
    }
}

impl Tracer for Exporting {
    fn trace(&self, run: &Arc<RunKey>, registry: &Arc<Registry>) -> Box<dyn RunTrace> {
        Box::new(RunSpans::new(
            self.pipeline(),
            Arc::clone(run),
            Arc::clone(registry),
            self.settings.captures_content,
        ))
    }
}

/// Shows no setting, since an endpoint or a header may hold a token.
impl fmt::Debug for Telemetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Telemetry").finish_non_exhaustive()
    }
}
