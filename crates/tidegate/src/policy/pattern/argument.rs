//! One entry of a rule's `args`.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use tidegate_capability::Data;

use super::{Side, TextPattern};
use crate::policy::sets::member;
use crate::threads::pace::Pace;

#[derive(Clone, Debug)]
pub(crate) struct ArgumentPattern {
    pub name: String,
    /// Of these, one must match the value, or each of its items.
    pub alternatives: Vec<Alternative>,
    /// Or else the value is a list that starts in one of these ways.
    pub starts: Vec<Vec<TextPattern>>,
    /// Or else it is missing, `None` or empty.
    pub optional: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Alternative {
    Text(TextPattern),
    Flag(bool),
    Range { min: Option<Number>, max: Option<Number> },
    In(Arc<NamedSet>),
}

/// A set as the policy file has it. A run may add values.
#[derive(Clone, Debug, Default)]
pub(crate) struct NamedSet {
    pub name: String,
    pub patterns: Vec<Alternative>,
    /// Whether a `[[source]]` adds to it, so that it can grow while a script runs.
    pub grows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Whole(i64),
    Real(f64),
}

impl ArgumentPattern {
    /// Whether the condition holds of `value`, which is `None` for an argument that wasn't given.
    pub fn holds(&self, value: Option<&Data>, side: Side, pace: &Pace<'_>) -> bool {
        let item = |item: &Data| self.holds_of_item(item, side, pace);
        match (value, side) {
            _ if self.optional && value.is_none_or(is_empty) => true,
            (None, _) => side == Side::Restricts,
            (Some(value), _) if self.starts.iter().any(|words| starts_with(value, words, side, pace)) => true,
            _ if self.alternatives.is_empty() => false,
            (Some(Data::List(items)), Side::Grants) => !items.is_empty() && items.iter().all(item),
            (Some(Data::List(items)), Side::Restricts) => {
                items.iter().take_while(|_| !pace.is_late()).any(item)
            }
            (Some(value), _) => item(value),
        }
    }

    /// The positions of the items of `value` that an allow refuses, if they are few and their order means nothing.
    pub fn failing_items(&self, value: &Data, pace: &Pace<'_>) -> Option<Vec<usize>> {
        const MOST: usize = 256;

        let items = value.as_list().unwrap_or(std::slice::from_ref(value));
        let is_a_bag = self.starts.is_empty() && self.name != "argv" && items.len() <= MOST;
        is_a_bag.then(|| {
            (0..items.len()).filter(|at| !self.holds_of_item(&items[*at], Side::Grants, pace)).collect()
        })
    }

    /// Whether it narrows the value at all, and so makes it safe to take from anywhere.
    pub fn bounds(&self) -> bool {
        let is_open = |words: &Vec<TextPattern>| words.iter().all(TextPattern::matches_everything);
        !self.alternatives.iter().any(Alternative::matches_everything) && !self.starts.iter().any(is_open)
    }

    pub fn sets(&self) -> impl Iterator<Item = &NamedSet> {
        self.alternatives
            .iter()
            .filter_map(|each| if let Alternative::In(set) = each { Some(&**set) } else { None })
    }

    /// A value of a type that no alternative is about can't be evaluated.
    fn holds_of_item(&self, value: &Data, side: Side, pace: &Pace<'_>) -> bool {
        pace.allows(16) && any_of(&self.alternatives, value, side, pace).unwrap_or(side == Side::Restricts)
    }
}

fn is_empty(value: &Data) -> bool {
    value.is_null()
        || value.as_bytes().is_some_and(<[_]>::is_empty)
        || value.as_list().is_some_and(<[_]>::is_empty)
        || value.as_map().is_some_and(<[_]>::is_empty)
}

/// For a deny, other words may stand between these, as in `git -C . push`.
fn starts_with(value: &Data, words: &[TextPattern], side: Side, pace: &Pace<'_>) -> bool {
    let Some(items) = value.as_list() else { return side == Side::Restricts };
    let is = |item: &Data, word: &TextPattern| {
        item.as_str().map_or(side == Side::Restricts, |text| word.matches(text, pace))
    };
    match (side, items, words) {
        (Side::Grants, ..) => {
            items.len() >= words.len() && items.iter().zip(words).all(|(item, word)| is(item, word))
        }
        (Side::Restricts, [program, rest @ ..], [first, others @ ..]) => {
            let name = program.as_str().and_then(|path| path.rsplit('/').next());
            let mut rest = rest.iter();
            (is(program, first) || name.is_some_and(|name| first.matches(name, pace)))
                && others.iter().all(|word| rest.any(|item| is(item, word)))
        }
        _ => false,
    }
}

/// `None` if no alternative is of the value's type.
fn any_of(alternatives: &[Alternative], value: &Data, side: Side, pace: &Pace<'_>) -> Option<bool> {
    let mut answers =
        alternatives.iter().filter_map(|alternative| alternative.test(value, side, pace)).peekable();
    answers.peek()?;
    Some(answers.any(|matches| matches))
}

impl NamedSet {
    /// `None` if it can hold nothing of the value's type.
    pub fn test(&self, value: &Data, side: Side, pace: &Pace<'_>) -> Option<bool> {
        let loosely = side == Side::Restricts;
        if pace.allows(if loosely { 1 << 12 } else { 64 })
            && pace.context.is_some_and(|run| run.was_added(&self.name, value, loosely))
        {
            return Some(true);
        }
        if self.patterns.is_empty() {
            return (value.as_str().is_some() || member(value).is_some()).then_some(false);
        }
        let in_lower_case = value.as_str().and_then(|text| member(value).filter(|lower| lower != text));
        let lower = in_lower_case
            .and_then(|lower| any_of(&self.patterns, &Data::Text(lower.into_owned()), side, pace));
        any_of(&self.patterns, value, side, pace).max(lower)
    }

    /// The same set, for a deny or an ask.
    pub fn restricting(&self) -> Result<Self, String> {
        let convert = |pattern: &Alternative| match pattern {
            Alternative::Text(text) => {
                TextPattern::new(&text.written, Side::Restricts).map(Alternative::Text)
            }
            other => Ok(other.clone()),
        };
        Ok(Self { patterns: self.patterns.iter().map(convert).collect::<Result<_, _>>()?, ..self.clone() })
    }
}

impl Alternative {
    pub fn matches_everything(&self) -> bool {
        match self {
            Self::Text(pattern) => pattern.matches_everything(),
            Self::In(set) => set.patterns.iter().any(Self::matches_everything),
            _ => false,
        }
    }

    fn test(&self, value: &Data, side: Side, pace: &Pace<'_>) -> Option<bool> {
        match (self, value) {
            (Self::Text(pattern), Data::Text(text)) => Some(pattern.matches(text, pace)),
            (Self::Flag(wanted), Data::Bool(flag)) => Some(wanted == flag),
            (Self::In(set), _) => set.test(value, side, pace),
            (Self::Range { min, max }, _) => {
                let number = Number::of(value)?;
                let above = min.map_or(Some(Ordering::Greater), |min| number.compare(min))?;
                let below = max.map_or(Some(Ordering::Less), |max| number.compare(max))?;
                Some(above.is_ge() && below.is_le())
            }
            _ => None,
        }
    }
}

impl Number {
    fn of(value: &Data) -> Option<Self> {
        match value {
            Data::Int(whole) => Some(Self::Whole(*whole)),
            Data::Float(real) => Some(Self::Real(*real)),
            // Beyond every whole bound that TOML can spell.
            Data::BigInt(big) => Some(Self::Real(if *big > 0.into() { f64::MAX } else { f64::MIN })),
            _ => None,
        }
    }

    /// Exact, where a conversion to a float would round large integers together.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => Some(a.cmp(&b)),
            (Self::Real(a), Self::Real(b)) => a.partial_cmp(&b),
            (Self::Whole(a), Self::Real(b)) => {
                Some((a as f64).partial_cmp(&b)?.then(i128::from(a).cmp(&(b as i128))))
            }
            (Self::Real(_), Self::Whole(_)) => other.compare(self).map(Ordering::reverse),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(f),
            Self::Real(real) => real.fmt(f),
        }
    }
}

impl fmt::Display for Alternative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(pattern) => write!(f, "{:?}", pattern.written),
            Self::Flag(flag) => f.write_str(if *flag { "True" } else { "False" }),
            Self::In(set) => write!(f, "in the set {}", set.name),
            Self::Range { min: Some(min), max: Some(max) } if min == max => min.fmt(f),
            Self::Range { min: Some(min), max: Some(max) } => write!(f, "from {min} to {max}"),
            Self::Range { min: Some(min), max: None } => write!(f, "at least {min}"),
            Self::Range { min: None, max: Some(max) } => write!(f, "at most {max}"),
            Self::Range { min: None, max: None } => f.write_str("a number"),
        }
    }
}

/// Such as `` `to` is "*@acme.example" or "root" ``.
impl fmt::Display for ArgumentPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = |words: &Vec<TextPattern>| {
            format!("[{}...]", words.iter().map(|word| format!("{:?}, ", word.written)).collect::<String>())
        };
        let ways = self.alternatives.iter().map(ToString::to_string).chain(self.starts.iter().map(start));
        let ways: Vec<String> = ways.chain(self.optional.then(|| "left out".to_owned())).collect();
        write!(f, "`{}` is {}", self.name, ways.join(" or "))
    }
}
