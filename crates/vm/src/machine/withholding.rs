//! What a model is shown where untrusted text is withheld from it.
//!
//! A part goes by its own labels. Those that all output has because the author is steered already don't
//! count: the rest of such an author's output is shown, and fenced, as it is anywhere.

use alloc::{format, string::String, vec::Vec};

use tidegate_capability::{Data, LabelSet, LabelTable, Labelled, Labels, Source, UNTRUSTED};

use super::{Host, screen::Screen};
use crate::{
    engine::{Heap, Output, Printed, Res, Ty, Value, View},
    gate::Checkpoint,
};

/// What stands in for `count` `unit`s of a `what` with these labels. No source is named after data.
pub(super) fn note(what: &str, count: usize, unit: &str, labels: LabelSet<'_>) -> String {
    const MOST_SOURCES: usize = 3;

    let mut origins: Vec<&str> =
        labels.sources().filter(|source| source.has(UNTRUSTED)).map(Source::origin).collect();
    origins.dedup();
    if origins.len() > MOST_SOURCES {
        origins.splice(MOST_SOURCES.., ["others"]).for_each(drop);
    }
    let plural = if count == 1 { "" } else { "s" };
    format!("[withheld: {what} of {count} {unit}{plural}, from {}]", origins.join(", "))
}

impl Screen {
    /// `piece` holds no secret.
    pub(super) fn print_for_model(&mut self, host: &mut dyn Host, gate: &Checkpoint, piece: &Output) {
        let (own, ambient) = (gate.table.set(piece.labels), gate.on_all_output());
        let labels = match piece.kind {
            Printed::Value(ty) if own.is_untrusted() => {
                let line = piece.text.strip_suffix('\n');
                let note = note(ty.name(), line.unwrap_or(&piece.text).chars().count(), "character", own);
                let note = if line.is_some() { note + "\n" } else { note };
                return host.output_for_model(piece.stream, &note, gate.table.set(Labels::NONE));
            }
            Printed::Wordless if own.is_untrusted() => {
                self.wordless |= piece.labels;
                ambient
            }
            _ => piece.labels | ambient,
        };
        self.shown |= labels;
        host.output_for_model(piece.stream, &piece.text, gate.table.set(labels));
    }

    /// A number can't steer an author, but its other labels count as they would anywhere.
    pub(super) fn account_for_wordless(&mut self, table: &mut LabelTable) {
        if !self.wordless.is_empty() {
            self.shown |= table.without_untrusted(core::mem::take(&mut self.wordless));
        }
    }

    /// The copy of a run's last value for its report. The one for the model is kept for the end.
    pub(super) fn last_value(&mut self, cx: &Heap, gate: &Checkpoint, value: Value) -> Res<Labelled> {
        let (before, ambient) = (self.shown, gate.on_all_output());
        let copy = self.value(cx, gate, value)?;
        let has_untrusted = copy.marks().iter().any(|mark| mark.source().has(UNTRUSTED));
        if self.withholds && has_untrusted && !gate.table.set(ambient).is_secret() {
            self.shown = before | ambient;
            let data = self.part_for_model(cx, &gate.table, value, copy.data())?;
            let ambient = gate.table.set(ambient).to_provenance();
            self.value_for_model.get_or_insert(Labelled::new(data).with_provenance(&ambient));
        }
        Ok(copy)
    }

    /// `copy` is what the report has of `value`, with its secrets replaced.
    fn part_for_model(&mut self, cx: &Heap, table: &LabelTable, value: Value, copy: &Data) -> Res<Data> {
        let (view, labels) = cx.labels_of(|| {
            let view = cx.view(value);
            match (view, copy) {
                (View::Dict(entries), Data::Map(_)) => entries.keys().for_each(|key| cx.note(key)),
                (View::Str(_), _) => {}
                // The copy is its `repr`, which has the labels of all that is inside.
                (_, Data::Text(_)) if !table.set(cx.labels_read()).is_secret() => {
                    cx.repr(value, &mut String::new())?
                }
                _ => {}
            }
            Res::Ok(view)
        });
        let (view, own) = (view?, table.set(labels));
        if own.is_secret() {
            return Ok(copy.clone());
        }
        if own.is_untrusted() {
            return Ok(self.in_place_of(cx, value, view, copy, own));
        }
        self.shown |= labels;
        let mut inner = |item, copy| cx.descend(|| self.part_for_model(cx, table, item, copy));
        Ok(match (view, copy) {
            (View::List(items) | View::Tuple(items), Data::List(copies)) => Data::List(
                items.iter().zip(copies).map(|(item, copy)| inner(*item, copy)).collect::<Res<_>>()?,
            ),
            (View::Dict(entries), Data::Map(copies)) => {
                let fields = entries.iter().zip(copies);
                Data::Map(
                    fields
                        .map(|((_, item), (key, copy))| Ok((key.clone(), inner(item, copy)?)))
                        .collect::<Res<_>>()?,
                )
            }
            _ => copy.clone(),
        })
    }

    /// What a model gets of an untrusted value.
    fn in_place_of(
        &mut self,
        cx: &Heap,
        value: Value,
        view: View<'_>,
        copy: &Data,
        labels: LabelSet<'_>,
    ) -> Data {
        let ty = cx.native_base(cx.class_of(value));
        let (count, unit) = match view {
            View::List(items) | View::Tuple(items) => (items.len(), "item"),
            View::Dict(entries) | View::Set(entries) | View::FrozenSet(entries) => (entries.len(), "item"),
            View::Bytes(bytes) => (bytes.len(), "byte"),
            View::Str(text) => (text.chars().count(), "character"),
            _ => {
                // The `repr` of a time has its zone's name, which `str` leaves out.
                let mut text = String::new();
                if cx.text(value, &mut text).is_ok() && cx.printed_kind(value, &text) == Printed::Wordless {
                    self.wordless |= labels.bits();
                    let is_json = matches!(ty, Ty::NoneType | Ty::Bool | Ty::Int | Ty::Float);
                    return if is_json { copy.clone() } else { Data::Text(text) };
                }
                (copy.as_str().unwrap_or(&text).chars().count(), "character")
            }
        };
        Data::Text(note(ty.name(), count, unit, labels))
    }
}
