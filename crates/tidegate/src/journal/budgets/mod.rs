//! Budgets: whether a call fits, and charging it once.
//!
//! A call is weighed when it is judged, and charged just before its effect begins, so one that is
//! refused or given up meanwhile costs nothing. In between it is reserved: of thirty calls that a
//! script starts together, each is weighed on top of those before it.

mod daily;
pub(crate) mod supposed;
mod tally;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
pub(crate) use tally::Tally;
use tidegate_capability::{Amount, Budget, BudgetPeriod, CapabilityRequest, Verdict};

use self::tally::Spent;
use crate::journal::now_ms;
use crate::journal::protections::SharedProtections;
use crate::threads::lock;
use crate::{Store, StoreError};

/// What one call costs one budget.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Charge {
    budget: Budget,
    cost: Spent,
}

type BudgetId = (BudgetPeriod, String);

impl Charge {
    fn of(budget: &Budget, request: &CapabilityRequest<'_>) -> Result<Self, String> {
        let amount = |(name, _): &(String, Amount)| {
            let amount = request.argument(name).and_then(|argument| Amount::of(argument.value()));
            let why = || {
                format!(
                    "the budget {:?} adds up `{name}`, which must be a finite number, 0 or more",
                    budget.name()
                )
            };
            Ok((name.clone(), amount.ok_or_else(why)?))
        };
        let sums = budget.sums().iter().map(amount).collect::<Result<_, String>>()?;
        Ok(Self { budget: budget.clone(), cost: Spent { calls: 1, sums } })
    }

    fn id(&self) -> BudgetId {
        (self.budget.period(), self.budget.name().to_owned())
    }
}

/// Where a run's budgets are kept, apart from those of the run itself.
pub(crate) struct Accounts<'a> {
    pub(crate) store: &'a dyn Store,
    pub(crate) tenant: &'a str,
    pub(crate) protections: &'a SharedProtections,
    /// Empty for a preview.
    pub(crate) run_id: &'a str,
}

impl Accounts<'_> {
    fn name_of(&self, call: u64) -> String {
        format!("{}.{call}", self.run_id)
    }
}

/// One run's dealings with budgets. Clones are the same.
#[derive(Clone, Default)]
pub(crate) struct Spending(Arc<Mutex<Calls>>);

#[derive(Default)]
struct Calls {
    /// The calls that have been judged, and not yet charged.
    due: HashMap<u64, Due>,
    /// What those of them that have a permit add up to.
    reserved: HashMap<BudgetId, Spent>,
    /// A call that follows a symlink or a redirect is judged again, and must not pay again.
    charged: HashSet<(u64, BudgetId)>,
    of_run: BTreeMap<String, Tally>,
}

#[derive(Default)]
struct Due {
    charges: Vec<Charge>,
    is_reserved: bool,
    /// Whether its question said that it goes past a budget.
    may_overdraw: bool,
}

impl Calls {
    fn tally(&self, budget: &Budget, accounts: &Accounts<'_>) -> Result<Tally, StoreError> {
        let name = budget.name();
        let tally = match budget.period() {
            BudgetPeriod::Day => daily::read(accounts.store, accounts.tenant)?.remove(name),
            BudgetPeriod::Session => accounts.protections.read(|kept| kept.budgets.get(name).cloned()),
            _ => self.of_run.get(name).cloned(),
        };
        Ok(tally.unwrap_or_default())
    }

    fn set_reserved(&mut self, call: u64, is_reserved: bool) {
        let Some(due) = self.due.get_mut(&call).filter(|due| due.is_reserved != is_reserved) else { return };
        due.is_reserved = is_reserved;
        for charge in once_each(&due.charges) {
            let reserved = self.reserved.entry(charge.id()).or_default();
            if is_reserved { reserved.add(&charge.cost) } else { reserved.take_away(&charge.cost) }
        }
    }

    fn note(&mut self, call: u64, charge: Charge) {
        if self.charged.contains(&(call, charge.id())) {
            return;
        }
        let charges = &mut self.due.entry(call).or_default().charges;
        if !charges.iter().any(|own| own.budget == charge.budget) {
            charges.push(charge);
        }
    }

    /// Adds to the tallies of the run and, if `in_session`, of its session.
    fn add(
        &mut self,
        call: u64,
        charges: &[Charge],
        in_session: bool,
        accounts: &Accounts<'_>,
    ) -> Result<(), StoreError> {
        let add_to = |tallies: &mut BTreeMap<String, Tally>, period| {
            for Charge { budget, cost } in charges.iter().filter(|charge| charge.budget.period() == period) {
                tallies.entry(budget.name().to_owned()).or_default().add(&accounts.name_of(call), cost, 0);
            }
        };
        if in_session && charges.iter().any(|charge| charge.budget.period() == BudgetPeriod::Session) {
            accounts.protections.change(|kept| add_to(&mut kept.budgets, BudgetPeriod::Session))?;
        }
        add_to(&mut self.of_run, BudgetPeriod::Run);
        self.charged.extend(charges.iter().map(|charge| (call, charge.id())));
        Ok(())
    }
}

/// Layered policies may each have a budget of one name. The call pays once, with every sum that any counts.
fn once_each(charges: &[Charge]) -> Vec<Charge> {
    let mut merged: Vec<Charge> = Vec::new();
    for charge in charges {
        match merged.iter_mut().find(|own| own.id() == charge.id()) {
            Some(own) => own.cost.sums.extend(charge.cost.sums.clone()),
            None => merged.push(charge.clone()),
        }
    }
    merged
}

fn unavailable(error: StoreError) -> String {
    format!("its budget could not be kept: {error}")
}

impl Spending {
    /// Why `request` doesn't fit `budget`. With `is_partial`, an argument that it lacks may yet be given.
    pub(crate) fn weigh(
        &self,
        budget: &Budget,
        request: &CapabilityRequest<'_>,
        is_partial: bool,
        accounts: &Accounts<'_>,
    ) -> Option<(Verdict, String)> {
        let lacks_one = || budget.sums().iter().any(|(name, _)| request.argument(name).is_none());
        let charge = match Charge::of(budget, request) {
            Ok(charge) => charge,
            Err(_) if is_partial && lacks_one() => {
                Charge { budget: budget.clone(), cost: Spent { calls: 1, ..Spent::default() } }
            }
            Err(why) => return Some((Verdict::Deny, why)),
        };
        let (calls, call) = (&mut *lock(&self.0), request.call().unwrap_or_default());
        if calls.charged.contains(&(call, charge.id())) {
            return None;
        }
        let tally = match calls.tally(budget, accounts) {
            Ok(tally) => tally,
            Err(error) => return Some((Verdict::Deny, unavailable(error))),
        };
        let mut spent = tally.total();
        if calls.due.contains_key(&call) {
            // It is judged again, perhaps by a policy that has gained this budget. Its turn has come,
            // so what is reserved is for later calls.
            calls.set_reserved(call, false);
            calls.note(call, charge.clone());
        } else if let Some(reserved) = calls.reserved.get(&charge.id()) {
            spent.add(reserved);
        }
        let why = spent.overdrawn_by(&charge.cost, budget).filter(|_| !tally.has(&accounts.name_of(call)));
        why.map(|why| (budget.when_spent(), why))
    }

    /// Takes down what a request that was not refused will cost.
    pub(crate) fn note(
        &self,
        call: u64,
        request: &CapabilityRequest<'_>,
        budgets: &[Budget],
        may_overdraw: bool,
    ) {
        let calls = &mut *lock(&self.0);
        budgets
            .iter()
            .flat_map(|budget| Charge::of(budget, request))
            .for_each(|charge| calls.note(call, charge));
        calls.due.entry(call).or_default().may_overdraw |= may_overdraw;
    }

    /// Counts a call that has its permit, and waits for its turn.
    pub(crate) fn reserve(&self, call: u64) {
        lock(&self.0).set_reserved(call, true);
    }

    /// Forgets a call that will not begin.
    pub(crate) fn release(&self, call: u64) {
        let calls = &mut *lock(&self.0);
        calls.set_reserved(call, false);
        calls.due.remove(&call);
    }

    /// Charges a call that is about to begin, and gives the charges for its journal. It is refused if
    /// another process has spent what was left.
    pub(crate) fn charge(&self, call: u64, accounts: &Accounts<'_>) -> Result<Vec<Charge>, String> {
        let calls = &mut *lock(&self.0);
        calls.set_reserved(call, false);
        let Some(Due { charges, may_overdraw, .. }) = calls.due.remove(&call) else { return Ok(Vec::new()) };
        let (name, merged) = (accounts.name_of(call), once_each(&charges));
        let fits = |Charge { budget, cost }: &Charge, tally: &Tally| {
            let is_excused = tally.has(&name) || (may_overdraw && budget.when_spent() == Verdict::Ask);
            tally.total().overdrawn_by(cost, budget).filter(|_| !is_excused).map_or(Ok(()), Err)
        };
        let is_daily = |charge: &&Charge| charge.budget.period() == BudgetPeriod::Day;
        for charge in charges.iter().filter(|charge| !is_daily(charge)) {
            fits(charge, &calls.tally(&charge.budget, accounts).map_err(unavailable)?)?;
        }
        if charges.iter().any(|charge| is_daily(&charge)) {
            daily::change(accounts.store, accounts.tenant, |tallies| {
                for charge in charges.iter().filter(is_daily) {
                    fits(charge, tallies.entry(charge.budget.name().to_owned()).or_default())?;
                }
                for Charge { budget, cost } in merged.iter().filter(is_daily) {
                    tallies.entry(budget.name().to_owned()).or_default().add(&name, cost, now_ms());
                }
                Ok(())
            })?;
        }
        calls.add(call, &merged, true, accounts).map_err(unavailable)?;
        Ok(merged)
    }

    /// Takes in a charge from the journal. The store has it already if it is by the day, or in a named session.
    pub(crate) fn recall(&self, call: u64, charges: &[Charge], is_named: bool, accounts: &Accounts<'_>) {
        // Only a named session's protections can fail to change.
        let _ = lock(&self.0).add(call, charges, !is_named, accounts);
    }
}
