//! A report as text for a model, with what outsiders wrote set apart.

use std::io;

use serde::{Deserialize, Serialize};
use tidegate_capability::{LabelSet, Labelled, Provenance, UNTRUSTED, Verdict, fence};

use super::{Report, Status};
use crate::tools::convert::{ExactJson, check_json};
use crate::tools::json_size;

/// Past this many, a script that alternates its sources has all the rest fenced together.
const MAX_STRETCHES: usize = 32;
/// A note can be far longer than the text that it stands for. Notes may add this many bytes to the output.
const MAX_NOTES: usize = 1 << 20;

/// What a script printed, and which stretches of it are untrusted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Output {
    text: String,
    untrusted: Vec<Stretch>,
    /// What a model reads in its place, where untrusted text is withheld.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    for_model: Option<Box<Output>>,
    /// The bytes that were not kept, after `text`.
    #[serde(default, skip_serializing_if = "is_zero")]
    left_out: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Stretch {
    start: usize,
    end: usize,
    sources: Provenance,
}

impl Output {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn push(&mut self, text: &str, labels: LabelSet<'_>) {
        let start = self.text.len();
        self.text.push_str(text);
        if !labels.is_untrusted() {
            return;
        }
        let (end, full) = (self.text.len(), self.untrusted.len() >= MAX_STRETCHES);
        let all = &self.text;
        match self.untrusted.last_mut().filter(|last| full || all[last.end..start].trim().is_empty()) {
            Some(last) => {
                last.end = end;
                join(&mut last.sources, labels);
            }
            None => self.untrusted.push(Stretch { start, end, sources: labels.to_provenance() }),
        }
    }

    /// Adds what a model may read of the text that was just pushed.
    pub(crate) fn push_for_model(&mut self, text: &str, labels: LabelSet<'_>) {
        let for_model = self.for_model.get_or_insert_default();
        if for_model.left_out > 0 || for_model.text.len() > self.text.len() + MAX_NOTES {
            for_model.left_out += text.len();
        } else {
            for_model.push(text, labels);
        }
    }

    fn render(&self, page: &mut String, max_bytes: usize) {
        if let Some(for_model) = &self.for_model {
            return for_model.render(page, max_bytes);
        }
        let (text, mut at) = (cut(&self.text, max_bytes), 0);
        for stretch in self.untrusted.iter().take_while(|stretch| stretch.start < text.len()) {
            let end = stretch.end.min(text.len());
            add(page, &text[at.min(stretch.start)..stretch.start], &Provenance::new());
            add(page, &text[stretch.start..end], &stretch.sources);
            // The fence has ended the line.
            at = end + usize::from(text[end..].starts_with('\n'));
        }
        add(page, &text[at..], &Provenance::new());
        note_cut(page, self.text.len() - text.len() + self.left_out);
    }
}

/// Adds the sources of `labels`, copying only those that are new.
pub(crate) fn join(sources: &mut Provenance, labels: LabelSet<'_>) {
    if labels.is_empty() {
        return;
    }
    for source in labels.sources() {
        if !sources.sources().contains(source) {
            sources.add(source.clone());
        }
    }
}

impl Report {
    /// The result as text for the model that wrote the script: output, value or error, and caught
    /// denials. Only the untrusted parts are fenced, or [withheld](crate::UntrustedText::Withheld). Each part is cut to `max_bytes`.
    pub fn render(&self, max_bytes: usize) -> String {
        let (mut page, ending) = (String::new(), &self.ending);
        page.extend(self.notice().map(|notice| format!("[{notice}]\n")));
        ending.output.render(&mut page, max_bytes);
        ending.stderr.render(&mut page, max_bytes);
        if let Some(error) = &ending.error_for_model {
            add_cut(&mut page, error.data().as_str().unwrap_or_default(), &error.provenance(), max_bytes);
        } else if let Some(error) = &ending.error {
            add_cut(&mut page, &error.to_string(), &ending.sources, max_bytes);
        } else if !self.value().is_null() {
            add_value(&mut page, ending.value_for_model.as_ref().unwrap_or(&ending.value), max_bytes);
        }
        self.add_notes(&mut page);
        if page.is_empty() { "(no output)\n".to_owned() } else { page }
    }

    fn add_notes(&self, page: &mut String) {
        let denials = self.requests.iter().filter(|request| request.decision == Verdict::Deny).count();
        let caught = denials.saturating_sub(usize::from(self.status() == Status::Denied));
        if caught > 0 {
            page.push_str(&format!("[the script went on after {caught} of its requests were denied]\n"));
        }
        if let Some(question) = self.question() {
            let (capability, line) = (question.request.capability, question.request.line);
            page.push_str(&format!(
                "[run {} waits for approval of {capability} at line {line}]\n",
                self.run_id()
            ));
        }
        if self.staged().is_some_and(|staged| !staged.applied) {
            page.push_str("[its writes were staged, and have not been applied]\n");
        }
    }
}

fn add_value(page: &mut String, value: &Labelled, max_bytes: usize) {
    // No character takes more than six times as much room in JSON as it does here.
    let may_fit = json_size::fits(value.data(), max_bytes.saturating_mul(8));
    if let Some(whole) = may_fit.then(|| value.fenced()).filter(|whole| whole.len() <= max_bytes) {
        return add(page, &whole, &Provenance::new());
    }
    // A cut could fall inside a fence, so what is kept gets one fence around it all.
    let mut start = Start { kept: Vec::new(), room: max_bytes, length: 0 };
    let _ = match check_json(value.data()) {
        Ok(()) => serde_json::to_writer(&mut start, &ExactJson(value.data())).map_err(io::Error::from),
        Err(_) => io::Write::write_fmt(&mut start, format_args!("{}", value.data())),
    };
    let kept = start.kept.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    add(page, kept, &value.provenance());
    note_cut(page, start.length - kept.len());
}

/// Keeps the start of what is written, and counts it all.
struct Start {
    kept: Vec<u8>,
    room: usize,
    length: usize,
}

impl io::Write for Start {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.length < self.room {
            self.kept.extend_from_slice(&bytes[..bytes.len().min(self.room - self.length)]);
        }
        self.length += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn cut(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

fn add_cut(page: &mut String, text: &str, sources: &Provenance, max_bytes: usize) {
    let kept = cut(text, max_bytes);
    add(page, kept, sources);
    note_cut(page, text.len() - kept.len());
}

fn note_cut(page: &mut String, bytes: usize) {
    if bytes > 0 {
        page.push_str(&format!("[{bytes} more bytes were left out]\n"));
    }
}

/// Adds `text` as whole lines, fenced if any of `sources` is untrusted.
fn add(page: &mut String, text: &str, sources: &Provenance) {
    if text.trim().is_empty() {
        return;
    }
    if sources.has(UNTRUSTED) {
        let untrusted = sources.sources().iter().filter(|source| source.has(UNTRUSTED));
        let origins: Vec<_> = untrusted.map(|source| source.origin()).collect();
        page.push_str(&fence(text.trim_end_matches('\n'), &origins.join(", ")));
    } else {
        page.push_str(text);
    }
    if !page.ends_with('\n') {
        page.push('\n');
    }
}
