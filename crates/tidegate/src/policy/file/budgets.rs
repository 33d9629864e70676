//! What a `[[budget]]` says besides its capabilities and targets.

use tidegate_capability::{Amount, Budget, BudgetPeriod, Data};

use super::node::Node;
use crate::PolicyError;
use crate::policy::Parts;

pub(super) const KEYS: &[&str] = &["name", "capability", "target", "per", "calls", "sum", "then"];

pub(super) fn read(table: Node<'_>, parts: &Parts) -> Result<Budget, PolicyError> {
    let entries = table.table()?;
    let entry = |key: &str| entries.iter().copied().find(|entry| entry.key == key);
    let required =
        |key: &str| entry(key).ok_or_else(|| table.error(format!("this [[budget]] has no `{key}`")));
    let name = required("name")?;
    let text = name.text()?;
    if text.is_empty()
        || parts.rules.iter().flat_map(|rule| &rule.clauses.budget).any(|other| other.name() == text)
    {
        let help = "to add up calls of several tools, list them all in one budget's `target`";
        return Err(name.error("each budget needs a name of its own").with_help(help));
    }
    let periods =
        [("run", BudgetPeriod::Run), ("session", BudgetPeriod::Session), ("day", BudgetPeriod::Day)];
    let mut budget = Budget::new(text, one_of(required("per")?, &periods)?);
    if let Some(calls) = entry("calls") {
        budget = budget
            .calls(u64::try_from(calls.integer()?).map_err(|_| calls.error("`calls` can't be negative"))?);
    }
    for sum in entry("sum").map(Node::table).transpose()?.unwrap_or_default() {
        budget = budget.sum(sum.key, cap(sum)?);
    }
    if budget.most_calls().is_none() && budget.sums().is_empty() {
        let help = "give it `calls = 20`, or `sum = { amount = 1000 }`";
        return Err(table.error("this [[budget]] caps nothing").with_help(help));
    }
    let asks = entry("then").map(|then| one_of(then, &[("deny", false), ("ask", true)])).transpose()?;
    Ok(if asks == Some(true) { budget.then_ask() } else { budget })
}

fn one_of<T: Copy>(node: Node<'_>, choices: &[(&str, T)]) -> Result<T, PolicyError> {
    let (word, words): (_, Vec<_>) = (node.text()?, choices.iter().map(|(word, _)| *word).collect());
    let found = choices.iter().find(|(own, _)| *own == word).map(|(_, choice)| *choice);
    found.ok_or_else(|| node.error(format!("unknown setting `{word}`")).suggesting(word, &words))
}

fn cap(node: Node<'_>) -> Result<Data, PolicyError> {
    let number = match node.value().as_float() {
        Some(_) => Data::Float(node.deserialize()?),
        None if node.value().is_integer() => Data::Int(node.integer()?),
        None => return Err(node.expected("a number")),
    };
    Amount::of(&number).map(|_| number).ok_or_else(|| node.error("a cap must be a finite number, 0 or more"))
}
