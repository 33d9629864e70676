//! Others' text on a page. maud escapes all markup; this spells out what a reader would not see.

use maud::{Markup, html};
use tidegate::internal::{is_visible, write_json};
use tidegate::{Data, Source};

use crate::service::now_ms;

/// As much of one value or diff as goes on a page.
const MOST_SHOWN: usize = 256 << 10;

/// Text on one line. It is isolated, so that right-to-left letters can't reorder the page's own words.
pub(super) fn line(text: &str) -> Markup {
    html! { bdi { (spelt(text, |_| false)) } }
}

/// Text that keeps its line breaks and tabs.
pub(super) fn lines(text: &str) -> Markup {
    spelt(text, |character| matches!(character, '\n' | '\t'))
}

/// Each run of hidden characters becomes a mark, in a style that no text can imitate.
fn spelt(mut rest: &str, is_kept: fn(char) -> bool) -> Markup {
    let shows = |character| is_visible(character) || is_kept(character);
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let (plain, after) = rest.split_at(rest.find(|character| !shows(character)).unwrap_or(rest.len()));
        let (hidden, after) = after.split_at(after.find(shows).unwrap_or(after.len()));
        let codes: Vec<_> =
            hidden.chars().map(|character| format!("U+{:04X}", u32::from(character))).collect();
        pieces.push((plain, codes.join(" ")));
        rest = after;
    }
    html! { @for (plain, codes) in pieces { (plain) @if !codes.is_empty() { mark.unseen { (codes) } } } }
}

/// As much of `text` as fits in `most` bytes, and a warning if that is not all.
pub(super) fn cut(text: &str, most: usize) -> (&str, Markup) {
    let (shown, rest) = text.split_at(text.floor_char_boundary(most));
    (
        shown,
        html! { @if !rest.is_empty() { p.banner.warn { (rest.len()) " more bytes are NOT shown here. The JSON API has them." } } },
    )
}

/// Text as it is, and anything else as JSON.
pub(super) fn written(value: &Data) -> String {
    value.as_str().map_or_else(|| write_json(value).unwrap_or_else(|_| value.to_string()), str::to_owned)
}

/// A long value gets a box that scrolls, and says how long it is, so that its end can't go unnoticed.
pub(super) fn value(value: &Data) -> Markup {
    let whole = written(value);
    let ((shown, warning), count) = (cut(&whole, MOST_SHOWN), whole.lines().count());
    let is_long = count > 12 || whole.len() > 1000;
    html! {
        div.value.long[is_long] tabindex=[is_long.then_some(0)] { (lines(shown)) }
        @if is_long { p.quiet.small { (whole.len()) " bytes in " (counted(count as u64, "line")) ". Scroll to read it all." } }
        (warning)
    }
}

pub(super) fn diff(text: &str) -> Markup {
    let (shown, warning) = cut(text, MOST_SHOWN);
    html! {
        div.diff {
            // The page names the file already.
            @for row in shown.split_terminator('\n').skip(if shown.starts_with("--- ") { 2 } else { 0 }) {
                div.added[row.starts_with('+')].removed[row.starts_with('-')].place[row.starts_with('@')] { (lines(row)) }
            }
        }
        (warning)
    }
}

pub(super) fn sources(sources: &[Source]) -> Markup {
    html! {
        ul.sources {
            @for source in sources {
                li {
                    @for label in source.labels() { span.tag.warn { (line(label)) } " " }
                    "from " (line(&source.to_string()))
                }
            }
        }
    }
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn utc(time_ms: u64, format: &str) -> String {
    let time = jiff::Timestamp::from_millisecond(time_ms.try_into().unwrap_or(i64::MAX));
    time.unwrap_or(jiff::Timestamp::MAX).strftime(format).to_string()
}

/// Such as `5 minutes ago` or `in 2 hours`.
pub(super) fn when(time_ms: u64) -> Markup {
    let now = now_ms();
    let span = match now.abs_diff(time_ms) / 1000 {
        seconds @ 0..60 => counted(seconds, "second"),
        seconds @ 60..7200 => counted(seconds / 60, "minute"),
        seconds @ 7200..172_800 => counted(seconds / 3600, "hour"),
        seconds => counted(seconds / 86_400, "day"),
    };
    html! {
        time title=(utc(time_ms, "%Y-%m-%d %H:%M:%S UTC")) {
            @if now.abs_diff(time_ms) < 1000 { "just now" } @else if time_ms > now { "in " (span) } @else { (span) " ago" }
        }
    }
}
