//! Where a path in an argument leads, as the most lenient tool would read it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::boundary::path_names::fold;

/// Where a path starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Anchor {
    Root,
    /// In the tool's own folder.
    Here,
    /// In a folder above that, or at home.
    Elsewhere,
}

/// Whether some tool could take a segment of `text` for `..`. `decodes` also undoes escapes and other forms.
pub(super) fn climbs(text: &str, decodes: bool) -> bool {
    let has_parent = |text: &str| {
        let is_parent = |segment: &str| {
            let name = segment.split([';', '?', '#', '\0']).next().unwrap_or_default();
            name.trim().chars().filter(|c| !c.is_control()).eq("..".chars())
        };
        text.split(['/', '\\']).any(is_parent)
    };
    has_parent(text) || (decodes && (text.contains('%') || !text.is_ascii()) && has_parent(&decoded(text)))
}

/// Undoes percent-escapes twice, as a proxy and then a server may.
fn decoded(text: &str) -> String {
    let once = percent_decode_str(text).decode_utf8_lossy();
    fold(&percent_decode_str(&once).decode_utf8_lossy()).into_owned()
}

/// The places that `folded` may name.
pub(super) fn readings(folded: &str) -> Vec<(Anchor, String)> {
    let text = folded.trim().trim_matches(['"', '\'']);
    let lenient = |text: &str| text.replace('\\', "/").replace(char::is_control, "");
    let mut spellings = vec![Cow::Borrowed(text)];
    if text.contains(|c: char| c == '\\' || c == '%' || c.is_control()) {
        spellings.extend([lenient(text).into(), lenient(&decoded(text)).into()]);
    }
    spellings.iter().map(|spelling| resolve(spelling)).collect()
}

/// Its start, and the rest with no `.`, `..` or empty segment.
pub(super) fn resolve(path: &str) -> (Anchor, String) {
    let local = path.strip_prefix("file:").map(|rest| rest.strip_prefix("//localhost").unwrap_or(rest));
    let path = local.unwrap_or(path);
    let (mut anchor, path) = match path.as_bytes() {
        [b'/', ..] | [_, b':', b'/', ..] => (Anchor::Root, path),
        [b'~', ..] => (Anchor::Elsewhere, path.split_once('/').map_or(path, |(_, rest)| rest)),
        _ => (Anchor::Here, path),
    };
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if segments.pop().is_some() || anchor == Anchor::Root => {}
            ".." => anchor = Anchor::Elsewhere,
            name => segments.push(name),
        }
    }
    (anchor, segments.join("/"))
}
