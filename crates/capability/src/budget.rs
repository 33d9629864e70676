//! A cap on what allowed calls add up to.

use alloc::{format, string::String, vec::Vec};
use core::fmt;

use serde::{Deserialize, Serialize};

use crate::{Data, Verdict};

/// A cap on how many calls are let through, or on the sum of one of their arguments. A policy puts it
/// on a decision with [`charging`](crate::CapabilityDecision::charging).
///
/// Calls that are charged to budgets of one name and period add up together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Budget {
    name: String,
    per: BudgetPeriod,
    calls: Option<u64>,
    sums: Vec<(String, Amount)>,
    then: Verdict,
}

/// What a [`Budget`] adds up over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BudgetPeriod {
    /// One run.
    Run,
    /// All the entries of a session, or else one run.
    Session,
    /// The last 24 hours, for the tenant, in every process that shares the store.
    Day,
}

impl Budget {
    /// A budget that caps nothing yet, and refuses a call that would go past it.
    pub fn new(name: impl Into<String>, per: BudgetPeriod) -> Self {
        Self { name: name.into(), per, calls: None, sums: Vec::new(), then: Verdict::Deny }
    }

    /// Caps the number of calls.
    pub fn calls(mut self, most: u64) -> Self {
        self.calls = Some(most);
        self
    }

    /// Caps the sum of an argument. A call in which that is missing, negative or not a finite number
    /// is refused. A cap that is no such number counts as zero.
    pub fn sum(mut self, argument: impl Into<String>, most: impl Into<Data>) -> Self {
        self.sums
            .push((argument.into(), Amount::of(&most.into()).unwrap_or_default().min(Amount::LARGEST_CAP)));
        self
    }

    /// Asks a person about each call that would go past it, in place of refusing.
    pub fn then_ask(mut self) -> Self {
        self.then = Verdict::Ask;
        self
    }
}

/// For the runtime.
#[doc(hidden)]
impl Budget {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn period(&self) -> BudgetPeriod {
        self.per
    }

    pub fn most_calls(&self) -> Option<u64> {
        self.calls
    }

    pub fn sums(&self) -> &[(String, Amount)] {
        &self.sums
    }

    pub fn when_spent(&self) -> Verdict {
        self.then
    }
}

/// What it allows, such as `` 20 calls and a total `amount` of 1000 in any 24 hours ``.
impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let calls = self.calls.map(|most| format!("{most} call{}", if most == 1 { "" } else { "s" }));
        let sums = self.sums.iter().map(|(argument, most)| format!("a total `{argument}` of {most}"));
        let per = match self.per {
            BudgetPeriod::Run => "in a run",
            BudgetPeriod::Session => "in a session",
            BudgetPeriod::Day => "in any 24 hours",
        };
        write!(f, "{} {per}", calls.into_iter().chain(sums).collect::<Vec<_>>().join(" and "))
    }
}

/// A number that is not negative, in billionths. In floats, 0.1 and 0.2 would overdraw a budget of 0.3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Amount(u128);

impl Amount {
    const PLACES: usize = 9;
    const ONE: u128 = 1_000_000_000;
    /// Below what any sum saturates at, so that such a sum is always too much.
    const LARGEST_CAP: Self = Self(u128::MAX - 1);

    /// A float counts as the decimal that it prints as. What is finer than a billionth is rounded up.
    pub fn of(number: &Data) -> Option<Self> {
        match number {
            Data::Int(whole) => Some(Self(u128::try_from(*whole).ok()? * Self::ONE)),
            Data::BigInt(whole) if whole.sign() == num_bigint::Sign::Plus => {
                Some(Self(u128::try_from(whole).unwrap_or(u128::MAX).saturating_mul(Self::ONE)))
            }
            Data::Float(real) if real.is_finite() && *real >= 0.0 => {
                let digits = format!("{}", real.abs());
                let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
                let scaled = format!("{whole}{fraction:0<places$.places$}", places = Self::PLACES).parse();
                Some(Self(
                    scaled.unwrap_or(u128::MAX).saturating_add(u128::from(fraction.len() > Self::PLACES)),
                ))
            }
            _ => None,
        }
    }

    /// A sum too large to hold is too large for any budget.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// Never below zero.
    #[must_use]
    pub fn minus(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = format!("{}.{:0places$}", self.0 / Self::ONE, self.0 % Self::ONE, places = Self::PLACES);
        f.write_str(digits.trim_end_matches('0').trim_end_matches('.'))
    }
}
