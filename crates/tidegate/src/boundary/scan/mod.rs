//! The threat scan: a deterministic look at what leaves a run.
//!
//! It catches accidents and lazy attacks. A script that encodes a secret gets past it; labels are
//! what stop that.

mod blobs;
mod credentials;
pub(crate) mod excerpt;
mod links;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use tidegate_capability::{CapabilityRequest, Data, Floor, Operation, Target};

use crate::boundary::settings::ScanSettings;
use crate::threads::pace::Pace;

/// How far back from the end of a file a finding can begin that an append completes.
pub(crate) const OVERLAP: usize = 512;

const PART: usize = 1 << 17;

/// Each part is scanned with this much of its neighbours, which is more than any finding needs.
const MARGIN: usize = 2048;

/// The checks that the settings ask for.
#[derive(Debug)]
pub(crate) struct Scanner {
    /// In lower case. `None` lets links go anywhere.
    hosts: Option<Vec<String>>,
    blobs: bool,
}

/// What was found and where. It never holds the text itself.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    kind: &'static str,
    line: usize,
}

struct Match {
    kind: &'static str,
    span: Range<usize>,
}

impl Scanner {
    pub fn new(settings: &ScanSettings) -> Self {
        let hosts =
            settings.urls.as_ref().map(|hosts| hosts.iter().map(|host| host.to_lowercase()).collect());
        Self { hosts, blobs: settings.blobs }
    }

    /// A name is no link, so it is searched for credentials alone.
    pub fn scan_name(&self, name: &str) -> Option<Finding> {
        credentials::find(name.as_bytes(), &(0..name.len())).map(|found| Finding::new(&[], found.kind))
    }

    /// Scans `text[from..]`. What precedes it is already out, and counts only where the new part
    /// completes it.
    pub fn scan_from(&self, text: &[u8], from: usize) -> Option<Finding> {
        self.scan_paced(text, from, &Pace::default())
    }

    /// Goes through a long text in parts, and looks at the deadline between them.
    fn scan_paced(&self, text: &[u8], from: usize, pace: &Pace<'_>) -> Option<Finding> {
        let parts = (from..text.len()).step_by(PART).map(|start| start..text.len().min(start + PART));
        parts.take_while(|part| pace.allows(part.len())).find_map(|part| {
            let start = part.start.saturating_sub(if part.start == from { OVERLAP } else { MARGIN });
            let window = &text[start..text.len().min(part.end + MARGIN)];
            let part = part.start - start..part.end - start;
            let found = credentials::find(window, &part)
                .or_else(|| links::find(window, &part, self.hosts.as_deref()?))
                .or_else(|| self.blobs.then(|| blobs::find(window, &part)).flatten())?;
            Some(Finding::new(text.get(from..start + found.span.start).unwrap_or_default(), found.kind))
        })
    }

    /// The boundary has already bounded how deep `data` nests.
    fn scan_data(&self, data: &Data, pace: &Pace<'_>) -> Option<Finding> {
        match data {
            _ if !pace.allows(1) => None,
            Data::List(items) => items.iter().find_map(|item| self.scan_data(item, pace)),
            Data::Map(fields) => fields.iter().find_map(|(name, value)| {
                self.scan_paced(name.as_bytes(), 0, pace).or_else(|| self.scan_data(value, pace))
            }),
            _ => self.scan_paced(data.as_bytes()?, 0, pace),
        }
    }
}

impl Floor for Scanner {
    fn refuses(&self, request: &CapabilityRequest<'_>) -> Option<String> {
        // Where a request goes is the policy's to judge, so its target is no link.
        if let Some(finding) = self.scan_name(request.target()) {
            return Some(finding.refusal("the target"));
        }
        let is_http = matches!(request.operation(), Operation::Http(_));
        let is_file = matches!(request.operation().subject().1, Target::Path(_));
        let pace = Pace::new(request.context());
        let refusal = request.arguments().find_map(|argument| {
            if let Some(finding) = self.scan_paced(argument.name().as_bytes(), 0, &pace) {
                return Some(finding.refusal("an argument's name"));
            }
            if is_http && argument.name() == "url" || is_file && argument.name() != "content" {
                return None;
            }
            Some(
                self.scan_data(argument.value(), &pace)?
                    .refusal(format_args!("`{:.80}`", argument.shown_name())),
            )
        });
        refusal.or_else(|| pace.is_late().then(|| Pace::TOO_LATE.to_owned()))
    }
}

impl Match {
    fn overlaps(&self, part: &Range<usize>) -> bool {
        self.span.end > part.start && self.span.start < part.end
    }
}

impl Finding {
    fn new(before: &[u8], kind: &'static str) -> Self {
        Self { kind, line: memchr::memchr_iter(b'\n', before).count() + 1 }
    }

    /// The reason for a denial, where `place` names the argument or file.
    pub fn refusal(&self, place: impl fmt::Display) -> String {
        format!("the threat scan found {} on line {} of {place}; leave it out", self.kind, self.line)
    }
}

/// `text` with each credential replaced, for reports that quote a refused request.
pub(crate) fn redact_credentials(text: &str) -> Cow<'_, str> {
    let mut found: Vec<_> = credentials::all(text.as_bytes()).collect();
    if found.is_empty() {
        return text.into();
    }
    found.sort_by_key(|found| found.span.start);
    let (mut clean, mut done) = (String::new(), 0);
    for found in found {
        if found.span.end > done {
            // Both ends are at ASCII characters, so they are boundaries.
            clean += text.get(done..found.span.start).unwrap_or_default();
            clean += &format!("[{}]", found.kind);
            done = credentials::end_of(text.as_bytes(), &found);
            // A script's later lines keep their numbers, by which requests name them.
            clean.extend(text.get(found.span.start..done).unwrap_or_default().matches(['\r', '\n']));
        }
    }
    (clean + text.get(done..).unwrap_or_default()).into()
}

/// The longest stretches of bytes that satisfy `belongs`.
fn runs(text: &[u8], belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(|&byte| belongs(byte))?;
        at = start + text[start..].iter().take_while(|&&byte| belongs(byte)).count();
        Some(start..at)
    })
}
