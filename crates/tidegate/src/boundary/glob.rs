//! Globs whose `*` stops where the kind of text says.
//!
//! Written here because no glob crate lets the caller choose those characters, and because
//! compiling a regular expression for each rule would outweigh the rest of start-up.

/// More alternatives than anyone writes, and few enough that `{a,b}{a,b}…` stays cheap.
const MOST_ALTERNATIVES: usize = 256;
const LONGEST_PATTERN: usize = 4096;

/// What `*`, `?` and a negated class may match. `**` always matches anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Any character.
    Anything,
    /// Anything but `/`. Also, `a/**/b` matches `a/b`, and `dir/**` matches `dir`.
    Segment,
    /// Nothing that could begin a second address, path or word.
    Word,
}

impl Reach {
    fn admits(self, c: char) -> bool {
        match self {
            Self::Anything => true,
            Self::Segment => c != '/',
            Self::Word => !(matches!(c, ',' | ';' | '@' | '/') || c.is_whitespace() || c.is_control()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Char(char),
    One,
    Class {
        negated: bool,
        ranges: Vec<(char, char)>,
    },
    Star,
    Deep,
    /// Lets the next two tokens, which are `**/` or `/**`, match nothing at all.
    Optional,
}

/// A pattern without braces, with its literal ends split off so that most texts fail at once.
#[derive(Clone, Debug)]
struct Branch {
    prefix: String,
    middle: Vec<Token>,
    suffix: String,
}

/// A compiled glob. Matching takes time linear in the text.
#[derive(Clone, Debug)]
pub(crate) struct Glob {
    branches: Vec<Branch>,
    reach: Reach,
}

impl Glob {
    pub fn new(pattern: &str, reach: Reach) -> Result<Self, String> {
        if pattern.len() > LONGEST_PATTERN {
            return Err(format!("a pattern may be at most {LONGEST_PATTERN} bytes long"));
        }
        let mut branches = Vec::new();
        for alternative in expand_braces(pattern)? {
            branches.push(Branch::new(tokens(&alternative, reach, true)?));
            // `app/[id]/**` is far more often a folder's name than a class, so it means both.
            if alternative.contains('[') {
                branches.push(Branch::new(tokens(&alternative, reach, false)?));
            }
        }
        Ok(Self { branches, reach })
    }

    /// The pattern that matches `text` and nothing else.
    pub fn escape(text: &str) -> String {
        let mut pattern = String::new();
        for c in text.chars() {
            if matches!(c, '*' | '?' | '[' | '{' | '\\') {
                pattern.push('\\');
            }
            pattern.push(c);
        }
        pattern
    }

    pub fn matches(&self, text: &str) -> bool {
        self.matches_while(text, &|_| true)
    }

    /// Tells `go_on` of the work that it does. Once that says no, the answer means nothing.
    pub fn matches_while(&self, text: &str, go_on: &impl Fn(usize) -> bool) -> bool {
        self.branches.iter().any(|branch| branch.matches(text, self.reach, go_on))
    }

    /// Likewise, for a text that is never whole in memory. `text` starts it afresh.
    pub fn matches_stream<I: Iterator<Item = char>>(
        &self,
        text: impl Fn() -> I,
        go_on: &impl Fn(usize) -> bool,
    ) -> bool {
        self.branches.iter().any(|Branch { prefix, middle, suffix }| {
            let tokens = prefix
                .chars()
                .map(Token::Char)
                .chain(middle.iter().cloned())
                .chain(suffix.chars().map(Token::Char));
            simulate(&tokens.collect::<Vec<_>>(), text(), self.reach, go_on)
        })
    }

    /// The same pattern, with each of its literal characters changed.
    pub fn respelled(mut self, change: impl Fn(char) -> char) -> Self {
        for Branch { prefix, middle, suffix } in &mut self.branches {
            (*prefix, *suffix) =
                (prefix.chars().map(&change).collect(), suffix.chars().map(&change).collect());
            for token in middle {
                if let Token::Char(c) = token {
                    *c = change(*c);
                }
            }
        }
        self
    }

    /// Whether it has no wildcard.
    pub fn is_literal(&self) -> bool {
        self.branches.iter().all(|branch| branch.middle.is_empty())
    }

    /// Every match starts and ends with one of these pairs.
    pub fn ends(&self) -> impl Iterator<Item = (&str, &str)> {
        self.branches.iter().map(|branch| (branch.prefix.as_str(), branch.suffix.as_str()))
    }

    pub fn matches_everything(&self) -> bool {
        self.branches.iter().any(|branch| branch.prefix.is_empty() && branch.is_open_ended(self.reach))
    }

    /// Whether all that `other` matches is surely matched by this. `false` may mean "can't tell".
    pub fn covers(&self, other: &Self) -> bool {
        other.branches.iter().all(|theirs| {
            if theirs.middle.is_empty() {
                return self.matches(&theirs.prefix);
            }
            self.branches.iter().any(|ours| ours.covers(theirs, self.reach, other.reach))
        })
    }

    /// Whether some text might match both. `false` is sure.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let overlap =
            |ours: &Branch, theirs: &Branch| match (ours.middle.is_empty(), theirs.middle.is_empty()) {
                (true, _) => other.matches(&ours.prefix),
                (_, true) => self.matches(&theirs.prefix),
                _ => {
                    (ours.prefix.starts_with(&theirs.prefix) || theirs.prefix.starts_with(&ours.prefix))
                        && (ours.suffix.ends_with(&theirs.suffix) || theirs.suffix.ends_with(&ours.suffix))
                }
            };
        self.branches.iter().any(|ours| other.branches.iter().any(|theirs| overlap(ours, theirs)))
    }
}

impl Branch {
    fn new(mut middle: Vec<Token>) -> Self {
        let literal = |token: &Token| if let Token::Char(c) = token { Some(*c) } else { None };
        let prefix: String = middle.iter().map_while(literal).collect();
        middle.drain(..prefix.chars().count());
        // The slash of an optional `**/` may be absent, so it is no part of the suffix.
        let fixed = middle.iter().rposition(|token| *token == Token::Optional).map_or(0, |at| at + 3);
        let literal_tail = middle[fixed..].iter().rev().map_while(literal).count();
        let suffix = middle.split_off(middle.len() - literal_tail).iter().filter_map(literal).collect();
        Self { prefix, middle, suffix }
    }

    fn matches(&self, text: &str, reach: Reach, go_on: &impl Fn(usize) -> bool) -> bool {
        let Some(rest) = text.strip_prefix(self.prefix.as_str()) else { return false };
        let Some(rest) = rest.strip_suffix(self.suffix.as_str()) else { return false };
        match self.middle.as_slice() {
            [] => rest.is_empty(),
            [Token::Deep] => true,
            [Token::Star] => {
                reach == Reach::Anything || (go_on(rest.len()) && rest.chars().all(|c| reach.admits(c)))
            }
            [Token::Optional, Token::Char('/'), Token::Deep] => rest.is_empty() || rest.starts_with('/'),
            [Token::Optional, Token::Deep, Token::Char('/')] => rest.is_empty() || rest.ends_with('/'),
            [Token::Optional, Token::Deep, Token::Char('/'), Token::Star] => true,
            middle => simulate(middle, rest.chars(), reach, go_on),
        }
    }

    fn is_open_ended(&self, reach: Reach) -> bool {
        self.suffix.is_empty()
            && match self.middle.as_slice() {
                [Token::Deep] | [Token::Optional, Token::Deep, Token::Char('/'), Token::Star] => true,
                [Token::Star] => reach == Reach::Anything,
                _ => false,
            }
    }

    fn covers(&self, other: &Self, reach: Reach, other_reach: Reach) -> bool {
        let Some(rest) = other.prefix.strip_prefix(self.prefix.as_str()) else { return false };
        let whole_folder = self.middle == [Token::Optional, Token::Char('/'), Token::Deep];
        let same = rest.is_empty() && self.middle == other.middle && self.suffix == other.suffix;
        self.is_open_ended(reach)
            || (whole_folder && rest.starts_with('/'))
            || (same && (reach == other_reach || reach == Reach::Anything))
    }
}

/// Follows every way of matching at once, so that no pattern can make it backtrack.
fn simulate(
    tokens: &[Token],
    text: impl Iterator<Item = char>,
    reach: Reach,
    go_on: &impl Fn(usize) -> bool,
) -> bool {
    let skip_empty = |states: &mut [bool]| {
        for (at, token) in tokens.iter().enumerate() {
            if states[at] && matches!(token, Token::Star | Token::Deep | Token::Optional) {
                states[at + 1] = true;
                if *token == Token::Optional {
                    states[at + 3] = true;
                }
            }
        }
    };
    let mut now = vec![false; tokens.len() + 1];
    let mut next = now.clone();
    now[0] = true;
    skip_empty(&mut now);
    let takes_the_rest =
        |last: &Token| *last == Token::Deep || (*last == Token::Star && reach == Reach::Anything);
    let open_end = tokens.last().filter(|last| takes_the_rest(last)).map(|_| tokens.len() - 1);
    for c in text.take_while(|_| go_on(tokens.len())) {
        if open_end.is_some_and(|at| now[at]) {
            return true;
        }
        next.fill(false);
        for (at, token) in tokens.iter().enumerate().filter(|(at, _)| now[*at]) {
            let (consumes, then) = match token {
                Token::Char(wanted) => (c == *wanted, at + 1),
                Token::One => (reach.admits(c), at + 1),
                Token::Class { negated, ranges } => {
                    let listed = ranges.iter().any(|(low, high)| (*low..=*high).contains(&c));
                    (if *negated { !listed && reach.admits(c) } else { listed }, at + 1)
                }
                Token::Star => (reach.admits(c), at),
                Token::Deep => (true, at),
                Token::Optional => (false, at),
            };
            next[then] |= consumes;
        }
        if !next.contains(&true) {
            return false;
        }
        skip_empty(&mut next);
        std::mem::swap(&mut now, &mut next);
    }
    now[tokens.len()]
}

fn tokens(pattern: &str, reach: Reach, classes: bool) -> Result<Vec<Token>, String> {
    let chars: Vec<char> = pattern.chars().collect();
    let mut tokens = Vec::new();
    let mut rest = chars.as_slice();
    let mut segment_start = true;
    loop {
        let by_segment = reach == Reach::Segment;
        let (found, after) = match rest {
            [] => return Ok(tokens),
            ['\\'] => return Err("a pattern can't end in `\\`; write `\\\\` for a backslash".to_owned()),
            ['\\', c, after @ ..] => (vec![Token::Char(*c)], after),
            ['/', '*', '*'] if by_segment => (vec![Token::Optional, Token::Char('/'), Token::Deep], &[][..]),
            ['*', '*', '/', after @ ..] if by_segment && segment_start => {
                (vec![Token::Optional, Token::Deep, Token::Char('/')], after)
            }
            ['*', '*', after @ ..] => (vec![Token::Deep], after),
            ['*', after @ ..] => (vec![Token::Star], after),
            ['?', after @ ..] => (vec![Token::One], after),
            ['[', after @ ..] if classes => {
                class(after).map_or((vec![Token::Char('[')], after), |(c, a)| (vec![c], a))
            }
            [c, after @ ..] => (vec![Token::Char(*c)], after),
        };
        segment_start = found.last() == Some(&Token::Char('/'));
        tokens.extend(found);
        rest = after;
    }
}

/// Reads what follows a `[`. With no `]`, it wasn't a class.
fn class(chars: &[char]) -> Option<(Token, &[char])> {
    let negated = matches!(chars.first(), Some('!' | '^'));
    let chars = &chars[usize::from(negated)..];
    let end = 1 + chars.get(1..)?.iter().position(|c| *c == ']')?;
    let mut members = &chars[..end];
    let mut ranges = Vec::new();
    while let [low, '-', high, rest @ ..] | [low @ high, rest @ ..] = members {
        ranges.push((*low, *high));
        members = rest;
    }
    Some((Token::Class { negated, ranges }, &chars[end + 1..]))
}

/// The patterns without braces that `pattern` stands for.
pub(crate) fn expand_braces(pattern: &str) -> Result<Vec<String>, String> {
    let mut done = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(pattern) = pending.pop() {
        match first_group(&pattern) {
            None => done.push(pattern),
            Some(cuts) => {
                let (head, tail) = (&pattern[..cuts[0]], &pattern[cuts[cuts.len() - 1] + 1..]);
                pending.extend(
                    cuts.windows(2).map(|cut| format!("{head}{}{tail}", &pattern[cut[0] + 1..cut[1]])),
                );
            }
        }
        if done.len() + pending.len() > MOST_ALTERNATIVES {
            return Err(format!("its braces make more than {MOST_ALTERNATIVES} alternatives; use a list"));
        }
    }
    Ok(done)
}

/// The offsets of `{`, each `,` and `}` in the first group to close. Without a comma, braces are text.
fn first_group(pattern: &str) -> Option<Vec<usize>> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut bytes = pattern.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, open.last_mut()) {
            (b'\\', _) => drop(bytes.next()),
            (b'{', _) => open.push(vec![at]),
            (b',', Some(cuts)) => cuts.push(at),
            (b'}', Some(cuts)) if cuts.len() > 1 => {
                cuts.push(at);
                return open.pop();
            }
            (b'}', Some(_)) => drop(open.pop()),
            _ => {}
        }
    }
    None
}
