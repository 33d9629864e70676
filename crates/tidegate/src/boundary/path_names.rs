//! Path names that the floor treats specially, compared as the most lenient file system would.

use std::borrow::Cow;

use tidegate_capability::WORKSPACE;
use unicode_normalization::UnicodeNormalization;

use crate::boundary::glob::{Glob, Reach};

/// The control plane: what is written here is later run, or obeyed, with more authority than the
/// script had. Each entry matches at any depth.
pub(crate) const DEFAULT_PROTECTED: &[&str] = &[
    ".git",
    ".github/workflows",
    ".gitlab-ci.yml",
    ".ci",
    ".claude",
    ".codex",
    ".cursor",
    ".mcp.json",
    ".tidegate",
];

/// One spelling for all the names that some file system takes to be the same: letter case, Unicode
/// forms, and the invisible characters that HFS+ ignores.
pub(crate) fn fold(path: &str) -> Cow<'_, str> {
    if path.is_ascii() {
        let has_upper = path.bytes().any(|byte| byte.is_ascii_uppercase());
        return if has_upper { path.to_ascii_lowercase().into() } else { path.into() };
    }
    let ignored = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    path.chars()
        .filter(|c| !ignored(c))
        .nfkc()
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .nfc()
        .collect()
}

/// Whether `name`, of one or more segments, occurs in `folded` as whole segments.
pub(crate) fn holds_segments(folded: &str, name: &str) -> bool {
    folded
        .match_indices(name)
        .any(|(at, _)| (at == 0 || folded[..at].ends_with('/')) && is_within(&folded[at..], name))
}

/// Whether `path` is `folder` or lies below it. `ws-next-door` is not within `ws`.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The globs of `[floor] protect`. A glob that matches a folder covers all that is below it.
#[derive(Debug)]
pub(crate) struct PathSet(Vec<(Glob, String)>);

impl PathSet {
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        let mut globs = Vec::new();
        for pattern in patterns {
            let folded = fold(pattern);
            let stem = folded.trim_start_matches("./").trim_end_matches('/');
            let stem = stem.strip_prefix(WORKSPACE).and_then(|rest| rest.strip_prefix('/')).unwrap_or(stem);
            let stem = stem.strip_suffix("/**").unwrap_or(stem);
            if stem
                .strip_prefix('/')
                .unwrap_or(stem)
                .split('/')
                .any(|segment| matches!(segment, "" | "." | ".."))
            {
                return Err(format!(
                    "{pattern:?} can match no path; write it relative to the workspace, like \"src/**\""
                ));
            }
            let glob = Glob::new(&format!("{stem}/**"), Reach::Segment);
            globs.push((glob.map_err(|why| format!("{pattern:?} is not a glob: {why}"))?, pattern.clone()));
        }
        Ok(Self(globs))
    }

    /// The first pattern that covers `folded`, as it was written.
    pub fn covering(&self, folded: &str) -> Option<&str> {
        self.0.iter().find(|(glob, _)| glob.matches(folded)).map(|(_, written)| written.as_str())
    }
}

/// Whether this is the name of a file that Tidegate fills, and then renames into place.
pub(crate) fn is_temporary(name: &str) -> bool {
    name.starts_with(".tidegate-") && name.ends_with(".tmp")
}
