//! Finding where a denial repeats the untrusted data in its request.
//!
//! A host's policy words its own reasons, and text that has left the heap has no labels. So the reason is
//! compared with the data, and where that can't be done, all of it counts as a quotation.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use core::ops::Range;

use tidegate_capability::{CapabilityRequest, Data, Operation};

/// What stands in for a quotation.
pub(super) const LEFT_OUT: &str = "[withheld: untrusted text]";

/// A stretch of this many bytes in both is a quotation. So is the whole of a shorter text, down to a word.
const STRETCH: usize = 10;
const WORD: usize = 4;
/// The most data that a reason is compared with.
const MOST_COMPARED: usize = 1 << 16;

pub(super) fn has_untrusted_target(request: &CapabilityRequest<'_>) -> bool {
    // The names inside a renamed folder come from the disk, and the gate doesn't know their labels.
    let is_from_disk = matches!(request.operation(), Operation::Rename { path, destination, .. }
        if request.path().is_some_and(|own| own != path && own != destination));
    is_from_disk || !request.is_registered() && request.own_labels(|flow| flow.target).is_untrusted()
}

/// `reason` without all from the start of its first quotation to the end of its last.
pub(super) fn left_out_of(reason: &str, request: &CapabilityRequest<'_>, may_quote_values: bool) -> String {
    let mut data = Untrusted { texts: Vec::new(), bytes: 0 };
    if has_untrusted_target(request) {
        data.add_text(request.target());
    }
    let has_untrusted_names = request.own_labels(|flow| flow.names).is_untrusted();
    for (index, argument) in request.arguments().enumerate() {
        if has_untrusted_names {
            data.add_text(argument.name());
        }
        let own = request.own_labels(|flow| flow.arguments.get(index).copied().unwrap_or_else(|| flow.all()));
        if may_quote_values && own.is_untrusted() {
            data.add(argument.value());
        }
    }
    // Escapes would break a quotation into pieces too short to find.
    if data.bytes > MOST_COMPARED || data.bytes > 0 && reason.contains('\\') {
        return LEFT_OUT.into();
    }
    match data.quoted_in(reason) {
        Some(Range { start, end }) => {
            let (before, after) = (reason.floor_char_boundary(start), reason.ceil_char_boundary(end));
            format!("{}{LEFT_OUT}{}", &reason[..before], &reason[after..])
        }
        None => reason.into(),
    }
}

/// The untrusted texts of a request, in lower case.
struct Untrusted {
    texts: Vec<Vec<u8>>,
    bytes: usize,
}

impl Untrusted {
    fn add_text(&mut self, text: impl AsRef<[u8]>) {
        self.bytes += text.as_ref().len();
        if self.bytes <= MOST_COMPARED && text.as_ref().len() >= WORD {
            self.texts.push(text.as_ref().to_ascii_lowercase());
        }
    }

    fn add(&mut self, data: &Data) {
        match data {
            Data::List(items) => items.iter().for_each(|item| self.add(item)),
            Data::Map(fields) => fields.iter().for_each(|(key, value)| {
                self.add_text(key);
                self.add(value);
            }),
            _ => self.add_text(data.as_bytes().unwrap_or_default()),
        }
    }

    fn quoted_in(&self, reason: &str) -> Option<Range<usize>> {
        let reason = self.texts.first().map(|_| reason.as_bytes().to_ascii_lowercase())?;
        let cover = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        let mut places = BTreeMap::<&[u8], Range<usize>>::new();
        for length in
            (WORD..=STRETCH).filter(|length| self.texts.iter().any(|text| text.len().min(STRETCH) == *length))
        {
            for (start, stretch) in reason.windows(length).enumerate() {
                places.entry(stretch).or_insert(start..start).end = start + length;
            }
        }
        let stretches = self.texts.iter().flat_map(|text| text.windows(text.len().min(STRETCH)));
        stretches.filter_map(|stretch| places.get(stretch).cloned()).reduce(cover)
    }
}
