//! From the heap to plain data.

use alloc::{format, string::String, vec::Vec};

use tidegate_capability::{Data, Limit};

use super::NODE_SIZE;
use crate::engine::{Heap, Res, Signal, Table, Value, View};

/// Writing a longer integer in decimal would be work to charge for.
const LONGEST_KEY_BITS: u64 = 1024;

/// What to do with a dict key that is not a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keys {
    /// Write numbers, bools and `None` as `json.dumps` does: the data is on its way to JSON.
    AsInJson,
    /// Refuse it: the data must come back as it went.
    OnlyText,
}

/// Copies the arguments of one call. Structure that is shared in the heap counts each time it is copied.
pub(crate) struct Exporter<'a> {
    cx: &'a Heap,
    keys: Keys,
    /// Towards the limit on a value's size.
    size: usize,
    /// The bytes that the copies occupy.
    pub occupied: usize,
    /// How many containers the copy is inside.
    nesting: usize,
}

impl<'a> Exporter<'a> {
    pub fn new(cx: &'a Heap, keys: Keys) -> Self {
        Self { cx, keys, size: 0, occupied: 0, nesting: 0 }
    }

    /// Accounts for a copy, before it is made.
    pub fn admit(&mut self, nodes: usize, bytes: usize) -> Res<()> {
        self.size = self.size.saturating_add(nodes * NODE_SIZE + bytes);
        // A node counts twice, for the spare room in its vector and the allocator's own share.
        self.occupied = self.occupied.saturating_add(2 * nodes * size_of::<Data>() + bytes);
        if self.size > self.cx.limits().value_size {
            return Err(Signal::limit(Limit::ValueSize));
        }
        self.cx.charge(nodes * 4 + bytes / 16)?;
        self.cx.reserve(self.occupied)
    }

    pub fn text(&mut self, text: &str) -> Res<String> {
        self.admit(1, text.len())?;
        Ok(text.into())
    }

    pub fn data(&mut self, value: Value) -> Res<Data> {
        match self.cx.view(value) {
            View::List(items) | View::Tuple(items) => self.nested(|this| this.list(items)),
            View::Dict(table) => self.nested(|this| this.map(table)),
            view => self.scalar(view)?.ok_or_else(|| self.not_plain(value)),
        }
    }

    fn nested(&mut self, copy: impl FnOnce(&mut Self) -> Res<Data>) -> Res<Data> {
        self.nesting += 1;
        let data = self.cx.descend(|| copy(self));
        self.nesting -= 1;
        // Judged on the way out, so that data which contains itself is a `RecursionError`, as it is elsewhere.
        match data {
            Ok(_) if self.nesting >= self.cx.limits().data_nesting => Err(Signal::limit(Limit::DataNesting)),
            data => data,
        }
    }

    /// A copy of anything that has no parts.
    pub fn scalar(&mut self, view: View<'_>) -> Res<Option<Data>> {
        let bytes = match view {
            View::None => return Ok(Some(Data::Null)),
            View::Bool(truth) => return Ok(Some(Data::Bool(truth))),
            View::Int(number) => return Ok(Some(Data::Int(number))),
            View::Float(number) => return Ok(Some(Data::Float(number))),
            View::Str(text) => return self.text(text).map(|text| Some(Data::Text(text))),
            View::Big(number) => {
                // Writing it in decimal takes the square of its length, and can't be interrupted.
                let words = (number.bits() / 64) as usize;
                self.size = self.size.saturating_add(words.saturating_mul(words) / 4);
                self.admit(1, (number.bits() / 8) as usize)?;
                return Ok(Some(Data::BigInt(number.clone())));
            }
            View::Bytes(bytes) => Some(bytes),
            View::Object(object) => object.bytes(),
            _ => None,
        };
        bytes.map(|bytes| self.admit(1, bytes.len()).map(|()| Data::Bytes(bytes.into()))).transpose()
    }

    fn list(&mut self, items: &[Value]) -> Res<Data> {
        self.admit(items.len(), 0)?;
        let mut list = Vec::with_capacity(items.len());
        for item in items {
            list.push(self.data(*item)?);
        }
        Ok(Data::List(list))
    }

    fn map(&mut self, table: &Table) -> Res<Data> {
        self.admit(table.len(), 0)?;
        let mut fields = Vec::with_capacity(table.len());
        for (key, value) in table.iter() {
            fields.push((self.key(table, key)?, self.data(value)?));
        }
        Ok(Data::Map(fields))
    }

    /// A key of `table`, as text.
    pub fn key(&mut self, table: &Table, key: Value) -> Res<String> {
        let view = self.cx.view(key);
        if let View::Str(text) = view {
            return self.text(text);
        }
        match self.spelling(table, view) {
            Some(text) => self.text(&text),
            None => Err(Signal::type_error(format!(
                "a dict that leaves the script needs distinct str keys, not {}: convert them with str()",
                self.cx.type_name(key)
            ))),
        }
    }

    /// Whether [`key`](Self::key) takes every key of `table`.
    pub fn takes_keys(&self, table: &Table) -> bool {
        let is_taken = |view| matches!(view, View::Str(_)) || self.spelling(table, view).is_some();
        table.keys().all(|key| is_taken(self.cx.view(key)))
    }

    fn spelling(&self, table: &Table, key: View<'_>) -> Option<String> {
        let text = match key {
            _ if self.keys == Keys::OnlyText => return None,
            View::None => "null".into(),
            View::Bool(truth) => format!("{truth}"),
            View::Int(number) => format!("{number}"),
            View::Big(number) if number.bits() <= LONGEST_KEY_BITS => format!("{number}"),
            View::Float(number) if !number.is_nan() => format!("{number:?}"),
            _ => return None,
        };
        // Were two keys spelled alike, the policy might check one and the tool use the other.
        table.get_text(self.cx, &text).is_none().then_some(text)
    }

    #[cold]
    fn not_plain(&self, value: Value) -> Signal {
        let name = self.cx.type_name(value);
        let advice = match name.rsplit('.').next().unwrap_or(name) {
            "set" | "frozenset" => "write sorted(...) around it",
            "date" | "datetime" | "time" => "pass its .isoformat()",
            "coroutine" | "ToolCall" | "Task" => "write `await` before it",
            "generator" | "range" | "deque" | "dict_keys" | "dict_values" | "dict_items" | "map"
            | "filter" | "zip" | "enumerate" | "chain" | "iterator" => "write list(...) around it",
            _ => "convert it first, for example with str(), .value or dataclasses.asdict()",
        };
        Signal::type_error(format!(
            "only None, bool, int, float, str, bytes, list, tuple and dict can leave the script, not {name}: {advice}"
        ))
    }
}
