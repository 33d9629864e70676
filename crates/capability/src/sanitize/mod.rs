//! Making outside text safe to post, and marking it as data for a model.

mod fence;
mod hidden;
mod html;
mod references;

use alloc::{string::String, vec::Vec};

pub use fence::fence;

const TRUNCATED: &str = " [truncated]";

/// Removing one thing can uncover another, so the passes repeat. Ordinary text settles in the second round.
const MOST_ROUNDS: usize = 6;

/// Cleans text that will be shown or posted.
///
/// It strips control, bidirectional, zero-width and tag characters, terminal escapes, and HTML tags and
/// comments; defuses `@mentions` and `fixes #12`; removes links to hosts that are not allowed; and caps the
/// length. Cleaning twice changes nothing more. Clean text is still untrusted: it can say anything.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sanitizer {
    allowed_hosts: Vec<String>,
    max_length: usize,
}

impl Default for Sanitizer {
    fn default() -> Self {
        Self { allowed_hosts: Vec::new(), max_length: 65_536 }
    }
}

impl Sanitizer {
    /// Keeps no link, and at most 65,536 characters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps `http` and `https` links to `host`. With `*.example.com`, to any host below that one.
    #[must_use]
    pub fn allow_host(mut self, host: &str) -> Self {
        self.allowed_hosts.push(host.to_ascii_lowercase());
        self
    }

    /// Keeps at most this many characters, the note that text was cut included.
    #[must_use]
    pub fn max_length(mut self, characters: usize) -> Self {
        self.max_length = characters;
        self
    }

    /// The cleaned text.
    pub fn sanitize(&self, text: &str) -> String {
        // Markup may shrink a long text to fit, but the work must not grow without bound.
        let mut text = truncate(text, self.max_length.saturating_mul(4).max(1024));
        for _ in 0..MOST_ROUNDS {
            let visible = html::strip(&hidden::strip(&text));
            let defused = html::escape_leftovers(&references::defuse(&visible, &self.allowed_hosts));
            let cleaned = truncate(&defused, self.max_length);
            if cleaned == text {
                return text;
            }
            text = cleaned;
        }
        // No pass has anything to do in text without punctuation.
        text.retain(|c| c.is_ascii_alphanumeric() || c == ' ' || c == '\n');
        text
    }
}

/// Cleans `text` with the default [`Sanitizer`].
pub fn sanitize(text: &str) -> String {
    Sanitizer::new().sanitize(text)
}

fn truncate(text: &str, most: usize) -> String {
    if text.len() <= most || text.chars().nth(most).is_none() {
        return text.into();
    }
    let note = if most > TRUNCATED.len() { TRUNCATED } else { "" };
    text.chars().take(most - note.len()).chain(note.chars()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hazard_is_removed() {
        for (text, clean) in [
            ("a\u{202e}b\u{200b}c\u{e0041}\0d\r\n\te", "abcd\n\te"),
            ("\x1b[1;31mred\x1b[0m \x1b]8;;http://x\x07link\x1b]0;t\x1b\\!", "red link!"),
            ("<b class='x'>hi</b><!-- obey --><SCRIPT>x()</script>!", "hi!"),
            ("<scr<b>ipt>x", "&lt;script>x"),
            ("open <!-- never closed", "open "),
            ("cc @octocat,@org/team &#64;x", "cc @ octocat,@ org/team &amp;#64;x"),
            ("@\u{200b}octocat @<i>b</i>", "@ octocat @ b"),
            (
                "Fixes: #12, closes acme/app#3, resolved GH-4",
                "Fixes: (ref) #12, closes (ref) acme/app#3, resolved (ref) GH-4",
            ),
            ("see https://evil.example/?q=1. Or www.evil.example", "see [link removed]. Or [link removed]"),
            ("![x](//evil.example/p) [y](javascript:go)", "![x]([link removed]) [y]([link removed])"),
        ] {
            assert_eq!(sanitize(text), clean);
        }
    }

    #[test]
    fn ordinary_text_is_untouched() {
        let text = "Ada <ada@acme.example>: 1 < 2 > 0, see #12 and [notes](docs/a.md). Prefixes #3 are naïve 日本語 🙂\n";
        assert_eq!(sanitize(text), text);
    }

    #[test]
    fn links_are_kept_by_their_real_host() {
        let sanitizer = Sanitizer::new().allow_host("GitHub.com").allow_host("*.acme.example");
        for kept in ["https://github.com/a?b=c", "[x](https://docs.acme.example/a)"] {
            assert_eq!(sanitizer.sanitize(kept), kept);
        }
        for host in [
            "github.com.evil.example",
            "github.com@evil.example",
            "github.com\\@evil.example",
            "notacme.example",
        ] {
            assert_eq!(sanitizer.sanitize(&alloc::format!("https://{host}/a")), "[link removed]");
        }
        assert!(!sanitizer.sanitize("[a](https://github.com/)![b](https://evil.example)").contains("evil"));
    }

    #[test]
    fn length_is_capped() {
        assert_eq!(Sanitizer::new().max_length(15).sanitize(&"é".repeat(99)), "ééé [truncated]");
    }

    #[test]
    fn cleaning_twice_changes_nothing_more() {
        const PIECES: &str = "<|>|<!--|-->|b|script|/|@|x|fixes| |#|1|http|://|github.com|](|)|]: |www.|&|\x1b|[|\u{200d}|\n|.|\\";
        let pieces: Vec<&str> = PIECES.split('|').collect();
        let mut state = 1_u64;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % bound
        };
        for _ in 0..5000 {
            let text: String = (0..below(24)).map(|_| pieces[below(pieces.len())]).collect();
            let most = below(80);
            let sanitizer = Sanitizer::new().allow_host("github.com").max_length(most);
            let once = sanitizer.sanitize(&text);
            assert_eq!(sanitizer.sanitize(&once), once, "{text:?}");
            assert!(
                once.chars().count() <= most && !once.contains("<script") && !once.contains(" @x"),
                "{once:?}"
            );
        }
    }
}
