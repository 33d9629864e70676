//! The calls that wait together with the one that a person is asked about.

use std::fmt;

use tidegate_capability::{CapabilityRequest, SECRET, Verdict};

use super::Run;
use super::requests::summarise;
use crate::report::Printable;
use crate::{ArgumentRecord, Question, RequestRecord};

/// A call that the script has made and not begun, and that the policy would now ask about.
#[derive(Clone, Debug)]
pub struct Upcoming {
    request: RequestRecord,
    arguments: Vec<ArgumentRecord>,
}

impl Upcoming {
    /// Whether `question` is about this very call, for the same reason, so that one answer serves both.
    pub fn is(&self, question: &Question) -> bool {
        let (own, asked) = (&self.request, question.request());
        question.can_remember()
            && (own.capability, &own.target, &own.rule) == (asked.capability, &asked.target, &asked.rule)
            && self.arguments == question.arguments
    }
}

impl fmt::Display for Upcoming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let request = &self.request;
        write!(f, "{} {}, at line {}", request.capability, Printable(&request.target), request.line)?;
        request.reason.iter().try_for_each(|reason| write!(f, "\n  why: {}", Printable(reason)))?;
        self.arguments.iter().try_for_each(|argument| write!(f, "\n  argument {argument}"))
    }
}

impl Run {
    /// Nothing is recorded or charged. Each call is judged again when it begins.
    pub(crate) fn upcoming(&mut self) -> Vec<Upcoming> {
        let layers = self.host.context.layers();
        let asked = |request: CapabilityRequest<'_>| {
            let judgement = layers.judge(&request).0;
            let arguments: Vec<_> =
                request.arguments().map(|argument| ArgumentRecord::of(&argument)).collect();
            let has_secret = arguments.iter().any(|argument| argument.sources.has(SECRET));
            let request = RequestRecord {
                rule: judgement.rule,
                ..summarise(&request, Verdict::Ask, judgement.reason.as_deref())
            };
            (judgement.verdict == Verdict::Ask && !judgement.asks_each_time && !has_secret)
                .then_some(Upcoming { request, arguments })
        };
        self.machine.upcoming().into_iter().filter_map(asked).collect()
    }
}
