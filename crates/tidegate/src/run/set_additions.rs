//! From a trusted field of a result to the set that a `[[source]]` adds it to.

use std::collections::{HashMap, HashSet};

use tidegate_capability::{
    CapabilityRequest, Data, FieldRule, Labelled, Operation, SECRET, UNTRUSTED, Verdict,
};
use tidegate_vm::machine::{Judgement, Outcome, Ticket};

use super::{Run, Stop};
use crate::Failure;
use crate::boundary::path_names::fold;
use crate::policy::sets::{Sets, member, mentions};

/// A call with more untrusted data than this in its arguments adds to no set.
const MOST_STEERED_BYTES: usize = 1 << 18;

/// The calls whose results are to feed a set.
#[derive(Default)]
pub(super) struct SetAdditions(HashMap<Ticket, SetAddition>);

struct SetAddition {
    fields: Vec<FieldRule>,
    /// What the untrusted arguments said, folded. A tool that repeats it has not vouched for it.
    echoes: HashSet<String>,
}

impl SetAdditions {
    pub(super) fn note(&mut self, ticket: Ticket, request: &CapabilityRequest<'_>, judgement: &Judgement) {
        let result = &judgement.result;
        let is_suspect = |labels: &[String]| labels.iter().any(|label| label == UNTRUSTED || label == SECRET);
        if result.fields.is_empty()
            || judgement.verdict == Verdict::Deny
            || !matches!(request.operation(), Operation::Tool { .. } | Operation::Syscall { .. })
            || is_suspect(&result.labels)
            || request.carries().is_secret()
        {
            return;
        }
        let is_trusted = |field: &&FieldRule| {
            field.replace_defaults
                && !result.fields.iter().any(|other| is_suspect(&other.labels) && field.overlaps(&other.at))
        };
        let fields: Vec<_> = result
            .fields
            .iter()
            .filter(|field| field.adds_to.is_some())
            .filter(is_trusted)
            .cloned()
            .collect();
        if !fields.is_empty()
            && let Some(echoes) = echoes(request)
        {
            self.0.entry(ticket).or_insert(SetAddition { fields, echoes });
        }
    }

    pub(super) fn forget(&mut self, ticket: Ticket) {
        self.0.remove(&ticket);
    }
}

fn echoes(request: &CapabilityRequest<'_>) -> Option<HashSet<String>> {
    let (mut echoes, mut size) = (HashSet::new(), 0);
    for argument in request.arguments().filter(|argument| argument.labels().is_untrusted()) {
        gather(&argument.name().into(), &mut echoes, &mut size);
        gather(argument.value(), &mut echoes, &mut size);
    }
    (size <= MOST_STEERED_BYTES).then_some(echoes)
}

fn gather(value: &Data, echoes: &mut HashSet<String>, size: &mut usize) {
    *size += 8 + value.as_bytes().map_or(0, <[u8]>::len);
    match value {
        _ if *size > MOST_STEERED_BYTES => {}
        Data::List(items) => items.iter().for_each(|item| gather(item, echoes, size)),
        Data::Map(fields) => fields.iter().for_each(|(key, item)| {
            gather(&key.as_str().into(), echoes, size);
            gather(item, echoes, size);
        }),
        Data::Bytes(bytes) => gather(&String::from_utf8_lossy(bytes).into_owned().into(), echoes, size),
        _ => {
            let mut add = |text: &str| _ = echoes.insert(fold(text.trim()).into_owned());
            member(value).iter().for_each(|whole| add(whole));
            value.as_str().iter().for_each(|text| mentions(text, &mut add));
        }
    }
}

impl SetAddition {
    fn additions(&self, result: &Labelled) -> Sets {
        let mut sets = Sets::default();
        // The tool's own labels on a part stay, whatever a source says.
        let suspect =
            || result.marks().iter().filter(|mark| mark.source().has(UNTRUSTED) || mark.source().has(SECRET));
        for field in self.fields.iter().filter(|field| !suspect().any(|mark| field.overlaps(mark.at()))) {
            let Some(set) = &field.adds_to else { continue };
            field.visit(result.data(), &mut |value| {
                if let Some(member) = member(value)
                    .filter(|member| self.echoes.is_empty() || !self.echoes.contains(&*fold(member.trim())))
                {
                    sets.insert(set, member.into_owned());
                }
            });
        }
        sets
    }
}

impl Run {
    /// Adds what `outcome` has for sets, before the script is given it.
    pub(super) fn feed_sets(&mut self, ticket: Ticket, outcome: &Outcome) -> Result<(), Stop> {
        match (self.host.set_additions.0.remove(&ticket), outcome) {
            (Some(feed), Outcome::Done(result)) => {
                self.add_to_sets(&feed.additions(result)).map_err(Stop::Fatal)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn add_to_sets(&self, more: &Sets) -> Result<(), Failure> {
        let protections = &self.host.protections;
        if protections.read(|kept| kept.sets.covers(more)) {
            return Ok(());
        }
        protections.change(|kept| kept.sets.join(more)).map_err(|error| Failure::unrecorded(&error.into()))
    }
}
