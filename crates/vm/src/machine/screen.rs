//! All that a run shows passes here: output, its value and its error. Secrets stop here.

use alloc::{format, string::String, vec::Vec};

use compact_str::CompactString;
use tidegate_capability::{Data, LabelTable, Labelled, Labels, REDACTED};

use super::Host;
use crate::{
    boundary::{Exporter, Keys},
    engine::{Heap, Output, Res, Stream, Value, View},
    gate::Checkpoint,
};

/// A value with more labelled parts than this is labelled as a whole.
const MOST_MARKS: usize = 1000;
/// A longer key is `*` in a mark's path.
const LONGEST_STEP: usize = 100;

/// What one run has shown so far.
#[derive(Default)]
pub(super) struct Screen {
    /// The labels on what was shown. A secret that was replaced was not.
    pub shown: Labels,
    /// Whether each stream ends in a replaced secret. Neighbours merge, so that their number says nothing.
    after_secret: [bool; 2],
    /// Whether a model gets notes in place of what is untrusted. Then `shown` is about what that model gets.
    pub withholds: bool,
    /// The labels on numbers and the like, which were shown though they may be untrusted.
    pub wordless: Labels,
    pub value_for_model: Option<Labelled>,
}

impl Screen {
    pub fn print(&mut self, host: &mut dyn Host, gate: &Checkpoint, piece: &Output) {
        let labels = gate.table.set(piece.labels | gate.on_all_output());
        let after_secret = &mut self.after_secret[usize::from(piece.stream == Stream::Err)];
        if !labels.is_secret() {
            *after_secret = false;
            host.output(piece.stream, &piece.text, labels);
            match self.withholds {
                true => self.print_for_model(host, gate, piece),
                false => self.shown |= labels.bits(),
            }
        } else if !core::mem::replace(after_secret, true) {
            host.output(piece.stream, REDACTED, labels);
            if self.withholds {
                host.output_for_model(piece.stream, REDACTED, gate.table.set(Labels::NONE));
            }
        }
    }

    /// A copy of `value` in which each secret part is replaced, and each labelled part is marked.
    pub fn value(&mut self, cx: &Heap, gate: &Checkpoint, value: Value) -> Res<Labelled> {
        let export = Exporter::new(cx, Keys::AsInJson);
        let mut walk = Walk {
            cx,
            table: &gate.table,
            export,
            path: Vec::new(),
            marks: Vec::new(),
            all: Labels::NONE,
            shown: Labels::NONE,
        };
        let data = walk.part(value.with(gate.on_all_output()), Labels::NONE)?;
        self.shown |= walk.shown;
        if walk.marks.len() > MOST_MARKS {
            walk.marks = Vec::from([(Vec::new(), walk.all)]);
        }
        let mut marked = Labelled::new(data);
        for (at, labels) in walk.marks {
            marked = gate
                .table
                .set(labels)
                .sources()
                .fold(marked, |all, source| all.mark(at.clone(), source.clone()));
        }
        Ok(marked)
    }
}

struct Walk<'a> {
    cx: &'a Heap,
    table: &'a LabelTable,
    export: Exporter<'a>,
    path: Vec<Step>,
    marks: Vec<(Vec<String>, Labels)>,
    all: Labels,
    shown: Labels,
}

enum Step {
    Index(usize),
    Key(CompactString),
}

impl Walk<'_> {
    /// `marked` are the labels that a mark further out already covers.
    fn part(&mut self, value: Value, marked: Labels) -> Res<Data> {
        let cx = self.cx;
        let (view, labels) = cx.labels_of(|| {
            let view = cx.view(value);
            if matches!(view, View::Dict(table) if !self.export.takes_keys(table)) {
                View::Other
            } else {
                view
            }
        });
        if self.table.set(labels).is_secret() {
            self.mark(labels, marked);
            return Ok(REDACTED.into());
        }
        let data = match view {
            View::List(items) | View::Tuple(items) => {
                self.export.admit(items.len(), 0)?;
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| self.inner(Step::Index(index), *item, marked | labels));
                Data::List(items.collect::<Res<_>>()?)
            }
            View::Dict(table) => {
                let mut fields = Vec::new();
                for (key, item) in table.iter() {
                    let name = self.export.key(table, key)?;
                    let step = Step::Key(if name.len() <= LONGEST_STEP { name.as_str() } else { "*" }.into());
                    fields.push((name, self.inner(step, item, marked | labels)?));
                }
                Data::Map(fields)
            }
            _ => match self.export.scalar(view)? {
                Some(data) => data,
                None => return self.as_text(value, marked),
            },
        };
        self.mark(labels, marked);
        Ok(data)
    }

    fn as_text(&mut self, value: Value, marked: Labels) -> Res<Data> {
        let mut text = String::new();
        let (written, labels) = self.cx.labels_of(|| self.cx.repr(value, &mut text));
        written?;
        self.mark(labels, marked);
        Ok(Data::Text(self.export.text(if self.table.set(labels).is_secret() { REDACTED } else { &text })?))
    }

    fn mark(&mut self, labels: Labels, marked: Labels) {
        self.all |= labels;
        if !self.table.set(labels).is_secret() {
            self.shown |= labels;
        }
        if labels | marked != marked && self.marks.len() <= MOST_MARKS {
            let step = |step: &Step| match step {
                Step::Index(index) => format!("{index}"),
                Step::Key(key) => key.as_str().into(),
            };
            self.marks.push((self.path.iter().map(step).collect(), labels));
        }
    }

    fn inner(&mut self, step: Step, value: Value, marked: Labels) -> Res<Data> {
        self.path.push(step);
        let data = { self.cx }.descend(|| self.part(value, marked));
        self.path.pop();
        data
    }
}
