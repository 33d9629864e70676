//! What a policy is asked.

use alloc::borrow::Cow;
use core::fmt;
use core::panic::{RefUnwindSafe, UnwindSafe};

use smallvec::SmallVec;

use crate::{
    Capability, Data, HttpUrl, LabelSet, LabelTable, Labels, NormalPath, Operation, REDACTED, RunContext,
    Target,
};

static NO_SOURCES: LabelTable = LabelTable::new();

/// The labels that flowed into a request.
#[derive(Debug, Clone, Default)]
pub struct Flow {
    /// On the target.
    pub target: Labels,
    /// On each argument, in the order of [`Operation::argument`].
    pub arguments: SmallVec<[Labels; 4]>,
    /// On the arguments' names. Each argument's labels include those on its own name.
    pub names: Labels,
    /// What the target and every argument carry besides, because of who wrote the script.
    pub ambient: Labels,
    /// The part of that which the author has been shown, or is said to have read.
    pub author: Labels,
    /// All that the run has received.
    pub seen: Labels,
    /// Whether the target is a name that the host registered, and so nothing that the script made up.
    pub registered: bool,
    /// Whether the tool says of itself that it changes nothing.
    pub read_only_hint: bool,
}

/// One thing that a script wants, as the floor and the policy see it.
#[derive(Clone, Copy)]
pub struct CapabilityRequest<'a> {
    builtin: &'a str,
    operation: &'a Operation,
    capability: Capability,
    target: Target<'a>,
    mutating: bool,
    flow: Option<&'a Flow>,
    table: &'a LabelTable,
    line: u32,
    call: Option<u64>,
    context: Option<&'a dyn RunContext>,
}

// A request can only read its context.
impl UnwindSafe for CapabilityRequest<'_> {}
impl RefUnwindSafe for CapabilityRequest<'_> {}

impl<'a> CapabilityRequest<'a> {
    /// The governed builtin that was called, such as `write_file`.
    pub fn builtin(&self) -> &'a str {
        self.builtin
    }

    /// The authority that is needed.
    pub fn capability(&self) -> Capability {
        self.capability
    }

    /// The normalised path, the URL, or the name of the tool, agent, syscall, key, variable or program.
    /// Empty for the clock, entropy, and listings of keys and variables.
    pub fn target(&self) -> &'a str {
        self.target.as_str()
    }

    /// The target, if it is a path.
    pub fn path(&self) -> Option<&'a NormalPath> {
        if let Target::Path(path) = self.target { Some(path) } else { None }
    }

    /// The target, if it is a URL.
    pub fn url(&self) -> Option<&'a HttpUrl> {
        if let Target::Url(url) = self.target { Some(url) } else { None }
    }

    /// The labels on the target.
    pub fn target_labels(&self) -> LabelSet<'a> {
        self.labels(|flow| flow.target | flow.ambient)
    }

    /// The target as it may be shown or recorded: `[secret]` if it carries one.
    pub fn shown_target(&self) -> &'a str {
        let labels =
            self.labels(|flow| if flow.registered { flow.target } else { flow.target | flow.ambient });
        if labels.is_secret() && self.target != Target::None { REDACTED } else { self.target() }
    }

    /// The arguments, in order. A tool's are the fields of its `args`.
    pub fn arguments(&self) -> impl Iterator<Item = Argument<'a>> + use<'a> {
        let request = *self;
        let secret_name = self.labels(|flow| flow.names | flow.ambient).is_secret();
        (0..).map_while(move |index| {
            let (name, value) = request.operation.argument(index)?;
            // An argument that a retarget added is given everything that flowed into the others.
            let own = |flow: &Flow| flow.arguments.get(index).map(|labels| *labels | flow.ambient);
            Some(Argument {
                name,
                secret_name,
                value,
                labels: request.labels(|flow| own(flow).unwrap_or_else(|| flow.all())),
            })
        })
    }

    /// The argument called `name`.
    pub fn argument(&self, name: &str) -> Option<Argument<'a>> {
        self.arguments().find(|argument| argument.name == name)
    }

    /// The labels on the target and all arguments together.
    pub fn carries(&self) -> LabelSet<'a> {
        self.labels(Flow::all)
    }

    /// The labels on all that the run has received, whether or not it reached this request.
    pub fn seen(&self) -> LabelSet<'a> {
        self.labels(|flow| flow.seen)
    }

    /// Whether this may change something, before the policy has vouched otherwise.
    pub fn is_mutating(&self) -> bool {
        self.mutating
    }

    /// Whether the tool says of itself that it changes nothing. That is a claim, for a policy to trust or not.
    pub fn read_only_hint(&self) -> bool {
        self.flow.is_some_and(|flow| flow.read_only_hint)
    }

    /// The script's line, from 1; 0 for a request that no script made.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The id of the run that makes it, as in its report.
    pub fn run_id(&self) -> Option<&'a str> {
        self.context?.run_id()
    }

    /// The name of that run's session, if it has one.
    pub fn session(&self) -> Option<&'a str> {
        self.context?.session()
    }

    /// The number of the governed call in its run, from 1. One call can be put to a policy more than
    /// once, as it is after an approval, so a policy that counts calls goes by this and the run's id.
    pub fn call(&self) -> Option<u64> {
        self.call
    }

    /// Whether nothing will be done on this answer: it is for a check or an explanation, or to learn
    /// what a listing or a child process may see. A preview has no [`call`](Self::call).
    pub fn is_preview(&self) -> bool {
        self.call.is_none()
    }

    /// Whether `value` is in the set called `set`, such as `user`, as an allow's `in` would find.
    pub fn is_in_set(&self, set: &str, value: &Data) -> bool {
        self.context.is_some_and(|context| context.is_in_set(set, value))
    }

    fn labels(&self, pick: impl Fn(&Flow) -> Labels) -> LabelSet<'a> {
        self.table.set(self.flow.map_or(Labels::NONE, pick))
    }
}

/// For the gate, and for previews of what it would say.
#[doc(hidden)]
impl<'a> CapabilityRequest<'a> {
    /// The first request of `operation`, without labels.
    pub fn new(builtin: &'a str, operation: &'a Operation) -> Self {
        let (capability, target) = operation.subject();
        let mutating = !matches!(
            capability,
            Capability::FsRead
                | Capability::MemoryRead
                | Capability::Env
                | Capability::Clock
                | Capability::Random
        );
        Self {
            builtin,
            operation,
            capability,
            target,
            mutating,
            flow: None,
            table: &NO_SOURCES,
            line: 0,
            call: None,
            context: None,
        }
    }

    /// A further request of the same operation, such as for the other end of a rename.
    pub fn about(self, capability: Capability, target: Target<'a>) -> Self {
        Self { capability, target, ..self }
    }

    /// The labels that `pick` takes from its flow, without those that are there because of its author.
    pub fn own_labels(&self, pick: impl Fn(&Flow) -> Labels) -> LabelSet<'a> {
        self.labels(pick)
    }

    /// Whether the target is a name that the host registered.
    pub fn is_registered(&self) -> bool {
        self.flow.is_some_and(|flow| flow.registered)
    }

    pub fn mutating(self, mutating: bool) -> Self {
        Self { mutating, ..self }
    }

    pub fn with_flow(self, flow: &'a Flow, table: &'a LabelTable) -> Self {
        Self { flow: Some(flow), table, ..self }
    }

    pub fn at(self, line: u32) -> Self {
        Self { line, ..self }
    }

    pub fn in_call(self, call: Option<u64>) -> Self {
        Self { call, ..self }
    }

    pub fn within(self, context: Option<&'a dyn RunContext>) -> Self {
        Self { context, ..self }
    }

    pub fn context(&self) -> Option<&'a dyn RunContext> {
        self.context
    }

    pub fn operation(&self) -> &'a Operation {
        self.operation
    }
}

impl Flow {
    /// The labels on the target and all arguments together.
    pub fn all(&self) -> Labels {
        self.arguments.iter().fold(self.target | self.ambient, |all, labels| all | *labels)
    }
}

/// Shows no argument, so that logging a request cannot leak one.
impl fmt::Debug for CapabilityRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CapabilityRequest")
            .field("builtin", &self.builtin)
            .field("capability", &self.capability)
            .field("target", &self.shown_target())
            .field("line", &self.line)
            .finish_non_exhaustive()
    }
}

/// One argument of a request.
#[derive(Clone)]
pub struct Argument<'a> {
    name: &'a str,
    secret_name: bool,
    value: Cow<'a, Data>,
    labels: LabelSet<'a>,
}

impl<'a> Argument<'a> {
    /// Its name, such as `path`, `content`, or a tool's own.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The name as it may be shown or recorded: a script can make a name out of a secret.
    pub fn shown_name(&self) -> &'a str {
        if self.secret_name { REDACTED } else { self.name }
    }

    /// Its value, secret or not.
    pub fn value(&self) -> &Data {
        &self.value
    }

    /// The labels on all data that flowed into it, at any depth.
    pub fn labels(&self) -> LabelSet<'a> {
        self.labels
    }

    /// The value as it may be shown or recorded: `[secret]` if it carries one.
    pub fn shown(&self) -> Cow<'_, Data> {
        if self.labels.is_secret() { Cow::Owned(REDACTED.into()) } else { Cow::Borrowed(&self.value) }
    }
}

impl fmt::Debug for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={:?} {:?}", self.shown_name(), self.shown(), self.labels)
    }
}
