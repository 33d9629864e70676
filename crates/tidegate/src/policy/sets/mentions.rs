//! The things that a person names in a sentence.
//!
//! Each is taken whole, and only where it can hardly be an ordinary word: "June 13" names no file `13`.

use std::net::IpAddr;

use tidegate_capability::HttpUrl;

use super::{LONGEST_MEMBER, is_address, is_dotted_name};

const SHORTEST_IDENTIFIER: usize = 8;
const LONGEST_PHRASE: usize = 512;
const QUOTES: [(char, char); 7] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('«', '»'), ('„', '“')];

/// Gives `found` each mail address, URL, host, file name, quoted phrase and long identifier in `text`.
pub(crate) fn mentions(text: &str, found: &mut impl FnMut(&str)) {
    quoted_phrases(text, found);
    for word in text.split(|c: char| c.is_whitespace() || "<>\"`“”«»，。、；（）".contains(c)) {
        if word.len() > LONGEST_MEMBER {
            continue;
        }
        let lower = word.to_ascii_lowercase();
        let link = ["https://", "http://", "www."].iter().filter_map(|start| lower.find(start)).min();
        let link = link.filter(|at| word[..*at].chars().next_back().is_none_or(|c| "([{'‘*:".contains(c)));
        // `[text](link)` holds two, and `www.` may begin a mail address.
        let (before, rest) =
            word.split_at(link.filter(|at| !is_address(trim(&word[*at..]))).unwrap_or(word.len()));
        rest.split("](").for_each(|part| url(part, found));
        for part in before.split(|c| "()[]{},;:!?|".contains(c)).map(trim) {
            if is_address(part) || is_host_or_file(part) || is_identifier(part) {
                found(part);
                // A request has its path in this form.
                part.strip_prefix("./").into_iter().for_each(&mut *found);
            }
        }
    }
}

/// Without the punctuation of the sentence around it.
fn trim(word: &str) -> &str {
    let word =
        word.trim_start_matches(['\'', '‘', '*', '#']).trim_end_matches(['.', ',', '\'', '’', '*', '…']);
    word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word)
}

fn url(text: &str, found: &mut impl FnMut(&str)) {
    let is_closing = |c: char| ".,;:!?'’*]}…".contains(c);
    let mut text = text.trim_end_matches(is_closing);
    // A bracket that the URL did not open closes the sentence's.
    for _ in 0..text.matches(')').count().saturating_sub(text.matches('(').count()) {
        text = text.strip_suffix(')').unwrap_or(text).trim_end_matches(is_closing);
    }
    let parsed = HttpUrl::parse(text);
    if let Ok(url) = &parsed {
        // A network request has its URL in this form.
        found(url.as_str());
    }
    if let Ok(url) = parsed.or_else(|_| HttpUrl::parse(&format!("https://{text}"))) {
        found(text);
        found(url.host());
    }
}

fn is_host_or_file(word: &str) -> bool {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "._-+/~\\".contains(c));
    let is_rooted =
        ["/", "./", "../", "~/"].iter().any(|root| word.len() > root.len() && word.starts_with(root));
    // The last part starts with a letter, unlike that of 3.5, and "e.g" is too short.
    let is_named = |name: &str| {
        name.rsplit_once('.').is_some_and(|(stem, ending)| {
            ending.starts_with(char::is_alphabetic) && stem.len() + ending.len() > 2
        }) && !name.contains("..")
    };
    let mut segments = word.split(['/', '\\']);
    let starts_with_host =
        segments.clone().next().is_some_and(|first| is_dotted_name(first) && is_named(first));
    is_plain
        && (is_rooted
            || starts_with_host
            || segments.next_back().is_some_and(is_named)
            || word.parse::<IpAddr>().is_ok())
}

fn is_identifier(word: &str) -> bool {
    word.chars().count() >= SHORTEST_IDENTIFIER
        && word.contains(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_alphanumeric() || "-_+./".contains(c))
}

/// A quotation mark within a word, as in "don't", neither opens nor closes a phrase.
fn quoted_phrases(text: &str, found: &mut impl FnMut(&str)) {
    let mut done = 0;
    for (at, mark) in text.char_indices() {
        let Some((_, closing)) = QUOTES.iter().find(|(opening, _)| *opening == mark) else { continue };
        let rest = &text[at + mark.len_utf8()..];
        if at < done || text[..at].ends_with(char::is_alphanumeric) || rest.starts_with(char::is_whitespace) {
            continue;
        }
        let line = rest[..rest.floor_char_boundary(LONGEST_PHRASE)].split('\n').next().unwrap_or_default();
        let closes = |end: &usize| !rest[end + closing.len_utf8()..].starts_with(char::is_alphanumeric);
        if let Some(end) = line.match_indices(*closing).map(|(end, _)| end).find(closes) {
            found(&line[..end]);
            done = at + mark.len_utf8() + end + closing.len_utf8();
        }
    }
}
