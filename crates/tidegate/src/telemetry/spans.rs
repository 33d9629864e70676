//! From a run's events to spans: one for each stretch of the run, and under it one for each call.
//!
//! A path, a URL, a reason and an error's message may all quote a script's data, so they count as content.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::SystemTime;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span as _, SpanBuilder, Status as SpanStatus, TraceContextExt};
use opentelemetry::{Array, Context, KeyValue, StringValue, Value};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::Span;
use tidegate_capability::{Capability, Data, Judge, Verdict};
use tidegate_vm::gate::BUILT_IN_SYSCALLS;
use tidegate_vm::machine::Registry;

use super::exporter::Pipeline;
use crate::boundary::scan::excerpt::{abridge, quote};
use crate::run::tracer::RunTrace;
use crate::store::run_key::RunKey;
use crate::tools::convert::show_json;
use crate::{ArgumentRecord, EventKind, Failure, RequestRecord, Status};

const NAME_BYTES: usize = 256;
const MESSAGE_BYTES: usize = 1024;

pub(super) struct RunSpans {
    pipeline: Arc<Pipeline>,
    run: Arc<RunKey>,
    registry: Arc<Registry>,
    captures_content: bool,
    parent: Option<String>,
    /// From the run's start or resume until it ends or is suspended.
    span: Option<Span>,
    calls: BTreeMap<u64, Call>,
    /// The call that the next answer is about.
    asking: Option<u64>,
}

/// A call that has not ended.
struct Call {
    name: String,
    attributes: Vec<KeyValue>,
    /// The strictest of its requests.
    deciding: RequestRecord,
    /// Its first and its latest event in this stretch of the run.
    times: Option<(SystemTime, SystemTime)>,
}

fn list(key: &'static str, items: impl IntoIterator<Item = impl ToString>) -> KeyValue {
    let items: Vec<StringValue> = items.into_iter().map(|item| item.to_string().into()).collect();
    KeyValue::new(key, Value::Array(Array::String(items)))
}

fn text(key: &'static str, value: Option<&str>) -> Option<KeyValue> {
    Some(KeyValue::new(key, value.filter(|value| !value.is_empty())?.to_owned()))
}

/// The name of the tool, agent or syscall. One that the host doesn't have could be any of the script's data.
fn callee<'a>(request: &'a RequestRecord, registry: &Registry) -> &'a str {
    let name = request.target();
    let is_known = registry.tool(name).or(registry.agent(name)).is_some()
        || registry.syscall(name).is_some()
        || BUILT_IN_SYSCALLS.iter().any(|(own, _)| *own == name);
    if is_known { name } else { "[unknown]" }
}

impl RunSpans {
    pub(super) fn new(
        pipeline: Arc<Pipeline>,
        run: Arc<RunKey>,
        registry: Arc<Registry>,
        captures_content: bool,
    ) -> Self {
        Self {
            pipeline,
            run,
            registry,
            captures_content,
            parent: None,
            span: None,
            calls: BTreeMap::new(),
            asking: None,
        }
    }

    fn begin_run(&mut self, own: KeyValue, policy: Option<&str>, unprotected: &[String]) {
        let attributes = [
            Some(own),
            text("tidegate.run.id", Some(&self.run.id)),
            text("tidegate.tenant", Some(&self.run.tenant)),
            text("tidegate.session", self.run.session.as_deref()),
            text("tidegate.policy.digest", policy),
            (!unprotected.is_empty()).then(|| list("tidegate.unprotected", unprotected)),
        ];
        let headers: HashMap<_, _> =
            self.parent.take().map(|parent| ("traceparent".to_owned(), parent)).into_iter().collect();
        let parent = TraceContextPropagator::new().extract_with_context(&Context::new(), &headers);
        let builder =
            SpanBuilder::from_name("tidegate.run").with_attributes(attributes.into_iter().flatten());
        self.span = Some(builder.start_with_context(&self.pipeline.tracer, &parent));
    }

    fn end_run(&mut self, status: Status, error: Option<&Failure>) {
        let begun: Vec<u64> =
            self.calls.iter().filter(|(_, call)| call.times.is_some()).map(|(number, _)| *number).collect();
        for number in begun {
            self.send_call(
                number,
                if status == Status::Suspended { "suspended" } else { "not_performed" },
                None,
            );
        }
        let Some(mut span) = self.span.take() else { return };
        span.set_attribute(KeyValue::new("tidegate.status", status.name()));
        if let Some(error) = error {
            span.set_attribute(KeyValue::new("error.type", quote(error.kind(), &mut { NAME_BYTES })));
            let message = self.captures_content.then(|| quote(error.message(), &mut { MESSAGE_BYTES }));
            span.set_status(SpanStatus::error(message.unwrap_or_default()));
        }
        self.pipeline.end(span, SystemTime::now());
    }

    /// Takes down a request. Gives its call, unless that gets no span.
    fn note(&mut self, event: &EventKind) -> Option<u64> {
        let EventKind::Requested { call, request, arguments, seen_labels } = event else { return None };
        // An effect's refusal follows the end of its call. A script may read the clock thousands of times.
        let is_trivial = matches!(request.capability, Capability::Clock | Capability::Random);
        if request.by == Some(Judge::Effect) || (is_trivial && request.decision == Verdict::Allow) {
            return None;
        }
        let new = || {
            Call::of(
                *call,
                &self.run,
                callee(request, &self.registry),
                request,
                arguments,
                seen_labels,
                self.captures_content,
            )
        };
        let known = self.calls.entry(*call).or_insert_with(new);
        if request.decision > known.deciding.decision {
            known.deciding = request.clone();
        }
        if request.decision == Verdict::Ask {
            self.asking = Some(*call);
        }
        Some(*call)
    }

    fn touch(&mut self, number: u64, attributes: impl IntoIterator<Item = KeyValue>) {
        let (Some(call), now) = (self.calls.get_mut(&number), SystemTime::now()) else { return };
        call.times = Some((call.times.map_or(now, |(began, _)| began), now));
        for attribute in attributes {
            call.attributes.retain(|own| own.key != attribute.key);
            call.attributes.push(attribute);
        }
    }

    fn end_call(&mut self, number: u64, outcome: &str, error: Option<&str>) {
        self.touch(number, None);
        self.send_call(number, outcome, error);
        self.calls.remove(&number);
    }

    /// The call stays known, since one that is suspended gets another span when the run goes on.
    fn send_call(&mut self, number: u64, outcome: &str, error: Option<&str>) {
        let (Some(run), Some(call)) = (&self.span, self.calls.get_mut(&number)) else { return };
        let Some((began, ended)) = call.times.take() else { return };
        let by = serde_json::to_value(call.deciding.by).unwrap_or_default();
        let last = [
            text("tidegate.decision", Some(call.deciding.decision.name())),
            text("tidegate.decided_by", by.as_str()),
            text("tidegate.rule", call.deciding.rule()),
            text("tidegate.reason", call.deciding.reason().filter(|_| self.captures_content)),
            text("tidegate.outcome", Some(outcome)),
            text("error.type", error),
        ];
        let attributes = call.attributes.iter().cloned().chain(last.into_iter().flatten());
        let builder =
            SpanBuilder::from_name(call.name.clone()).with_start_time(began).with_attributes(attributes);
        let parent = Context::new().with_remote_span_context(run.span_context().clone());
        let mut span = builder.start_with_context(&self.pipeline.tracer, &parent);
        if error.is_some() {
            span.set_status(SpanStatus::error(""));
        }
        self.pipeline.end(span, ended);
    }
}

impl Call {
    fn of(
        number: u64,
        run: &RunKey,
        callee: &str,
        request: &RequestRecord,
        arguments: &[ArgumentRecord],
        seen: &[String],
        captures_content: bool,
    ) -> Self {
        let (name, mut attributes) = match request.capability {
            Capability::ToolInvoke | Capability::Syscall => {
                let id = KeyValue::new("gen_ai.tool.call.id", format!("{}.{number}", run.id));
                let operation = KeyValue::new("gen_ai.operation.name", "execute_tool");
                (
                    format!("execute_tool {callee}"),
                    vec![operation, KeyValue::new("gen_ai.tool.name", callee.to_owned()), id],
                )
            }
            Capability::AgentCall => {
                let operation = KeyValue::new("gen_ai.operation.name", "invoke_agent");
                (
                    format!("invoke_agent {callee}"),
                    vec![operation, KeyValue::new("gen_ai.agent.name", callee.to_owned())],
                )
            }
            other => (other.to_string(), Vec::new()),
        };
        let sources = arguments.iter().flat_map(ArgumentRecord::sources);
        let carried: std::collections::BTreeSet<_> = sources.flat_map(|source| source.labels()).collect();
        attributes.extend([
            KeyValue::new("tidegate.run.id", run.id.clone()),
            KeyValue::new("tidegate.call", number as i64),
            KeyValue::new("tidegate.capability", request.capability.name()),
            KeyValue::new("tidegate.builtin", request.builtin.clone()),
            KeyValue::new("tidegate.line", i64::from(request.line)),
            list("tidegate.labels.arguments", carried),
            list("tidegate.labels.seen", seen),
        ]);
        if captures_content {
            let arguments = Data::map(arguments.iter().map(|each| (each.name(), each.value().clone())));
            attributes.extend(text("tidegate.target", Some(request.target())));
            attributes.push(KeyValue::new("gen_ai.tool.call.arguments", show_json(&arguments)));
        }
        Self { name, attributes, deciding: request.clone(), times: None }
    }
}

impl RunTrace for RunSpans {
    fn invoked_by(&mut self, parent: Option<String>) {
        self.parent = parent;
    }

    fn event(&mut self, event: &EventKind) {
        match event {
            EventKind::Started { name, policy_digest, unprotected, .. } => {
                let name = KeyValue::new("tidegate.script", quote(name, &mut { NAME_BYTES }));
                self.begin_run(name, policy_digest.as_deref(), unprotected);
            }
            EventKind::Resumed { policy_digest, unprotected } => {
                self.begin_run(
                    KeyValue::new("tidegate.resumed", true),
                    policy_digest.as_deref(),
                    unprotected,
                );
            }
            EventKind::Requested { request, .. } => match self.note(event) {
                Some(call) if request.decision == Verdict::Deny => {
                    self.end_call(call, "denied", Some("PermissionError"))
                }
                Some(call) => self.touch(call, None),
                None => {}
            },
            EventKind::Answered { approved, approver, .. } => {
                let Some(call) = self.asking.take() else { return };
                let answer = KeyValue::new("tidegate.approved", *approved);
                self.touch(call, text("tidegate.approver", approver.as_deref()).into_iter().chain([answer]));
                if !approved {
                    self.end_call(call, "denied", Some("PermissionError"));
                }
            }
            EventKind::Attempted { call, .. } => self.touch(*call, None),
            // It has met a symlink or a redirect, and goes on with another request.
            EventKind::Finished { call, outcome, .. } if outcome == "retarget" => self.touch(*call, None),
            EventKind::Finished { call, outcome, labels } => {
                self.touch(*call, [list("tidegate.labels.result", labels)]);
                match outcome.as_str() {
                    "ok" | "abandoned" => self.end_call(*call, outcome, None),
                    "refused" => self.end_call(*call, "denied", Some("PermissionError")),
                    "limit" => self.end_call(*call, "failed", Some("LimitExceeded")),
                    class => self.end_call(*call, "failed", Some(class)),
                }
            }
            EventKind::Suspended { .. } => self.end_run(Status::Suspended, None),
            EventKind::Ended { status, error } => self.end_run(*status, error.as_ref()),
            EventKind::Applied { .. } | EventKind::Discarded { .. } => {}
        }
    }

    fn recall(&mut self, requested: &EventKind) {
        self.note(requested);
    }

    fn result(&mut self, call: u64, result: &Data) {
        if self.captures_content {
            self.touch(call, [KeyValue::new("gen_ai.tool.call.result", show_json(&abridge(result)))]);
        }
    }
}
