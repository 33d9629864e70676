//! A function that the host offers to scripts.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tidegate_capability::{Data, Labelled, ToolSpec};

use super::admit::{Reader, Reading};
use super::call::reply;
use super::{Responder, ToolCall, ToolError};
use crate::threads::BoxFuture;
use crate::tools::convert::to_data;
use crate::tools::schema::{Patterns, Schema};

pub(crate) type ToolResult = Result<Labelled, ToolError>;

#[derive(Clone)]
pub(crate) enum Handler {
    Blocking(Arc<dyn Fn(ToolCall) -> ToolResult + Send + Sync>),
    Async(Arc<dyn Fn(ToolCall) -> BoxFuture<ToolResult> + Send + Sync>),
    Deferred(Arc<dyn Fn(ToolCall, Responder) + Send + Sync>),
    Polled,
}

/// A function for scripts to call, registered as a tool, an agent or a syscall.
///
/// It returns anything that serde can write, or a [`Labelled`] to label single fields. If it fails
/// or panics, the script gets a `ToolError`.
///
/// ```
/// use serde_json::json;
/// use tidegate::Tool;
///
/// let double = Tool::new("math.double", |call| Ok(2 * call.argument::<i64>("n")?))
///     .description("Twice the number.")
///     .input_schema(json!({"properties": {"n": {"type": "integer"}}, "required": ["n"]}))
///     .read_only();
/// assert_eq!(double.spec().parameters().collect::<Vec<_>>(), ["n"]);
/// ```
#[derive(Clone)]
pub struct Tool {
    pub(crate) spec: ToolSpec,
    pub(crate) handler: Handler,
    pub(crate) inline: bool,
    pub(crate) timeout: Option<Duration>,
    pub(crate) input: Option<Schema>,
    pub(crate) output: Option<Schema>,
    patterns: Patterns,
    pub(crate) reader: Option<Reader>,
    /// What its schemas ask for and can't be enforced.
    pub(crate) unenforced: Vec<String>,
    /// What was wrong with a setting, for the builder to report.
    pub(crate) fault: Option<String>,
    pub(crate) labels: Vec<(Vec<String>, String)>,
    pub(crate) vouched: bool,
}

impl Tool {
    /// A blocking function. It runs on a pooled thread, so that a run can stop waiting for it.
    ///
    /// A name with a dot, such as `github.search`, is called as `tools.github.search(...)`.
    pub fn new<T: Serialize + 'static>(
        name: impl Into<String>,
        function: impl Fn(ToolCall) -> Result<T, ToolError> + Send + Sync + 'static,
    ) -> Self {
        let perform = move |call: ToolCall| {
            let bounds = call.bounds;
            reply(function(call), bounds)
        };
        Self::with(name.into(), Handler::Blocking(Arc::new(perform)))
    }

    /// An async function. Under [`run_async`](crate::Runtime::run_async) it is polled by the task
    /// that awaits the run; otherwise on a pooled thread, with no reactor. It is dropped when
    /// nobody waits for it any more.
    pub fn new_async<T: Serialize + 'static, F: Future<Output = Result<T, ToolError>> + Send + 'static>(
        name: impl Into<String>,
        function: impl Fn(ToolCall) -> F + Send + Sync + 'static,
    ) -> Self {
        let start = move |call: ToolCall| -> BoxFuture<ToolResult> {
            let (bounds, future) = (call.bounds, function(call));
            Box::pin(async move { reply(future.await, bounds) })
        };
        Self::with(name.into(), Handler::Async(Arc::new(start)))
    }

    /// A function that hands each call to the host's own workers, which answer through the
    /// [`Responder`]. It is called on the run's thread, and must return at once.
    pub fn deferred(
        name: impl Into<String>,
        function: impl Fn(ToolCall, Responder) + Send + Sync + 'static,
    ) -> Self {
        Self::with(name.into(), Handler::Deferred(Arc::new(function)))
    }

    /// A tool with no function: each call is handed to whoever polls the [run](crate::PolledRun).
    pub fn polled(name: impl Into<String>) -> Self {
        Self::with(name.into(), Handler::Polled)
    }

    fn with(name: String, handler: Handler) -> Self {
        Self {
            spec: ToolSpec::new(name),
            handler,
            inline: false,
            timeout: None,
            input: None,
            output: None,
            patterns: Patterns::Standard,
            reader: None,
            unenforced: Vec::new(),
            fault: None,
            labels: Vec::new(),
            vouched: false,
        }
    }

    /// Says what it does, for a model to read.
    #[must_use]
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.spec.description = description.into();
        self
    }

    /// The JSON Schema of its arguments. A call that doesn't fit raises `TypeError`: nobody is asked
    /// about it, and the function is not called.
    ///
    /// Positional arguments follow the order of `properties`. Where those are in alphabetical order, as
    /// a sorted map leaves them, the ones in `required` go first, in that list's order.
    #[must_use]
    pub fn input_schema(mut self, schema: impl Serialize) -> Self {
        (self.spec.input_schema, self.input) = self.read_schema("arguments", &schema);
        self.spec.input_schema = self.spec.input_schema.map(required_first);
        self
    }

    /// [`input_schema`](Self::input_schema), for one that somebody else wrote. If it is unclear whether
    /// its `properties` were declared in their order or sorted, those in doubt must be given by name.
    #[doc(hidden)]
    #[must_use]
    pub fn listed_input_schema(mut self, schema: impl Serialize) -> Self {
        (self.spec.input_schema, self.input) = self.read_schema("arguments", &schema);
        let mut reordered = ToolSpec::new("");
        reordered.input_schema = self.spec.input_schema.clone().map(required_first);
        let agreed = self.spec.parameters().zip(reordered.parameters()).position(|(one, other)| one != other);
        self.spec.positional = agreed;
        self
    }

    /// [`input_schema`](Self::input_schema), for one made from a Python signature, which says how many
    /// arguments may be given by position.
    #[doc(hidden)]
    #[must_use]
    pub fn signature(mut self, schema: impl Serialize, positional: usize) -> Self {
        self.patterns = Patterns::Unicode;
        (self.spec.input_schema, self.input) = self.read_schema("arguments", &schema);
        self.spec.positional = Some(positional);
        self
    }

    /// Builds the host's own objects from a call's arguments, before the policy sees them. It runs on
    /// the run's thread. Its error is a `TypeError`.
    #[doc(hidden)]
    #[must_use]
    pub fn reader(mut self, read: impl Fn(&Data) -> Result<Reading, String> + Send + Sync + 'static) -> Self {
        self.reader = Some(Arc::new(read));
        self
    }

    /// The JSON Schema of its result. A result that doesn't fit raises `ToolError`.
    #[must_use]
    pub fn output_schema(mut self, schema: impl Serialize) -> Self {
        (self.spec.output_schema, self.output) = self.read_schema("result", &schema);
        self
    }

    fn read_schema(&mut self, of: &str, schema: &impl Serialize) -> (Option<Data>, Option<Schema>) {
        let Some(schema) = to_data(schema).ok().filter(|schema| schema.as_map().is_some()) else {
            self.fault = Some("its schema must be a JSON object".to_owned());
            return (None, None);
        };
        let (compiled, faults) = Schema::repaired(&schema, self.patterns);
        let name = &self.spec.name;
        self.unenforced
            .extend(faults.iter().map(|fault| format!("in the schema for the {of} of {name}, {fault}")));
        (Some(schema), compiled)
    }

    /// Vouches that it changes nothing, so that it may be called after untrusted data.
    #[must_use]
    pub fn read_only(mut self) -> Self {
        self.spec.read_only = true;
        self
    }

    /// Passes on somebody else's claim that it changes nothing, such as an MCP server's. That
    /// counts only under a policy file that opts to trust it.
    #[must_use]
    pub fn read_only_hint(mut self) -> Self {
        self.spec.read_only_hint = true;
        self
    }

    /// Raises `ToolError` in the script if a call takes longer.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Calls a blocking function on the run's own thread, which is far cheaper. It then overlaps
    /// with no other call, and no deadline can interrupt it: use this only if it can't hang.
    #[must_use]
    pub fn inline(mut self) -> Self {
        self.inline = true;
        self
    }

    /// Puts `label` on the part of each result that `path` leads to, such as
    /// `["mails", "*", "body"]`. An empty path is the whole.
    #[must_use]
    pub fn label_at<S: Into<String>>(mut self, path: impl IntoIterator<Item = S>, label: &str) -> Self {
        self.labels.push((path.into_iter().map(Into::into).collect(), label.to_owned()));
        self
    }

    /// Leaves the default `untrusted` off its results: they carry only the labels that the host gives.
    #[must_use]
    pub fn vouched(mut self) -> Self {
        self.vouched = true;
        self
    }

    /// Its name, description and schemas.
    pub fn spec(&self) -> &ToolSpec {
        &self.spec
    }
}

fn required_first(mut schema: Data) -> Data {
    let required = schema.get("required").and_then(Data::as_list).unwrap_or_default().to_vec();
    if let Data::Map(keywords) = &mut schema
        && let Some((_, Data::Map(properties))) = keywords.iter_mut().find(|(name, _)| name == "properties")
        && properties.iter().map(|(name, _)| name).is_sorted()
    {
        let rank = |name: &str| required.iter().position(|item| item.as_str() == Some(name));
        properties.sort_by_cached_key(|(name, _)| rank(name).unwrap_or(usize::MAX));
    }
    schema
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tool").field("spec", &self.spec).finish_non_exhaustive()
    }
}
