//! A rule's `target`, read as its capability requires.

use tidegate_capability::{Capability, CapabilityRequest, HttpUrl, NormalPath, Operation};

use super::Side;
use super::url::{UrlParts, UrlPattern};
use crate::boundary::glob::{Glob, Reach};
use crate::boundary::path_names::fold;

/// The words that a script can't use as a name.
pub(crate) const KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def",
    "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is",
    "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

/// What a request is about, prepared once for all rules.
pub(crate) enum Subject<'a> {
    Text(&'a str),
    Url(Box<UrlParts>),
    /// A listing of keys or variables. Each name in it is judged by itself afterwards.
    Listing,
}

impl<'a> Subject<'a> {
    pub fn of(request: &CapabilityRequest<'a>) -> Self {
        match (request.url(), request.operation()) {
            (Some(url), _) => Self::Url(Box::new(UrlParts::of(url))),
            (_, Operation::MemoryKeys | Operation::EnvNames) => Self::Listing,
            _ => Self::Text(request.target()),
        }
    }

    /// From a target that is already normalised.
    pub fn named(capability: Capability, target: &'a str) -> Self {
        match capability {
            Capability::MemoryRead | Capability::Env if target.is_empty() => Self::Listing,
            Capability::Network => HttpUrl::parse(target)
                .map_or(Self::Text(target), |url| Self::Url(Box::new(UrlParts::of(&url)))),
            _ => Self::Text(target),
        }
    }

    pub fn text(&self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct TargetPattern {
    pub written: String,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Path(Glob),
    Name(Glob),
    /// The name of a tool or an agent in a rule that restricts: as written, and as a script spells it.
    Callee(Glob, Glob),
    Program(Glob),
    Url(UrlPattern),
}

impl TargetPattern {
    pub fn new(capability: Capability, pattern: &str, side: Side) -> Result<Self, String> {
        if pattern.is_empty() {
            return Err("it is empty; leave `target` out to match any".to_owned());
        }
        let mut written = pattern.to_owned();
        let kind = match capability {
            Capability::FsRead | Capability::FsWrite => {
                written = normalise(pattern)?;
                // A rule that restricts a folder covers what is in it. A final `*` asks for one level.
                let spelling = match (side, written.rsplit('/').next()) {
                    (Side::Grants, _) => written.as_str().into(),
                    (Side::Restricts, Some("*" | ".")) => fold(&written),
                    (Side::Restricts, _) if written.ends_with("**") => fold(&written),
                    (Side::Restricts, _) => format!("{}/**", fold(&written)).into(),
                };
                Kind::Path(Glob::new(&spelling, Reach::Segment)?)
            }
            Capability::Network => Kind::Url(UrlPattern::new(pattern, side)?),
            // Otherwise `git*` would grant `git/../../bin/sh`.
            Capability::Subprocess if side == Side::Grants && pattern != "*" => {
                Kind::Program(Glob::new(pattern, Reach::Segment)?)
            }
            Capability::Subprocess => Kind::Program(Glob::new(&fold(pattern), Reach::Anything)?),
            Capability::Clock | Capability::Random if !matches!(pattern, "*" | "**") => {
                return Err(format!("{capability} has no targets"));
            }
            Capability::ToolInvoke | Capability::AgentCall if side == Side::Restricts => {
                let glob = Glob::new(pattern, Reach::Anything)?;
                Kind::Callee(glob.clone(), glob.respelled(as_in_a_script))
            }
            _ => Kind::Name(Glob::new(pattern, Reach::Anything)?),
        };
        Ok(Self { written, kind })
    }

    pub fn matches(&self, subject: &Subject<'_>, side: Side) -> bool {
        match (&self.kind, subject, side) {
            (Kind::Name(glob), Subject::Text(name), _) => glob.matches(name),
            (Kind::Callee(written, spelled), Subject::Text(name), _) => {
                written.matches(name) || script_spellings(name).iter().any(|name| spelled.matches(name))
            }
            (Kind::Path(_), Subject::Text(path), Side::Restricts) if self.written == "." => {
                !path.starts_with('/')
            }
            // The workspace itself has no name for `*` or `.*` to match.
            (Kind::Path(glob), Subject::Text("."), _) => self.written == "." || glob.matches_everything(),
            (Kind::Path(glob) | Kind::Program(glob), Subject::Text(text), Side::Grants) => glob.matches(text),
            (Kind::Path(glob), Subject::Text(path), Side::Restricts) => glob.matches(&fold(path)),
            (Kind::Program(glob), Subject::Text(program), Side::Restricts) => {
                let program = fold(program);
                glob.matches(&program) || program.rsplit('/').next().is_some_and(|name| glob.matches(name))
            }
            (Kind::Url(pattern), Subject::Url(url), _) => pattern.matches(url, side),
            (_, Subject::Listing, _) => side == Side::Grants || self.matches_everything(),
            _ => side == Side::Restricts || self.matches_everything(),
        }
    }

    pub fn names_host(&self) -> bool {
        matches!(&self.kind, Kind::Url(pattern) if pattern.names_host())
    }

    /// Whether it leaves the choice of file, name, program or host wholly to the script.
    pub fn is_broad(&self) -> bool {
        matches!(&self.kind, Kind::Url(pattern) if pattern.any_host()) || self.matches_everything()
    }

    fn matches_everything(&self) -> bool {
        match &self.kind {
            Kind::Path(glob) | Kind::Name(glob) | Kind::Callee(glob, _) | Kind::Program(glob) => {
                glob.matches_everything()
            }
            Kind::Url(pattern) => pattern.matches_everything(),
        }
    }

    fn glob(&self) -> Option<&Glob> {
        match &self.kind {
            Kind::Path(glob) | Kind::Name(glob) | Kind::Callee(glob, _) | Kind::Program(glob) => Some(glob),
            Kind::Url(_) => None,
        }
    }

    fn covers(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Url(ours), Kind::Url(theirs)) => ours.covers(theirs),
            _ => self.glob().zip(other.glob()).is_some_and(|(ours, theirs)| ours.covers(theirs)),
        }
    }
}

fn as_in_a_script(c: char) -> char {
    if c.is_alphanumeric() || c == '.' { c } else { '_' }
}

/// How scripts write the tool `name`: `up.delete-event` is `up.delete_event` or `up_delete_event`, and
/// `import` is `import_`.
fn script_spellings(name: &str) -> [String; 3] {
    let dotted: String = name.chars().map(as_in_a_script).collect();
    let part = |part: &str| if KEYWORDS.contains(&part) { format!("{part}_") } else { part.to_owned() };
    [dotted.split('.').map(part).collect::<Vec<_>>().join("."), dotted.replace('.', "_"), dotted]
}

/// Spells a path pattern as requests spell paths.
fn normalise(pattern: &str) -> Result<String, String> {
    if pattern.split('/').any(|segment| segment == "..") || pattern.starts_with("~/") {
        return Err("paths are relative to the workspace; another folder needs a [[mount]]".to_owned());
    }
    let backslash =
        |(at, _): (usize, _)| pattern[at + 1..].starts_with(|c: char| c.is_alphanumeric() || c == '.');
    if pattern.match_indices('\\').any(backslash) || pattern.contains("\\**") {
        return Err("separate folders with `/`".to_owned());
    }
    let whole_folder = if pattern.ends_with('/') { format!("{pattern}**") } else { pattern.to_owned() };
    let path = NormalPath::from_script(&whole_folder).map_err(|error| error.to_string())?;
    Ok(path.as_str().to_owned())
}

/// The patterns of one rule. With none, it matches any target.
#[derive(Clone, Debug)]
pub(crate) struct Targets {
    pub patterns: Vec<TargetPattern>,
    pub side: Side,
}

impl Targets {
    pub fn matches(&self, subject: &Subject<'_>) -> bool {
        self.patterns.is_empty() || self.patterns.iter().any(|pattern| pattern.matches(subject, self.side))
    }

    pub fn matches_by_host(&self, subject: &Subject<'_>) -> bool {
        self.patterns.iter().any(|pattern| pattern.names_host() && pattern.matches(subject, self.side))
    }

    pub fn matches_everything(&self) -> bool {
        self.patterns.is_empty() || self.patterns.iter().any(TargetPattern::matches_everything)
    }

    pub fn is_broad(&self) -> bool {
        self.patterns.is_empty() || self.patterns.iter().any(TargetPattern::is_broad)
    }

    /// The same patterns as an allow would read them.
    pub fn read_plainly(&self, capability: Capability) -> Self {
        let plain = |pattern: &TargetPattern| {
            TargetPattern::new(capability, &pattern.written, Side::Grants).unwrap_or_else(|_| pattern.clone())
        };
        Self { patterns: self.patterns.iter().map(plain).collect(), side: Side::Grants }
    }

    /// Whether all that `other` matches is surely matched by this.
    pub fn covers(&self, other: &Self) -> bool {
        let covered = |theirs| self.patterns.iter().any(|ours| ours.covers(theirs));
        self.matches_everything() || (!other.patterns.is_empty() && other.patterns.iter().all(covered))
    }

    /// Whether some target might match both. `false` is sure.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let overlap = |ours: &TargetPattern, theirs: &TargetPattern| {
            ours.glob().zip(theirs.glob()).is_none_or(|(ours, theirs)| ours.may_overlap(theirs))
        };
        let mut pairs =
            self.patterns.iter().flat_map(|ours| other.patterns.iter().map(move |theirs| (ours, theirs)));
        self.patterns.is_empty()
            || other.patterns.is_empty()
            || pairs.any(|(ours, theirs)| overlap(ours, theirs))
    }

    /// The literal start and end of each way to match, for the index. URLs and programs have none:
    /// they match under several spellings, and their effects dwarf the cost of trying every rule.
    pub fn ends(&self) -> Option<Vec<(&str, &str)>> {
        let mut ends = Vec::new();
        for pattern in &self.patterns {
            match &pattern.kind {
                Kind::Path(_) if pattern.written == "." => return None,
                Kind::Path(glob) | Kind::Name(glob) => ends.extend(glob.ends()),
                // Spellings differ from the first character that is no letter or digit.
                Kind::Callee(glob, _) => ends.extend(glob.ends().map(|(start, _)| {
                    (start.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default(), "")
                })),
                Kind::Program(_) | Kind::Url(_) => return None,
            }
        }
        (!ends.is_empty()).then_some(ends)
    }
}
