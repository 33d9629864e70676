//! What each label bit of a run stands for.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use super::{Labels, Provenance, SECRET, Source, UNTRUSTED};

/// Sources get a bit each until this many are taken. The rest are kept for new combinations of labels,
/// so that crowding blurs which source it was long before it blurs which labels apply.
const OWN_BITS: usize = 44;

/// The meaning of a run's label bits. It only grows.
#[derive(Debug, Clone, Default)]
pub struct LabelTable {
    bits: Vec<Source>,
    untrusted: Labels,
    secret: Labels,
}

impl LabelTable {
    /// A table with no sources.
    pub const fn new() -> Self {
        Self { bits: Vec::new(), untrusted: Labels::NONE, secret: Labels::NONE }
    }

    /// The bit for the source `noun name`, such as `tool web_fetch`. Allocates only for a new source.
    pub fn intern<L: AsRef<str>>(
        &mut self,
        noun: &str,
        name: &str,
        labels: &[L],
        line: Option<u32>,
    ) -> Labels {
        if labels.is_empty() {
            return Labels::NONE;
        }
        let same = |source: &Source| {
            let rest = source.origin().strip_prefix(noun).and_then(|rest| rest.strip_prefix(' '));
            rest == Some(name) && source.labels().iter().map(String::as_str).eq(labels.iter().map(L::as_ref))
        };
        match self.bits.iter().position(same) {
            Some(index) => bit(index),
            None => self.admit(&Source::new(format!("{noun} {name}"), labels.iter().map(L::as_ref)).at(line)),
        }
    }

    /// The bit for `source`. When the bits run out, sources share one, which can only over-report.
    pub fn admit(&mut self, source: &Source) -> Labels {
        if source.labels().is_empty() {
            return Labels::NONE;
        }
        let find = |bits: &[Source], wanted: &Source| {
            bits.iter().position(|own| own.origin() == wanted.origin() && own.labels() == wanted.labels())
        };
        if let Some(index) = find(&self.bits, source) {
            return bit(index);
        }
        if self.bits.len() < OWN_BITS {
            return self.assign(self.bits.len(), source.clone());
        }
        let shared = Source::new("one of many sources", source.labels());
        if let Some(index) = find(&self.bits, &shared) {
            return bit(index);
        }
        let last = Labels::WIDTH as usize - 1;
        match self.bits.get(last) {
            Some(full) => {
                let merged = Source::new(full.origin(), full.labels().iter().chain(source.labels()));
                self.assign(last, merged)
            }
            None => self.assign(self.bits.len(), shared),
        }
    }

    /// The bits for stored sources. Their lines belonged to another script, and are dropped.
    pub fn admit_all(&mut self, provenance: &Provenance) -> Labels {
        provenance
            .sources()
            .iter()
            .fold(Labels::NONE, |all, source| all | self.admit(&source.clone().at(None)))
    }

    fn assign(&mut self, index: usize, source: Source) -> Labels {
        if source.has(UNTRUSTED) {
            self.untrusted |= bit(index);
        }
        if source.has(SECRET) {
            self.secret |= bit(index);
        }
        self.bits.truncate(index);
        self.bits.push(source);
        bit(index)
    }

    /// The bits of every source.
    pub fn all(&self) -> Labels {
        Labels::from_bits((1 << self.bits.len()) - 1)
    }

    /// `labels` without the secret ones, for text from which every secret has been removed.
    pub fn without_secrets(&self, labels: Labels) -> Labels {
        Labels::from_bits(labels.bits() & !self.secret.bits())
    }

    /// Bits for the same sources with every label but `untrusted`, for data that can't hold a stranger's words.
    pub fn without_untrusted(&mut self, labels: Labels) -> Labels {
        let sources: Vec<Source> = self.set(labels & self.untrusted).sources().cloned().collect();
        sources.iter().fold(Labels::from_bits(labels.bits() & !self.untrusted.bits()), |all, source| {
            let others = source.labels().iter().filter(|label| *label != UNTRUSTED);
            all | self.admit(&Source::new(source.origin(), others))
        })
    }

    /// `labels` together with their meaning.
    pub fn set(&self, labels: Labels) -> LabelSet<'_> {
        LabelSet { table: self, labels }
    }
}

fn bit(index: usize) -> Labels {
    Labels::from_bits(1 << index)
}

/// The labels on an argument, or on all that a run has seen.
#[derive(Clone, Copy)]
pub struct LabelSet<'a> {
    table: &'a LabelTable,
    labels: Labels,
}

impl<'a> LabelSet<'a> {
    /// Whether there are no labels.
    pub fn is_empty(self) -> bool {
        self.labels.is_empty()
    }

    /// Whether `untrusted` is among them.
    pub fn is_untrusted(self) -> bool {
        self.labels.intersects(self.table.untrusted)
    }

    /// Whether `secret` is among them.
    pub fn is_secret(self) -> bool {
        self.labels.intersects(self.table.secret)
    }

    /// Whether `label` is among them.
    pub fn has(self, label: &str) -> bool {
        !self.is_empty() && self.sources().any(|source| source.has(label))
    }

    /// The sources, in the order that the run met them.
    pub fn sources(self) -> impl Iterator<Item = &'a Source> {
        let present = move |(index, _): &(usize, &Source)| self.labels.intersects(bit(*index));
        self.table.bits.iter().enumerate().filter(present).map(|(_, source)| source)
    }

    /// Every label, sorted, once each.
    pub fn labels(self) -> Vec<&'a str> {
        let mut labels: Vec<&str> = self.sources().flat_map(Source::labels).map(String::as_str).collect();
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    /// The sources, in the form that outlives the run.
    pub fn to_provenance(self) -> Provenance {
        if self.is_empty() { Provenance::new() } else { self.sources().cloned().collect() }
    }

    #[doc(hidden)]
    pub fn bits(self) -> Labels {
        self.labels
    }
}

impl fmt::Debug for LabelSet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.sources()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_keeps_its_bit_and_first_line() {
        let mut table = LabelTable::new();
        let first = table.intern("tool", "fetch", &[UNTRUSTED], Some(3));
        assert_eq!(table.intern("tool", "fetch", &[UNTRUSTED], Some(9)), first);
        let shown: Vec<String> = table.set(first).sources().map(|source| format!("{source}")).collect();
        assert_eq!(shown, ["tool fetch (line 3)"]);
    }

    #[test]
    fn many_sources_do_not_blur_their_labels() {
        let mut table = LabelTable::new();
        let secret = table.intern("file", ".env", &[SECRET], None);
        for n in 0..500 {
            let labels = table.intern("tool", &format!("t{n}"), &[UNTRUSTED], None);
            assert_eq!(table.set(labels).labels(), [UNTRUSTED]);
        }
        assert_eq!(table.set(secret).labels(), [SECRET]);
    }

    #[test]
    fn a_full_table_never_loses_a_label() {
        let mut table = LabelTable::new();
        let all: Vec<_> = (0..200).map(|n| table.intern("input", "x", &[format!("l{n}")], None)).collect();
        for (n, labels) in all.into_iter().enumerate() {
            assert!(table.set(labels).has(&format!("l{n}")));
        }
        let secret = table.intern("file", ".env", &[SECRET], None);
        assert!(table.set(secret).is_secret());
    }
}
