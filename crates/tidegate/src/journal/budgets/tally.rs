//! What calls have added up to.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use tidegate_capability::{Amount, Budget};

const DAY_MS: u64 = 24 * 60 * MINUTE_MS;
const MINUTE_MS: u64 = 60_000;
/// Enough for every run that can be killed between one charge and its record, and taken up later.
const MOST_RECENT: usize = 64;

/// A number of calls, and the sums of their arguments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spent {
    pub(super) calls: u64,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) sums: BTreeMap<String, Amount>,
}

impl Spent {
    pub(super) fn add(&mut self, other: &Self) {
        self.calls += other.calls;
        for (argument, amount) in &other.sums {
            self.sums.insert(argument.clone(), self.sum(argument).plus(*amount));
        }
    }

    pub(super) fn take_away(&mut self, other: &Self) {
        self.calls -= other.calls;
        self.sums.iter_mut().for_each(|(argument, sum)| *sum = sum.minus(other.sum(argument)));
    }

    /// Why `budget` has no room for `cost` on top of this. It doesn't quote the cost, which may be secret.
    pub(super) fn overdrawn_by(&self, cost: &Self, budget: &Budget) -> Option<String> {
        let no_calls = budget.most_calls().filter(|most| self.calls + cost.calls > *most);
        let too_much = budget.sums().iter().find(|(name, most)| self.sum(name).plus(cost.sum(name)) > *most);
        let left = match (no_calls, too_much) {
            (Some(_), _) => "no call is left".to_owned(),
            (_, Some((name, _))) => format!("this `{name}` is more than is left"),
            (None, None) => return None,
        };
        Some(format!("the budget {:?} allows {budget}, and {left}", budget.name()))
    }

    fn sum(&self, argument: &str) -> Amount {
        self.sums.get(argument).copied().unwrap_or_default()
    }
}

/// What one budget has been charged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// The charges of each minute, with the time of its last. A budget that never expires has one, at 0.
    minutes: Vec<(u64, Spent)>,
    /// The last calls that were charged, so that one which is taken up after a kill isn't charged again.
    recent: VecDeque<String>,
}

impl Tally {
    pub(super) fn total(&self) -> Spent {
        let mut total = Spent::default();
        self.minutes.iter().for_each(|(_, spent)| total.add(spent));
        total
    }

    pub(super) fn has(&self, call: &str) -> bool {
        self.recent.iter().any(|own| own == call)
    }

    pub(super) fn add(&mut self, call: &str, cost: &Spent, time_ms: u64) {
        if self.has(call) {
            return;
        }
        match self.minutes.last_mut().filter(|(last, _)| *last / MINUTE_MS >= time_ms / MINUTE_MS) {
            Some((last, spent)) => {
                *last = time_ms.max(*last);
                spent.add(cost);
            }
            None => self.minutes.push((time_ms, cost.clone())),
        }
        if self.recent.len() == MOST_RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back(call.to_owned());
    }

    /// Drops what was charged more than a day ago, and says whether anything is left.
    pub(super) fn keep_last_day(&mut self, now_ms: u64) -> bool {
        self.minutes.retain(|(last, _)| now_ms.saturating_sub(*last) < DAY_MS);
        !self.minutes.is_empty()
    }
}
