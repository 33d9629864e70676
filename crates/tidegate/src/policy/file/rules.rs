//! `[[allow]]`, `[[ask]]`, `[[deny]]` and `[[source]]`.

use tidegate_capability::{Capability, SECRET, UNTRUSTED};

use super::arguments::argument;
use super::node::Node;
use crate::boundary::settings::{SandboxMode, Writes};
use crate::policy::pattern::{Side, TargetPattern, Targets};
use crate::policy::rule::{Clauses, Place, Rule, Table};
use crate::policy::{Parts, PolicyError, is_slip};

const SOURCE_KEYS: &[&str] = &["capability", "target", "labels", "fields", "adds_to"];

/// A deny takes a few of these, an ask some more, and an allow all but the first two.
const RULE_KEYS: &[&str] = &[
    "otherwise",
    "reason",
    "capability",
    "target",
    "args",
    "carries",
    "after",
    "accepts_secret",
    "credential",
    "env",
    "read_only",
    "accepts_untrusted",
    "other_args",
    "trust_read_only_hint",
];

fn keys(table: Table) -> &'static [&'static str] {
    match table {
        Table::DENY => &RULE_KEYS[1..7],
        Table::ASK => &RULE_KEYS[..10],
        Table::ALLOW => &RULE_KEYS[2..],
        Table::Source => SOURCE_KEYS,
        Table::Budget => super::budgets::KEYS,
    }
}

/// One rule for each capability that the table lists.
pub(super) fn read(
    table: Table,
    node: Node<'_>,
    place: Place,
    parts: &Parts,
) -> Result<Vec<Rule>, PolicyError> {
    let (entries, name) = (node.table()?, table.name());
    if let Some(entry) = entries.iter().find(|entry| !keys(table).contains(&entry.key)) {
        return Err(match RULE_KEYS.contains(&entry.key) {
            true => entry.key_error(format!("`{}` has no meaning in [[{name}]]", entry.key)).with_help(
                match entry.key {
                    "reason" => "it belongs in an [[ask]] or a [[deny]]",
                    "otherwise" => "it belongs in an [[ask]]",
                    _ => "it belongs in an [[allow]]",
                },
            ),
            false => entry.unknown_key(&format!("in [[{name}]]"), keys(table)),
        });
    }
    let entry = |key: &str| entries.iter().copied().find(|entry| entry.key == key);
    let required =
        |key: &str| entry(key).ok_or_else(|| node.error(format!("this [[{name}]] has no `{key}`")));
    let mut capabilities = Vec::new();
    for item in required("capability")?.at_least_one()? {
        let capability = capability_named(item.text()?).map_err(|error| error.spanning(item.span()))?;
        check_compatible(table, capability, parts).map_err(|error| error.spanning(item.span()))?;
        if !capabilities.contains(&capability) {
            capabilities.push(capability);
        }
    }
    // A source that removes labels vouches for data, as an allow does for a request.
    let trusts = table == Table::Source && required("labels")?.one_or_many().is_empty();
    let side = if table == Table::ALLOW || trusts { Side::Grants } else { Side::Restricts };
    let budget = (table == Table::Budget).then(|| super::budgets::read(node, parts)).transpose()?;
    let mut clauses = Clauses { budget, ..Clauses::default() };
    for entry in &entries {
        clause(*entry, side, &capabilities, parts, &mut clauses)?;
    }
    if let Some(adds_to) = entry("adds_to")
        && let Some(label) = clauses.labels.iter().find(|label| [UNTRUSTED, SECRET].contains(&label.as_str()))
    {
        let help = "a set vouches for its values: name the `fields` that you trust, with `labels = []`";
        return Err(adds_to.key_error(format!("{label} values can't join a set")).with_help(help));
    }
    let targets = targets(entry("target"), &capabilities, side)?;
    let written = Some((place, parts.text.name_of(place)));
    let rule = |(capability, target)| Rule::new(table, capability, target, clauses.clone(), written);
    Ok(capabilities.into_iter().zip(targets).map(rule).collect())
}

/// `CAPABILITY` or `CAPABILITY=TARGET`.
pub(in crate::policy) fn grant(text: &str, parts: &Parts) -> Result<Rule, PolicyError> {
    let (name, target) = text.split_once('=').map_or((text, None), |(name, target)| (name, Some(target)));
    let capability = capability_named(name.trim())?;
    check_compatible(Table::ALLOW, capability, parts)?;
    let pattern = target.map(|target| pattern(capability, target, Side::Grants)).transpose()?;
    let targets = Targets { patterns: pattern.into_iter().collect(), side: Side::Grants };
    Ok(Rule::new(Table::ALLOW, capability, targets, Clauses::default(), None))
}

pub(crate) fn capability_named(name: &str) -> Result<Capability, PolicyError> {
    name.parse().map_err(|_| {
        let known: Vec<&str> = Capability::ALL.iter().map(|capability| capability.name()).collect();
        PolicyError::new(format!("unknown capability `{name}`")).suggesting(name, &known)
    })
}

fn check_compatible(table: Table, capability: Capability, parts: &Parts) -> Result<(), PolicyError> {
    let grants = matches!(table, Table::ALLOW | Table::ASK);
    let (fs, sandbox) = (&parts.boundary.fs, &parts.boundary.sandbox);
    if grants
        && capability == Capability::Subprocess
        && fs.writes != Writes::Direct
        && sandbox.mode == SandboxMode::Off
    {
        let message = "with the sandbox off, a child process's writes would not be staged";
        return Err(PolicyError::new(message)
            .with_help("drop the subprocess grant, `[fs] writes` or `[sandbox] mode`"));
    }
    Ok(())
}

fn pattern(capability: Capability, text: &str, side: Side) -> Result<TargetPattern, PolicyError> {
    TargetPattern::new(capability, text, side)
        .map_err(|why| PolicyError::new(format!("{text:?} can't be a target of {capability}: {why}")))
}

/// In a list of mixed kinds, each pattern must suit some capability, and each capability some pattern.
fn targets(
    node: Option<Node<'_>>,
    capabilities: &[Capability],
    side: Side,
) -> Result<Vec<Targets>, PolicyError> {
    let mut all = vec![Targets { patterns: Vec::new(), side }; capabilities.len()];
    let mut faults = vec![None; capabilities.len()];
    for item in node.map(Node::at_least_one).transpose()?.unwrap_or_default() {
        let mut failures = Vec::new();
        for (at, capability) in capabilities.iter().enumerate() {
            match pattern(*capability, item.text()?, side).map_err(|error| error.spanning(item.span())) {
                Ok(pattern) => all[at].patterns.push(pattern),
                Err(error) => failures.push(faults[at].insert(error).clone()),
            }
        }
        if failures.len() == capabilities.len() {
            return Err(failures.swap_remove(0));
        }
    }
    let unserved =
        all.iter().zip(faults).find_map(|(targets, fault)| fault.filter(|_| targets.patterns.is_empty()));
    unserved.map_or(Ok(all), Err)
}

fn clause(
    node: Node<'_>,
    side: Side,
    capabilities: &[Capability],
    parts: &Parts,
    clauses: &mut Clauses,
) -> Result<(), PolicyError> {
    let only_for = |wanted: &[Capability]| {
        let names: Vec<&str> = wanted.iter().map(|capability| capability.name()).collect();
        match wanted.iter().any(|capability| capabilities.contains(capability)) {
            true => Ok(()),
            false => Err(node.key_error(format!("`{}` applies only to {}", node.key, names.join(" and ")))),
        }
    };
    let for_none_but =
        |wanted: &[Capability], noun: &str| match capabilities.iter().all(|each| wanted.contains(each)) {
            true => Ok(()),
            false => Err(node.key_error(format!("`{}` applies only to the results of {noun}", node.key))),
        };
    match node.key {
        "otherwise" => clauses.otherwise = node.flag()?,
        "fields" => {
            for_none_but(
                &[Capability::ToolInvoke, Capability::AgentCall, Capability::Syscall],
                "tools, agents and syscalls",
            )?;
            clauses.fields = node.at_least_one()?.into_iter().map(field_path).collect::<Result<_, _>>()?;
        }
        "adds_to" => {
            for_none_but(&[Capability::ToolInvoke, Capability::Syscall], "tools and syscalls")?;
            clauses.adds_to = Some(node.text()?.to_owned());
        }
        "args" => {
            clauses.args = node
                .table()?
                .into_iter()
                .map(|node| argument(node, side, parts))
                .collect::<Result<_, _>>()?;
            if clauses.args.is_empty() {
                return Err(node.error("`args` is empty").with_help("name an argument, or leave `args` out"));
            }
        }
        "carries" => clauses.carries = known_labels(node, parts)?,
        "after" => clauses.after = known_labels(node, parts)?,
        "reason" => clauses.reason = Some(node.text()?.to_owned()),
        "read_only" => clauses.read_only = node.flag()?,
        "accepts_untrusted" => clauses.accepts_untrusted = Some(argument_names(node)?),
        "accepts_secret" => clauses.accepts_secret = argument_names(node)?,
        "other_args" => clauses.other_args = argument_names(node)?,
        "labels" => clauses.labels = node.texts()?,
        "trust_read_only_hint" => {
            only_for(&[Capability::ToolInvoke])?;
            clauses.trust_read_only_hint = node.flag()?;
        }
        "env" => {
            only_for(&[Capability::Subprocess])?;
            clauses.env = node.texts()?;
        }
        "credential" => {
            only_for(&[Capability::Network, Capability::Subprocess])?;
            let name = node.text()?;
            let Some(credential) = parts.boundary.credentials.get(name) else {
                let help = format!("declare it in a [credentials.{name}] table");
                return Err(node.error(format!("unknown credential `{name}`")).with_help(help));
            };
            let (unfit, problem) = match credential.origin {
                Some(_) => (Capability::Subprocess, "goes only to its `origin`, so no child can be given it"),
                None => (Capability::Network, "has no `origin` to be sent to"),
            };
            if capabilities.contains(&unfit) {
                return Err(node.error(format!("the credential `{name}` {problem}")));
            }
            clauses.credential = Some(name.to_owned());
        }
        _ => {}
    }
    Ok(())
}

fn argument_names(node: Node<'_>) -> Result<Vec<String>, PolicyError> {
    match node.value().is_bool() {
        true => Err(node.expected("a list of arguments").with_help("name them, as in [\"body\"]")),
        false => node.texts(),
    }
}

/// A path such as `*.email`.
fn field_path(node: Node<'_>) -> Result<String, PolicyError> {
    let is_step =
        |step: &str| step == "*" || !(step.is_empty() || step == "$" || step.contains(['*', '[', ']']));
    match node.text()? {
        path if path.split('.').all(is_step) => Ok(path.to_owned()),
        path => Err(node.error(format!("{path:?} is not a path to a field")).with_help(
            "join keys with dots, and write `*` for every item of a list, as in \"contacts.*.email\"",
        )),
    }
}

fn known_labels(node: Node<'_>, parts: &Parts) -> Result<Vec<String>, PolicyError> {
    let known = parts.known_labels();
    let label = |item: Node<'_>| match item.text()? {
        label if known.contains(&label) => Ok(label.to_owned()),
        label => Err(item.error(format!("unknown label `{label}`")).suggesting(label, &known)),
    };
    node.at_least_one()?.into_iter().map(label).collect()
}

pub(super) fn label_name<'a>(node: Node<'a>) -> Result<&'a str, PolicyError> {
    let name = node.text()?;
    match !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.:".contains(c)) {
        true => Ok(name),
        false => Err(node
            .error(format!("{name:?} can't be a label"))
            .with_help("use letters, digits, `_` and `-`")),
    }
}

pub(super) fn introduce_labels(source: Node<'_>, parts: &mut Parts) -> Result<(), PolicyError> {
    for item in source.table()?.into_iter().filter(|entry| entry.key == "labels").flat_map(Node::one_or_many)
    {
        let label = label_name(item)?;
        if [UNTRUSTED, SECRET].contains(&label) || parts.labels.iter().any(|known| known == label) {
            continue;
        }
        // A slip here would not merely add a label: it would take the guard's own off the data.

        if let Some(builtin) = [UNTRUSTED, SECRET].into_iter().find(|builtin| is_slip(label, builtin)) {
            let help = format!(
                "did you mean `{builtin}`? If not, declare it with a top-level `labels = [{label:?}]`"
            );
            return Err(item.error(format!("unknown label `{label}`")).with_help(help));
        }
        parts.labels.push(label.to_owned());
    }
    Ok(())
}
