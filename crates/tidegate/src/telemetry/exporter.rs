//! From an ended span to the collector, through the OpenTelemetry SDK. A span that is lost on the way is reported.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use opentelemetry::trace::{Span as _, SpanId, TraceId, TracerProvider};
use opentelemetry::{InstrumentationScope, Key};
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::WithHttpConfig;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::{OTelSdkError, OTelSdkResult};
use opentelemetry_sdk::trace::{
    BatchConfigBuilder, BatchSpanProcessor, IdGenerator, SdkTracer, SdkTracerProvider, Span, SpanData,
    SpanExporter,
};

use super::settings::{Settings, variable};
use crate::boundary::effects::network::client::{operator_client, root_cause};
use crate::threads::{contain, lock};

/// Room for a run that makes all the calls that the default limits allow, faster than they can be sent.
const QUEUE: usize = 12_000;
/// A server that is killed loses what it has not sent.
const DELAY: Duration = Duration::from_secs(1);

type Listener = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Default)]
pub(super) struct Reporter {
    listener: Mutex<Option<Listener>>,
    /// The fault that was told last, until a batch gets through.
    told: Mutex<Option<String>>,
}

impl Reporter {
    pub(super) fn tell(&self, listener: Listener) {
        *lock(&self.listener) = Some(listener);
    }

    fn report(&self, why: &str) {
        if lock(&self.told).replace(why.to_owned()).as_deref() == Some(why) {
            return;
        }
        let (message, listener) =
            (format!("spans did not reach the OpenTelemetry collector: {why}"), lock(&self.listener).clone());
        match listener {
            Some(listener) => drop(contain(|| listener(&message))),
            None => tracing::warn!(target: "tidegate", "{message}"),
        }
    }
}

#[derive(Debug, Default)]
struct Progress {
    /// The spans that are in the queue.
    unsent: AtomicU64,
    /// Why the latest request got no answer. The SDK says only that it failed.
    cause: Mutex<Option<String>>,
}

pub(super) struct Pipeline {
    pub(super) tracer: SdkTracer,
    provider: SdkTracerProvider,
    progress: Arc<Progress>,
    reporter: Arc<Reporter>,
    room: u64,
    process: u32,
}

impl Pipeline {
    pub(super) fn start(settings: &Settings, reporter: &Arc<Reporter>) -> Result<Self, String> {
        let progress = Arc::<Progress>::default();
        let client =
            Client { timeout: settings.timeout, progress: Arc::clone(&progress), open: OnceLock::new() };
        let otlp = opentelemetry_otlp::SpanExporter::builder().with_http().with_http_client(client);
        let otlp = otlp.build().map_err(|error| error.to_string())?;
        let exporter = Reporting { otlp, progress: Arc::clone(&progress), reporter: Arc::clone(reporter) };

        let room = variable("OTEL_BSP_MAX_QUEUE_SIZE").and_then(|size| size.parse().ok()).unwrap_or(QUEUE);
        let mut batches = BatchConfigBuilder::default().with_max_queue_size(room);
        if variable("OTEL_BSP_SCHEDULE_DELAY").is_none() {
            batches = batches.with_scheduled_delay(DELAY);
        }
        // The SDK panics if it can't start its thread.
        let processor =
            contain(|| BatchSpanProcessor::builder(exporter).with_batch_config(batches.build()).build())?;
        let provider = SdkTracerProvider::builder().with_span_processor(processor);
        let provider = provider.with_resource(resource()).with_id_generator(Ids).build();
        let scope = InstrumentationScope::builder("tidegate").with_version(env!("CARGO_PKG_VERSION")).build();
        let (tracer, reporter) = (provider.tracer_with_scope(scope), Arc::clone(reporter));
        Ok(Self { tracer, provider, progress, reporter, room: room as u64, process: std::process::id() })
    }

    pub(super) fn is_of_this_process(&self) -> bool {
        self.process == std::process::id()
    }

    /// The SDK drops what its queue has no room for without a word, so that is found out here.
    pub(super) fn end(&self, mut span: Span, time: SystemTime) {
        if span.span_context().is_sampled() && self.progress.unsent.fetch_add(1, Relaxed) >= self.room {
            self.progress.unsent.fetch_sub(1, Relaxed);
            self.reporter.report("they come faster than it takes them; raise OTEL_BSP_MAX_QUEUE_SIZE");
        }
        span.end_with_timestamp(time);
    }

    pub(super) fn flush(&self) {
        // A batch that failed has been reported already.
        if self.provider.force_flush().is_err() && lock(&self.reporter.told).is_none() {
            self.reporter.report("it did not answer in time");
        }
    }
}

fn resource() -> Resource {
    let name = Resource::builder().build().get(&Key::new("service.name"));
    match name.is_none_or(|name| name.as_str().starts_with("unknown_service")) {
        true => Resource::builder().with_service_name("tidegate").build(),
        false => Resource::builder().build(),
    }
}

/// The SDK's own would give a forked child the same ids as its parent.
#[derive(Debug)]
struct Ids;

impl IdGenerator for Ids {
    fn new_trace_id(&self) -> TraceId {
        let half = || u128::from(getrandom::u64().unwrap_or(1));
        TraceId::from(half() << 64 | half())
    }

    fn new_span_id(&self) -> SpanId {
        SpanId::from(getrandom::u64().unwrap_or(1))
    }
}

struct Reporting {
    otlp: opentelemetry_otlp::SpanExporter,
    progress: Arc<Progress>,
    reporter: Arc<Reporter>,
}

impl std::fmt::Debug for Reporting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reporting").finish_non_exhaustive()
    }
}

impl SpanExporter for Reporting {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let taken = batch.len() as u64;
        let _ =
            self.progress.unsent.fetch_update(Relaxed, Relaxed, |unsent| Some(unsent.saturating_sub(taken)));
        let sent = self.otlp.export(batch).await;
        let cause = lock(&self.progress.cause).take();
        match (&sent, cause) {
            (Ok(()), _) => *lock(&self.reporter.told) = None,
            (Err(_), Some(why)) => self.reporter.report(&why),
            (Err(OTelSdkError::InternalFailure(why)), None) => self.reporter.report(why),
            (Err(error), None) => self.reporter.report(&error.to_string()),
        }
        sent
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.otlp.set_resource(resource);
    }
}

/// The crate's own HTTP client. The SDK's thread has no reactor, so this brings one.
#[derive(Debug)]
struct Client {
    timeout: Duration,
    progress: Arc<Progress>,
    open: OnceLock<Result<(tokio::runtime::Runtime, reqwest::Client), String>>,
}

impl Client {
    fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, String> {
        let open = self.open.get_or_init(|| {
            let reactor = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let client =
                operator_client()?.timeout(self.timeout).build().map_err(|error| root_cause(&error))?;
            Ok((reactor.map_err(|error| error.to_string())?, client))
        });
        let (reactor, client) = open.as_ref().map_err(Clone::clone)?;
        let answer = reactor.block_on(async {
            let answer = client.execute(request.try_into()?).await?;
            let mut response = Response::new(Bytes::new());
            (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
            Ok(response)
        });
        answer.map_err(|error| root_cause(&error))
    }
}

#[async_trait::async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let answer = self.send(request);
        *lock(&self.progress.cause) = answer.as_ref().err().cloned();
        Ok(answer?)
    }
}
