//! Budgets as they would have stood under another policy. Nothing here is stored.

use std::collections::BTreeMap;

use tidegate_capability::{Budget, BudgetPeriod, CapabilityRequest, Verdict};

use super::{Charge, Tally};

/// The tallies of one run, one session or all the days, by each budget's name.
#[derive(Default)]
pub(crate) struct Tallies(BTreeMap<String, Tally>);

#[derive(Default)]
pub(crate) struct SupposedSpending {
    pub(crate) run: Tallies,
    pub(crate) session: Tallies,
    pub(crate) days: Tallies,
}

impl SupposedSpending {
    fn tally(&mut self, budget: &Budget, time_ms: u64) -> &mut Tally {
        let tallies = match budget.period() {
            BudgetPeriod::Day => &mut self.days,
            BudgetPeriod::Session => &mut self.session,
            _ => &mut self.run,
        };
        let tally = tallies.0.entry(budget.name().to_owned()).or_default();
        if budget.period() == BudgetPeriod::Day {
            tally.keep_last_day(time_ms);
        }
        tally
    }

    /// Why the request of `call`, made at that time, would not have fitted.
    pub(crate) fn weigh(
        &mut self,
        budget: &Budget,
        request: &CapabilityRequest<'_>,
        call: &str,
        time_ms: u64,
    ) -> Option<(Verdict, String)> {
        let charge = match Charge::of(budget, request) {
            Ok(charge) => charge,
            Err(why) => return Some((Verdict::Deny, why)),
        };
        let tally = self.tally(budget, time_ms);
        let why = tally.total().overdrawn_by(&charge.cost, budget).filter(|_| !tally.has(call))?;
        Some((budget.when_spent(), why))
    }

    pub(crate) fn charge(
        &mut self,
        budget: &Budget,
        request: &CapabilityRequest<'_>,
        call: &str,
        time_ms: u64,
    ) {
        if let Ok(charge) = Charge::of(budget, request) {
            self.tally(budget, time_ms).add(call, &charge.cost, time_ms);
        }
    }
}
