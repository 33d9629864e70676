//! A glob on an argument's text, which may well be a path or a URL that a tool will resolve.

use tidegate_capability::HttpUrl;

use super::Side;
use super::path::{Anchor, climbs, resolve};
use super::url::{UrlParts, UrlPattern};
use crate::boundary::glob::{Glob, Reach, expand_braces};
use crate::boundary::path_names::fold;
use crate::threads::pace::Pace;

/// Longer text is not copied, and so is not read as a path or a URL.
const LONGEST_RESOLVED: usize = 1 << 20;
const PIECE: usize = 1 << 16;

#[derive(Clone, Debug)]
pub(crate) struct TextPattern {
    pub written: String,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Grants(Vec<Grant>),
    Restricts(Box<Restriction>),
}

impl TextPattern {
    pub fn new(pattern: &str, side: Side) -> Result<Self, String> {
        let whole = Glob::new(pattern, Reach::Word)?;
        let kind = match (side, expand_braces(pattern)?.as_slice()) {
            (Side::Grants, [only]) => Kind::Grants(vec![Grant::new(only, whole)?]),
            (Side::Grants, several) => {
                let grant = |each: &String| Grant::new(each, Glob::new(each, Reach::Word)?);
                Kind::Grants(several.iter().map(grant).collect::<Result<_, _>>()?)
            }
            (Side::Restricts, _) => Kind::Restricts(Box::new(Restriction::new(&fold(pattern))?)),
        };
        Ok(Self { written: pattern.to_owned(), kind })
    }

    pub fn matches(&self, text: &str, pace: &Pace<'_>) -> bool {
        pace.allows(16)
            && match &self.kind {
                Kind::Grants(grants) => grants.iter().any(|grant| grant.matches(text, pace)),
                Kind::Restricts(restriction) => restriction.matches(text, pace),
            }
    }

    pub fn matches_everything(&self) -> bool {
        match &self.kind {
            Kind::Grants(grants) => grants.iter().any(|grant| grant.glob.matches_everything()),
            Kind::Restricts(restriction) => restriction.plain.matches_everything(),
        }
    }
}

/// One alternative of an allow. Its wildcards can't climb out of a folder, nor move a URL's host or path.
#[derive(Clone, Debug)]
struct Grant {
    glob: Glob,
    /// Where its wildcards begin, back to the start of that segment. `None` if it can't be led astray.
    open_from: Option<usize>,
    url: Option<UrlShape>,
}

#[derive(Clone, Debug)]
struct UrlShape {
    authority: Glob,
    has_scheme: bool,
    has_user: bool,
    has_query: bool,
}

impl Grant {
    fn new(pattern: &str, glob: Glob) -> Result<Self, String> {
        let is_prose = pattern.contains(char::is_whitespace) && !pattern.contains(['/', '\\']);
        if is_prose || glob.is_literal() || glob.matches_everything() {
            return Ok(Self { glob, open_from: None, url: None });
        }
        let open_from = glob.ends().map(|(start, _)| start.rfind(['/', '\\']).map_or(0, |at| at + 1)).min();
        let after_scheme = without_scheme(pattern, "*");
        let rest = after_scheme.unwrap_or(pattern);
        let query = rest.find('?').filter(|at| rest[*at..].contains('=')).or(rest.find('#'));
        let authority = rest[..query.unwrap_or(rest.len())].split('/').next().unwrap_or_default();
        let dots = authority.matches('.').count() + usize::from(rest.len() > authority.len());
        let is_host = authority.contains('*') && !authority.contains('@') && dots >= 2;
        let url = match after_scheme.is_some() || is_host {
            true => Some(UrlShape {
                authority: Glob::new(authority, Reach::Word)?,
                has_scheme: after_scheme.is_some(),
                has_user: authority.contains('@'),
                has_query: query.is_some() || rest.ends_with("?*") || rest.ends_with("?**"),
            }),
            false => None,
        };
        Ok(Self { glob, open_from, url })
    }

    fn matches(&self, text: &str, pace: &Pace<'_>) -> bool {
        let matches = |glob: &Glob, text| glob.matches_while(text, &|work| pace.allows(work));
        if !matches(&self.glob, text) {
            return false;
        }
        let Some(open_from) = self.open_from else { return true };
        let stays_below = |text: &str| {
            let rest = text.get(open_from..).unwrap_or_default();
            // Text too long to decode may hold an escape or a letter that would be read as a dot.
            let is_long = rest.len() > LONGEST_RESOLVED;
            pace.allows(rest.len()) && !(is_long && self.url.is_some()) && !climbs(rest, !is_long)
        };
        let Some(shape) = &self.url else { return stays_below(text) };
        let located = text.split(['?', '#']).next().unwrap_or_default();
        let keeps_host = match without_scheme(text, "") {
            Some(rest) => {
                let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
                matches(&shape.authority, authority) && (shape.has_user || !authority.contains('@'))
            }
            None => {
                !shape.has_scheme && !text.split('/').next().unwrap_or_default().contains(['\\', '?', '#'])
            }
        };
        keeps_host
            && stays_below(located)
            && (shape.has_query || located.len() == text.len() || matches(&self.glob, located))
    }
}

/// What follows `scheme://`, where a scheme may also hold the characters in `also`.
fn without_scheme<'a>(text: &'a str, also: &str) -> Option<&'a str> {
    let rest =
        text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c) || also.contains(c));
    rest.strip_prefix("://").filter(|_| rest.len() < text.len())
}

/// A pattern of a deny or an ask, with the further patterns that other spellings of a place would match.
#[derive(Clone, Debug)]
struct Restriction {
    plain: Glob,
    names_address: bool,
    /// Whether it is plainly about a path or a URL, and not about words somewhere in a text.
    names_place: bool,
    /// The place, and all that is in it.
    places: Vec<Glob>,
    /// The same below any folder, for an absolute path: a tool's own base folder is not known.
    below_any: Vec<Glob>,
    /// The same as seen from each folder above it, for a relative path.
    from_above: Vec<Glob>,
    urls: Vec<UrlPattern>,
}

impl Restriction {
    fn new(pattern: &str) -> Result<Self, String> {
        let is_open = pattern.ends_with('*') && (pattern.starts_with('*') || !pattern.contains('/'));
        let is_words = pattern.contains(|c: char| c == '@' || c.is_whitespace()) && !pattern.contains('/');
        let mut this = Self {
            plain: Glob::new(pattern, Reach::Anything)?,
            names_address: pattern.contains('@'),
            names_place: !is_open && !is_words,
            places: Vec::new(),
            below_any: Vec::new(),
            from_above: Vec::new(),
            urls: Vec::new(),
        };
        expand_braces(pattern)?.iter().for_each(|alternative| this.add_place(alternative));
        Ok(this)
    }

    fn add_place(&mut self, pattern: &str) {
        let is_named = |stem: &str| stem.contains(|c| !"*?/".contains(c));
        let folder = |globs: &mut Vec<Glob>, stem: &str| {
            let both = [stem.to_owned(), format!("{stem}/**")].into_iter().filter(|_| is_named(stem));
            globs.extend(both.filter_map(|each| Glob::new(&each, Reach::Anything).ok()));
        };
        let stem =
            pattern.strip_suffix("/**").or(pattern.strip_suffix('/')).filter(|stem| !stem.ends_with(":/"));
        let stem = stem.unwrap_or(pattern);
        if pattern.starts_with("http://") || pattern.starts_with("https://") {
            self.urls.extend(UrlPattern::new(pattern, Side::Restricts));
            return folder(&mut self.places, stem);
        }
        if stem.starts_with('*') {
            let at_the_top = stem.trim_start_matches('*').strip_prefix('/');
            return [stem].into_iter().chain(at_the_top).for_each(|stem| folder(&mut self.places, stem));
        }
        let (anchor, path) = resolve(&stem.replace("\\\\", "/"));
        if anchor == Anchor::Root {
            folder(&mut self.places, &format!("/{path}"));
            let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
            [&*path].into_iter().chain(tails).for_each(|tail| folder(&mut self.from_above, tail));
        } else if is_named(&path) {
            folder(&mut self.places, &path);
            folder(&mut self.below_any, &format!("**/{path}"));
        }
    }

    fn matches(&self, text: &str, pace: &Pace<'_>) -> bool {
        if text.len() > LONGEST_RESOLVED {
            return (self.names_place && text.contains(['/', '\\'])) || self.matches_long(text, pace);
        }
        if !pace.allows(text.len()) {
            return false;
        }
        let any = |globs: &[Glob], text: &str| {
            globs.iter().any(|glob| glob.matches_while(text, &|work| pace.allows(work)))
        };
        let plain = |text: &str| any(std::slice::from_ref(&self.plain), text);
        let folded = fold(text);
        // One string can hold several addresses, and any of them may be the one refused.
        if plain(&folded) || plain(folded.trim()) || (self.names_address && addresses(&folded).any(plain)) {
            return true;
        }
        let as_place = |text: &str| plain(text) || any(&self.places, text);
        if let Some(is_match) = self.matches_url(text.trim(), as_place) {
            return is_match;
        }
        super::path::readings(&folded).iter().any(|(anchor, path)| {
            let rooted = format!("/{path}");
            (*anchor != Anchor::Here && any(&self.below_any, &rooted))
                || match anchor {
                    Anchor::Root => as_place(&rooted),
                    _ => as_place(path) || any(&self.from_above, path),
                }
        })
    }

    /// `None` if the text is no web address, or may be something else too.
    fn matches_url(&self, text: &str, as_place: impl Fn(&str) -> bool) -> Option<bool> {
        let located = text.split(['?', '#']).next().unwrap_or_default();
        if let Ok(url) = HttpUrl::parse(text).or_else(|_| HttpUrl::parse(located)) {
            let parts = UrlParts::of(&url);
            let query = url.query().map(|query| format!("?{}", fold(query))).unwrap_or_default();
            let by_text =
                parts.spellings().iter().any(|each| as_place(each) || as_place(&format!("{each}{query}")));
            return Some(by_text || self.urls.iter().any(|pattern| pattern.matches(&parts, Side::Restricts)));
        }
        let mut named = self.urls.iter().filter(|pattern| !pattern.any_host()).peekable();
        named.peek()?;
        // A tool may make sense of a URL that can't be parsed here, or supply the scheme.
        if text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("http")) && located.contains(':') {
            return Some(true);
        }
        let completed = ["https", "http"].map(|scheme| HttpUrl::parse(&format!("{scheme}://{located}")));
        let completed: Vec<_> = completed.iter().flatten().map(UrlParts::of).collect();
        named.any(|pattern| completed.iter().any(|url| pattern.matches(url, Side::Restricts))).then_some(true)
    }

    /// Folds the text piece by piece, since folding can make it many times longer.
    fn matches_long(&self, text: &str, pace: &Pace<'_>) -> bool {
        let whole = |text: &str| {
            let folded = || pieces(text).flat_map(|piece| fold(piece).chars().collect::<Vec<_>>());
            self.plain.matches_stream(folded, &|work| pace.allows(work))
        };
        let short = |part: &&str| part.len() <= LONGEST_RESOLVED && part.contains(['@', '＠', '﹫']);
        let mut parts = addresses(text).take_while(|part| pace.allows(part.len() + 1));
        whole(text)
            || (text.trim().len() < text.len() && whole(text.trim()))
            || (self.names_address && parts.any(|part| short(&part) && self.matches(part, pace)))
    }
}

/// The parts of `text` that could each be a mail address.
pub(crate) fn addresses(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '<' | '>'))
}

/// Cuts before an ASCII character where there is one near, since that joins nothing before it.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.floor_char_boundary(PIECE);
        let further = text.as_bytes()[end..].iter().take(256).position(u8::is_ascii).unwrap_or(0);
        let piece;
        (piece, text) = text.split_at(end + further);
        (!piece.is_empty()).then_some(piece)
    })
}
