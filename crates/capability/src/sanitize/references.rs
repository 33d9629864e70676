//! Text that makes a site act: links, mentions and closing keywords.

use alloc::string::String;

use crate::HttpUrl;

const REMOVED: &str = "[link removed]";
const CLOSING_WORDS: [&str; 12] = [
    "close",
    "closes",
    "closed",
    "closing",
    "fix",
    "fixes",
    "fixed",
    "fixing",
    "resolve",
    "resolves",
    "resolved",
    "resolving",
];

/// `text` without links to other than `allowed` hosts, and with mentions and closing keywords defused.
pub(super) fn defuse(text: &str, allowed: &[String]) -> String {
    let text = remove_links(text, allowed);
    let mut clean = String::with_capacity(text.len());
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        let is_mention = token == "@"
            && !clean.ends_with(|c: char| c.is_ascii_alphanumeric())
            && after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        clean.push_str(token);
        rest = after;
        if is_mention {
            clean.push(' ');
        } else if CLOSING_WORDS.iter().any(|closing| token.eq_ignore_ascii_case(closing)) {
            let reference = after.trim_start_matches(|c: char| c.is_whitespace() || ":*_".contains(c));
            if names_an_issue(reference) {
                clean.push_str(&after[..after.len() - reference.len()]);
                clean.push_str("(ref) ");
                rest = reference;
            }
        }
    }
    clean
}

fn names_an_issue(text: &str) -> bool {
    let text = ["issue ", "issues "].iter().find_map(|word| strip_start(text, word)).unwrap_or(text);
    let repository =
        text.bytes().take(200).take_while(|c| c.is_ascii_alphanumeric() || b"/._-".contains(c)).count();
    let number = text[repository..].strip_prefix('#').or_else(|| strip_start(text, "gh-"));
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
        || ["http://", "https://"].iter().any(|scheme| strip_start(text, scheme).is_some())
}

fn strip_start<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    text.split_at_checked(start.len())
        .filter(|(own, _)| own.eq_ignore_ascii_case(start))
        .map(|(_, rest)| rest)
}

fn remove_links(text: &str, allowed: &[String]) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut rest = text;
    // Whether a Markdown link's destination could start here, where more counts as a link.
    let mut destination = false;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        let is_link = (word > 0 && after.starts_with("://"))
            || (token.eq_ignore_ascii_case("www") && after.starts_with('.'))
            || (destination
                && word > 0
                && after.starts_with(':')
                && !after[1..].starts_with(char::is_whitespace))
            || (destination && (rest.starts_with("//") || rest.starts_with("/\\") || first == '\\'));
        if is_link {
            let end = rest.find(|c: char| c.is_whitespace() || "<>\"'`)]".contains(c)).unwrap_or(rest.len());
            let link = rest[..end].trim_end_matches(['.', ',', ';', '!', '?']);
            clean.push_str(if is_allowed(link, &rest[link.len()..], allowed) { link } else { REMOVED });
            (rest, destination) = (&rest[link.len()..], false);
            continue;
        }
        destination = match first {
            '(' | ':' => clean.ends_with(']'),
            _ => destination && (first.is_whitespace() || first == '<'),
        };
        clean.push_str(token);
        rest = after;
    }
    clean
}

/// Parsers disagree about where a link ends and what a backslash means, so anything doubtful is refused.
fn is_allowed(link: &str, after: &str, allowed: &[String]) -> bool {
    let Ok(url) = HttpUrl::parse(link) else { return false };
    let host_may_go_on = link.matches('/').count() < 3 && {
        let more = after.trim_start_matches(['.', ',', ';', '!', '?', ')', ']', '"', '\'', '`', '>']);
        !more.is_empty() && !more.starts_with(char::is_whitespace)
    };
    let doubtful = url.has_userinfo() || host_may_go_on || link.contains(['\\', '[', '(']);
    let host = url.host();
    !doubtful
        && allowed.iter().any(|pattern| match pattern.strip_prefix('*') {
            Some(ending) => ending.starts_with('.') && host.ends_with(ending),
            None => host == pattern,
        })
}
