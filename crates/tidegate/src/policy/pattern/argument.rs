//! One entry of a rule's `args`.

use std::cmp::Ordering;
use std::fmt;

use tidegate_capability::Data;

use super::Side;
use crate::glob::{Glob, Reach};
use crate::path_names::fold;

#[derive(Clone, Debug)]
pub(crate) struct ArgumentPattern {
    pub name: String,
    pub alternatives: Vec<Alternative>,
}

#[derive(Clone, Debug)]
pub(crate) enum Alternative {
    Text { glob: Glob, written: String },
    Flag(bool),
    Range { min: Option<Number>, max: Option<Number> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Whole(i64),
    Real(f64),
}

impl ArgumentPattern {
    /// Whether the condition holds of `value`, which is `None` for an argument that wasn't given.
    pub fn holds(&self, value: Option<&Data>, side: Side) -> bool {
        let item = |item: &Data| self.test(item, side).unwrap_or(side == Side::Restricts);
        match (value, side) {
            (None, _) => side == Side::Restricts,
            (Some(Data::List(items)), Side::Grants) => !items.is_empty() && items.iter().all(item),
            (Some(Data::List(items)), Side::Restricts) => items.iter().any(item),
            (Some(value), _) => item(value),
        }
    }

    /// Whether it narrows the value at all, and so makes it safe to take from anywhere.
    pub fn bounds(&self) -> bool {
        let open = |alternative: &_| matches!(alternative, Alternative::Text { glob, .. } if glob.matches_everything());
        !self.alternatives.iter().any(open)
    }

    /// `None` if no alternative is of the value's type.
    fn test(&self, value: &Data, side: Side) -> Option<bool> {
        self.alternatives.iter().filter_map(|alternative| alternative.test(value, side)).max()
    }
}

impl Alternative {
    pub fn text(pattern: &str, side: Side) -> Result<Self, String> {
        let glob = match side {
            Side::Grants => Glob::new(pattern, Reach::Word)?,
            Side::Restricts => Glob::new(&fold(pattern), Reach::Anything)?,
        };
        Ok(Self::Text { glob, written: pattern.to_owned() })
    }

    fn test(&self, value: &Data, side: Side) -> Option<bool> {
        match (self, value) {
            (Self::Text { glob, .. }, Data::Text(text)) if side == Side::Grants => Some(glob.matches(text)),
            (Self::Text { glob, written }, Data::Text(text)) => {
                let text = fold(text);
                // One string can hold several addresses, and any of them may be the one refused.
                let mut addresses = text.split(|c: char| c.is_whitespace() || ",;<>".contains(c));
                Some(
                    glob.matches(&text)
                        || glob.matches(text.trim())
                        || (written.contains('@') && addresses.any(|address| glob.matches(address))),
                )
            }
            (Self::Flag(wanted), Data::Bool(flag)) => Some(wanted == flag),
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

/// Such as `` `to` is "*@acme.example" or "root" ``.
impl fmt::Display for ArgumentPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is ", self.name)?;
        for (position, alternative) in self.alternatives.iter().enumerate() {
            f.write_str(if position == 0 { "" } else { " or " })?;
            match alternative {
                Alternative::Text { written, .. } => write!(f, "{written:?}")?,
                Alternative::Flag(flag) => f.write_str(if *flag { "True" } else { "False" })?,
                Alternative::Range { min: Some(min), max: Some(max) } if min == max => min.fmt(f)?,
                Alternative::Range { min: Some(min), max: Some(max) } => write!(f, "from {min} to {max}")?,
                Alternative::Range { min: Some(min), max: None } => write!(f, "at least {min}")?,
                Alternative::Range { min: None, max: Some(max) } => write!(f, "at most {max}")?,
                Alternative::Range { min: None, max: None } => f.write_str("a number")?,
            }
        }
        Ok(())
    }
}
