//! Parsing a governed call's arguments, with a note of the labels on each.

use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::time::Duration;

use tidegate_capability::{Data, Flow, Labels, NormalPath, Operation, PathError};

use crate::{
    boundary::{Exporter, Keys},
    engine::{Heap, Res, Signal, Ty, Value, View},
    gate::{Call, Keywords, Prepared, ResultForm, syscalls::LONGEST_NAME},
    run_state::RunState,
};

/// A governed call that is being parsed. Arguments are added in the order of [`Operation::argument`].
pub(super) struct Draft<'a> {
    pub cx: &'a Heap,
    pub export: Exporter<'a>,
    builtin: &'static str,
    flow: Flow,
    /// The labels on what chose this builtin. Every argument carries them.
    cause: Labels,
    /// The labels on options, such as `exist_ok`, that policies do not see as arguments. The target carries them.
    options: Labels,
}

/// A call that is ready for the gate.
pub(super) struct Parsed(pub(super) Box<Prepared>);

impl<'a> Draft<'a> {
    pub fn new(cx: &'a Heap, builtin: &'static str, keys: Keys) -> Self {
        let cause = cx.labels_read();
        Self {
            cx,
            export: Exporter::new(cx, keys),
            builtin,
            flow: Flow::default(),
            cause,
            options: Labels::NONE,
        }
    }

    fn read<T>(&mut self, parse: impl FnOnce(&mut Self) -> Res<T>) -> Res<(T, Labels)> {
        let (parsed, labels) = { self.cx }.labels_of(|| parse(self));
        Ok((parsed?, labels | self.cause))
    }

    /// Parses the next argument.
    pub fn argument<T>(&mut self, parse: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let (parsed, labels) = self.read(parse)?;
        self.flow.arguments.push(labels);
        Ok(parsed)
    }

    /// Parses an argument that is listed only if it is `given`. One that is not still counts, as an option.
    pub fn optional<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Res<T>,
        given: impl FnOnce(&T) -> bool,
    ) -> Res<T> {
        let (parsed, labels) = self.read(parse)?;
        if given(&parsed) {
            self.flow.arguments.push(labels);
        } else {
            self.options |= labels;
        }
        Ok(parsed)
    }

    /// Parses an argument that is also a target. A rename has two.
    pub fn target<T>(&mut self, parse: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let (parsed, labels) = self.read(parse)?;
        self.flow.arguments.push(labels);
        self.flow.target |= labels;
        Ok(parsed)
    }

    /// Parses a target that is not among the arguments: the name of a tool, agent or syscall.
    pub fn callee(&mut self, name: Value) -> Res<String> {
        let (name, labels) = self.read(|draft| draft.name(name))?;
        self.flow.target = labels;
        Ok(name)
    }

    /// Parses the first `word` of `argv`, which alone is the target.
    pub fn program(&mut self, argv: Value, word: Value) -> Res<&'a str> {
        let (program, labels) = self.read(|draft| draft.path_text(word))?;
        self.flow.target = labels | self.cx.surface_labels(argv);
        if program.is_empty() || program.len() > LONGEST_NAME {
            return Err(Signal::value_error(format!("a program's name needs 1 to {LONGEST_NAME} bytes")));
        }
        Ok(program)
    }

    pub fn option<T>(&mut self, parse: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let (parsed, labels) = self.read(parse)?;
        self.options |= labels;
        Ok(parsed)
    }

    pub fn flag(&mut self, value: Option<Value>, default: bool) -> Res<bool> {
        self.option(|draft| value.map_or(Ok(default), |value| draft.cx.truth(value)))
    }

    /// Parses a payload. The fields of a dict are arguments of their own, each with its own labels.
    pub fn payload(&mut self, payload: Option<Value>) -> Res<Data> {
        let Some(payload) = payload else { return Ok(Data::Map(Vec::new())) };
        let keywords = self.cx.downcast::<Keywords>(payload);
        let (payload, names) = keywords.map_or((payload, Labels::NONE), |own| (own.fields, own.names));
        let (view, shape) = self.read(|draft| Ok(draft.cx.view(payload)))?;
        let View::Dict(table) = view else { return self.argument(|draft| draft.export.data(payload)) };
        self.flow.names = shape | names;
        if table.is_empty() {
            self.options |= shape;
        }
        self.export.admit(table.len(), 0)?;
        let mut fields = Vec::with_capacity(table.len());
        for (key, value) in table.iter() {
            let (name, name_labels) = self.read(|draft| draft.export.key(table, key))?;
            let (data, labels) = self.read(|draft| draft.cx.descend(|| draft.export.data(value)))?;
            self.flow.names |= name_labels;
            self.flow.arguments.push(shape | name_labels | labels);
            fields.push((name, data));
        }
        Ok(Data::Map(fields))
    }

    /// The name of a key, variable, tool, agent or syscall.
    pub fn name(&mut self, value: Value) -> Res<String> {
        let name = self.cx.str(value)?;
        if name.is_empty() || name.len() > LONGEST_NAME || name.contains('\0') {
            let rule =
                format!("{}() needs a name of 1 to {LONGEST_NAME} bytes, with no null byte", self.builtin);
            return Err(Signal::value_error(rule));
        }
        self.export.text(name)
    }

    /// A string, or an object with `__fspath__`, as text.
    pub fn path_text(&self, value: Value) -> Res<&'a str> {
        match self.cx.view(value) {
            View::Str(text) => Ok(text),
            View::Other => Err(self.cx.convert_in_prelude(
                value,
                ("_conversions", "path_text"),
                &[value],
                |cx, _, text| cx.str(text).map(|_| text),
            )),
            _ => Err(self.cx.expected("a str or a Path", value)),
        }
    }

    pub fn path(&mut self, value: Value) -> Res<NormalPath> {
        let text = self.path_text(value)?;
        self.cx.charge(text.len() / 8)?;
        NormalPath::from_script(text).map_err(|error| match error {
            PathError::Empty => {
                Signal::error(Ty::FileNotFoundError, "[Errno 2] No such file or directory: ''")
            }
            PathError::TooLong => Signal::error(Ty::OSError, format!("{error}")),
            _ => Signal::value_error(format!("{error}")),
        })
    }

    /// A string or bytes.
    pub fn content(&mut self, value: Value) -> Res<Data> {
        match self.export.scalar(self.cx.view(value))? {
            Some(content @ (Data::Text(_) | Data::Bytes(_))) => Ok(content),
            _ => Err(Signal::type_error(format!(
                "{}() needs str or bytes, not {}: convert it with str() or json.dumps()",
                self.builtin,
                self.cx.type_name(value)
            ))),
        }
    }

    /// The value, unless it was left out or is `None`.
    pub fn given(&self, value: Option<Value>) -> Option<Value> {
        value.filter(|value| !self.cx.is_none(*value))
    }

    /// A dict of strings, such as headers.
    pub fn pairs(&mut self, value: Option<Value>) -> Res<Vec<(String, String)>> {
        let Some(value) = self.given(value) else { return Ok(Vec::new()) };
        let cx = self.cx;
        let mut text = |value| self.export.text(cx.str(value)?);
        cx.dict(value)?.iter().map(|(name, value)| Ok((text(name)?, text(value)?))).collect()
    }

    pub fn seconds(&self, value: Value) -> Res<Duration> {
        /// Longer than any run, and short enough to add to any clock.
        const FOR_EVER: f64 = 1e9;

        let seconds = self.cx.float(value)?;
        if seconds.is_nan() {
            return Err(Signal::value_error("Invalid value NaN (not a number)"));
        }
        Duration::try_from_secs_f64(seconds.min(FOR_EVER))
            .map_err(|_| Signal::value_error("sleep length must be non-negative"))
    }

    pub fn timeout(&mut self, value: Option<Value>) -> Res<Option<Duration>> {
        self.option(|draft| match draft.given(value) {
            Some(value) if draft.cx.float(value)? < 0.0 => {
                Err(Signal::value_error("a timeout must be non-negative"))
            }
            value => value.map(|value| draft.seconds(value)).transpose(),
        })
    }

    pub fn finish(mut self, operation: Operation, form: ResultForm) -> Parsed {
        self.flow.target |= self.options | self.cause;
        let by_name =
            matches!(operation, Operation::Tool { .. } | Operation::Agent { .. } | Operation::Syscall { .. });
        if let Some(first) = self.flow.arguments.first_mut().filter(|_| !by_name) {
            *first |= self.options;
        }
        let (builtin, flow, size) = (self.builtin, self.flow, self.export.occupied + size_of::<Prepared>());
        Parsed(Box::new(Prepared { builtin, operation, flow, form, size, line: 0, deferred: None }))
    }
}

impl Parsed {
    /// Pauses the script until the call has its result.
    pub fn perform(self, cx: &mut Heap) -> Res<Value> {
        if !matches!(self.0.operation, Operation::Clock(_) | Operation::Entropy { .. }) {
            RunState::flush_files(cx)?;
        }
        Err(Signal::request(Call::Propose { call: self.0, waits: true }))
    }

    /// Starts the call for the event loop, and gives its ticket.
    pub fn begin(self) -> Res<Value> {
        Err(Signal::request(Call::Propose { call: self.0, waits: false }))
    }
}

/// Parses a call with `parse`, and performs it.
pub(super) fn govern(
    cx: &mut Heap,
    builtin: &'static str,
    parse: impl FnOnce(&mut Draft<'_>) -> Res<(Operation, ResultForm)>,
) -> Res<Value> {
    let keys = if builtin == "memory_put" { Keys::OnlyText } else { Keys::AsInJson };
    let mut draft = Draft::new(cx, builtin, keys);
    let (operation, form) = parse(&mut draft)?;
    draft.finish(operation, form).perform(cx)
}
