//! A run's error, laid out as Python does, since that is what models know how to read.

use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::fmt::Write;

use tidegate_capability::{Labelled, Labels, Provenance, REDACTED};

use super::{Failure, FailureKind, Machine, withholding::note};
use crate::{
    bytecode::Position,
    engine::{Heap, Location, Sym, Ty, Value},
    gate::Denial,
};

const LONGEST_MESSAGE: usize = 4000;
/// How much of a long source line is kept on each side of the fault, in bytes.
const CONTEXT: usize = 120;
/// A deep traceback keeps this many frames at each end.
const FRAMES: usize = 8;
const MOST_CAUSES: usize = 3;

/// One exception, ready to be shown.
#[derive(Clone)]
struct Described {
    class: String,
    message: String,
    labels: Labels,
}

/// An exception as the report has it, and as a model reads it.
type Versions = [Described; 2];

impl Machine {
    /// The failure for an exception whose `str` is `message`, with these labels.
    pub(super) fn uncaught(&mut self, exception: Value, message: String, labels: Labels) -> Box<Failure> {
        let cx = &self.interpreter.heap;
        let denial = self.run.denials.iter().find(|(denial, ..)| cx.identical(*denial, exception));
        let kind = denial.map_or(FailureKind::Error, |(_, ticket, _)| FailureKind::Denied(*ticket));
        let last = match denial.map(|(exception, _, denial)| (denial.clone(), exception.labels())) {
            Some((denial, labels)) => self.describe_denial(denial, labels),
            None => self.describe(exception, message, labels),
        };

        let mut pages = [(String::new(), Labels::NONE), (String::new(), Labels::NONE)];
        let mut add = |machine: &Self, frames: &[Location], versions: &Versions, ending: &str| {
            for ((text, labels), described) in pages.iter_mut().zip(versions) {
                machine.render(frames, described, text);
                text.push_str(ending);
                *labels |= described.labels;
            }
        };
        for (cause, link) in causes(&self.interpreter.heap, exception).into_iter().rev() {
            let (cx, mut message) = (&self.interpreter.heap, String::new());
            let (_, labels) = cx.labels_of(|| cx.text(cause, &mut message));
            let versions = self.describe(cause, message, labels);
            add(self, &self.interpreter.traceback(cause), &versions, &format!("\n\n{link}:\n\n"));
        }
        let frames = self.interpreter.traceback(exception);
        add(self, &frames, &last, "");
        let differs = pages[0] != pages[1];
        let [(rendered, labels), (text, shown)] =
            pages.map(|(text, labels)| (text, self.gate.table.set(labels).to_provenance()));
        let for_model = differs.then(|| Labelled::new(text).with_provenance(&shown));
        let ([Described { class, message, .. }, _], line) =
            (last, frames.first().map(|frame| frame.position.line));
        Box::new(Failure { kind, class, message, line, rendered, labels, for_model })
    }

    /// The gate's own words hold no secret, whoever wrote the script, and are not fenced.
    fn describe_denial(&mut self, denial: Denial, labels: Labels) -> Versions {
        let (screen, class) = (&mut self.run.screen, String::from(Ty::PermissionError.name()));
        *if screen.withholds { &mut screen.wordless } else { &mut screen.shown } |= labels;
        let whole = Described { class, message: denial.message, labels };
        let for_model = match denial.unquoted {
            None => Described { labels: Labels::NONE, ..whole.clone() },
            Some(message) if screen.withholds => Described { message, labels: Labels::NONE, ..whole.clone() },
            Some(_) => whole.clone(),
        };
        [whole, for_model]
    }

    /// A failure that no exception stands behind. Line 0 is unknown.
    pub(super) fn failure_at(
        &self,
        line: u32,
        kind: FailureKind,
        class: &str,
        message: String,
    ) -> Box<Failure> {
        let mut rendered = String::new();
        if line > 0 {
            let _ = writeln!(rendered, "  File \"{}\", line {line}", self.script_name());
        }
        if let Some(frame) = self.interpreter.backtrace().first().filter(|frame| frame.position.line == line)
        {
            excerpt(&frame.program.source, frame.position, &mut rendered);
        }
        let _ = write!(rendered, "{class}: {message}");
        let line = Some(line).filter(|line| *line > 0);
        Box::new(Failure {
            kind,
            class: class.into(),
            message,
            line,
            rendered,
            labels: Provenance::new(),
            for_model: None,
        })
    }

    fn describe(&mut self, exception: Value, mut message: String, message_labels: Labels) -> Versions {
        let (cx, table, screen) = (&self.interpreter.heap, &self.gate.table, &mut self.run.screen);
        let (class, ambient) = (cx.class_of(exception), self.gate.on_all_output());
        let (name, name_labels) = cx.labels_of(|| cx.class_name(class));
        let (advice, advice_labels) = cx.labels_of(|| cx.exception_advice(exception));
        // A script can make a class's name out of a secret or a stranger's words, but not a builtin class's.
        let base = cx.native_base(class).name();
        let name = if table.set(name_labels | ambient).is_secret() { base } else { name };

        if message.len() > LONGEST_MESSAGE {
            message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
            message.push_str("...");
        }
        if let Some(advice) = advice {
            let _ = write!(message, "; {advice:.LONGEST_MESSAGE$}");
        }
        let own = message_labels | advice_labels | name_labels;
        let is_secret = table.set(own | ambient).is_secret();
        let message = if is_secret { REDACTED.into() } else { message };
        let whole = Described { class: format!("{name:.200}"), message, labels: own | ambient };
        if !(screen.withholds && table.set(own).is_untrusted()) {
            screen.shown |=
                if is_secret { table.without_secrets(name_labels | ambient) } else { whole.labels };
            return [whole.clone(), whole];
        }
        let mut for_model = Described { labels: Labels::NONE, ..whole.clone() };
        match table.set(name_labels).is_untrusted() {
            true => for_model.class = base.into(),
            false => screen.shown |= table.without_secrets(name_labels),
        }
        if !is_secret && !whole.message.is_empty() {
            for_model.message = note("message", whole.message.chars().count(), "character", table.set(own));
        }
        [whole, for_model]
    }

    fn script_name(&self) -> &str {
        if self.run.script_name.is_empty() { "<script>" } else { &self.run.script_name }
    }

    /// `frames` are the script's, innermost first.
    fn render(&self, frames: &[Location], error: &Described, out: &mut String) {
        if !frames.is_empty() {
            out.push_str("Traceback (most recent call last):\n");
        }
        let skipped = FRAMES..frames.len().saturating_sub(FRAMES);
        for (index, frame) in frames.iter().rev().enumerate() {
            if !skipped.contains(&index) {
                let function =
                    frame.program.functions.get(frame.function as usize).map_or("", |code| &code.name);
                let _ = writeln!(
                    out,
                    "  File \"{}\", line {}, in {:.200}",
                    self.script_name(),
                    frame.position.line,
                    function
                );
                excerpt(&frame.program.source, frame.position, out);
            } else if index == skipped.start {
                let _ = writeln!(out, "  [{} more calls]", skipped.len());
            }
        }
        let separator = if error.message.is_empty() { "" } else { ": " };
        let _ = write!(out, "{}{separator}{}", error.class, error.message);
    }
}

/// The exceptions behind `exception`, nearest first, each with the words that link it to the one it led to.
fn causes(cx: &Heap, exception: Value) -> Vec<(Value, &'static str)> {
    let before = |&(later, _): &(Value, &str)| {
        let exception_in =
            |name| cx.own_attribute(later, name).filter(|value| cx.is_instance(*value, Ty::BaseException));
        let suppressed = cx
            .own_attribute(later, Sym::SUPPRESS_CONTEXT)
            .is_some_and(|flag| cx.identical(flag, Value::TRUE));
        let cause = exception_in(Sym::CAUSE)
            .map(|cause| (cause, "The above exception was the direct cause of the following exception"));
        let context = exception_in(Sym::CONTEXT).filter(|_| !suppressed);
        let context = context
            .map(|context| (context, "During handling of the above exception, another exception occurred"));
        cause.or(context).filter(|(earlier, _)| !cx.identical(*earlier, exception))
    };
    core::iter::successors(Some((exception, "")), before).skip(1).take(MOST_CAUSES).collect()
}

/// Writes the source line at `position`, and carets under the part of it that failed.
fn excerpt(source: &str, position: Position, out: &mut String) {
    let Some((before, after)) = source.split_at_checked(position.start as usize) else { return };
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..];
    let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
    let after = after[..after.floor_char_boundary(CONTEXT)].lines().next().unwrap_or_default();
    let fault = &after[..after.floor_char_boundary(position.end.saturating_sub(position.start) as usize)];
    let line: String =
        before.chars().chain(after.chars()).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let (margin, carets) = (" ".repeat(before.chars().count()), "^".repeat(fault.chars().count().max(1)));
    let _ = writeln!(out, "    {}\n    {margin}{carets}", line.trim_end());
}
