//! Telling a database's address from a folder's path, and showing either.

use std::path::Path;

/// Whether `state` is meant as an address. A misspelt one counts, or it would become a folder with a
/// password in its name.
pub fn is_database(state: &Path) -> bool {
    let text = state.to_string_lossy();
    if is_keyword_list(&text) {
        return true;
    }
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    // A file of variables may leave its quotes on.
    let scheme = scheme.trim_start_matches(|c: char| c.is_whitespace() || "\"'\u{feff}".contains(c));
    let is_scheme =
        !scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-".contains(c));
    (is_scheme && rest.starts_with("//")) || ["postgres", "postgresql"].contains(&scheme)
}

/// PostgreSQL's other form of address, as in `host=db password=…`.
fn is_keyword_list(text: &str) -> bool {
    let names = text.split_whitespace().filter_map(|word| Some(word.split_once('=')?.0));
    names
        .filter(|name| ["host", "user", "password", "dbname"].contains(&name.trim_start_matches(['"', '\''])))
        .count()
        > 1
}

/// `state` without its password.
pub fn shown_state(state: &Path) -> String {
    let text = state.to_string_lossy();
    if !is_database(state) {
        return text.into_owned();
    }
    let Some(Parts { scheme, user, place, options, .. }) =
        Parts::of(&text).filter(|_| !is_keyword_list(&text))
    else {
        return "postgres://…".to_owned();
    };
    let is_shown = |option: &&str| {
        let name = percent_encoding::percent_decode_str(option.split('=').next().unwrap_or_default());
        !name.decode_utf8_lossy().contains("password")
    };
    let options = options.into_iter().filter(is_shown).collect::<Vec<_>>().join("&");
    let user = user.map(|user| format!("{user}@")).unwrap_or_default();
    format!("{scheme}://{user}{place}{}{options}", if options.is_empty() { "" } else { "?" })
}

/// An address, still percent-encoded.
pub(super) struct Parts<'a> {
    pub scheme: &'a str,
    pub user: Option<&'a str>,
    /// The hosts and the database's name.
    pub place: &'a str,
    pub options: Vec<&'a str>,
}

impl<'a> Parts<'a> {
    /// There are none if a piece of the password could be mistaken for something that errors quote.
    pub fn of(address: &'a str) -> Option<Self> {
        let (scheme, rest) = address.split_once("://")?;
        let (user, rest) = match rest.rsplit_once('@') {
            Some((credentials, _)) if credentials.contains(['@', '/', '?']) => return None,
            Some((credentials, rest)) => (credentials.split(':').next(), rest),
            None => (None, rest),
        };
        let (place, options) = rest.split_once('?').unwrap_or((rest, ""));
        Some(Self {
            scheme,
            user,
            place,
            options: options.split('&').filter(|one| !one.is_empty()).collect(),
        })
    }
}
