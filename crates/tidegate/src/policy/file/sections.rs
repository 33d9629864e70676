//! Every part of the file that is not a rule.

use std::time::Duration;

use tidegate_capability::{GuardMode, Limits};

use super::node::Node;
use super::rules::label_name;
use crate::UntrustedText;
use crate::boundary::units::{parse_count, parse_duration, parse_size};
use crate::policy::{Parts, PolicyError};

const LIMITS: &[&str] = &[
    "time",
    "memory",
    "fuel",
    "calls",
    "output",
    "call_depth",
    "source_size",
    "source_nesting",
    "integer_bits",
    "value_size",
    "data_nesting",
    "concurrency",
    "tool_time",
    "written",
    "approval_time",
];

pub(super) fn read(node: Node<'_>, parts: &mut Parts) -> Result<(), PolicyError> {
    parts.sets_boundary |= !matches!(node.key, "version" | "labels" | "guard" | "session" | "limits");
    let boundary = &mut parts.boundary;
    match node.key {
        "labels" => {
            for label in node.one_or_many() {
                parts.labels.push(label_name(label)?.to_owned());
            }
        }
        "guard" => {
            for setting in node.table_of("in [guard]", &["escalation", "secrets"])? {
                let guard = &mut parts.guard;
                *if setting.key == "secrets" { &mut guard.secrets } else { &mut guard.escalation } =
                    mode(setting)?;
            }
        }
        "session" => {
            for setting in node.table_of("in [session]", &["untrusted"])? {
                parts.untrusted = match setting.text()? {
                    "shown" => UntrustedText::Shown,
                    "withheld" => UntrustedText::Withheld,
                    _ => return Err(setting.error("`untrusted` must be \"shown\" or \"withheld\"")),
                };
            }
        }
        "limits" => {
            for setting in node.table_of("in [limits]", LIMITS)? {
                limit(setting, &mut parts.limits)?;
            }
        }
        "floor" => boundary.floor = node.deserialize()?,
        "scan" => boundary.scan = node.deserialize()?,
        "fs" => boundary.fs = node.deserialize()?,
        "mount" => {
            boundary.mounts = node.tables()?.into_iter().map(Node::deserialize).collect::<Result<_, _>>()?
        }
        "sandbox" => boundary.sandbox = node.deserialize()?,
        "network" => boundary.network = node.deserialize()?,
        "credentials" => boundary.credentials = node.deserialize()?,
        _ => {}
    }
    Ok(())
}

/// Has the boundary check its own settings, and points at the one that it objects to.
pub(super) fn validate(top: &[Node<'_>], parts: &Parts) -> Result<(), PolicyError> {
    let Err(error) = parts.boundary.validate() else { return Ok(()) };
    let (section, key) = error.key.split_once('.').unwrap_or((&error.key, ""));
    let section = top.iter().find(|node| node.key == section);
    let tables = section.into_iter().flat_map(|node| node.one_or_many());
    let settings: Vec<_> =
        tables.flat_map(|table| table.table().unwrap_or_default()).filter(|node| node.key == key).collect();
    let quoted =
        |node: &Node<'_>| node.text().is_ok_and(|text| error.message.starts_with(&format!("{text:?}")));
    let item = settings.iter().flat_map(|node| node.one_or_many()).rfind(quoted);
    let place = item.or(settings.first().copied()).or(section.copied());
    Err(PolicyError::at(place.map_or(0..0, Node::span), error.to_string()))
}

fn mode(node: Node<'_>) -> Result<GuardMode, PolicyError> {
    match node.value().as_str().ok_or_else(|| node.expected("\"deny\", \"ask\" or \"off\""))? {
        "deny" => Ok(GuardMode::Deny),
        "ask" => Ok(GuardMode::Ask),
        "off" => Ok(GuardMode::Off),
        other => {
            Err(node.error(format!("unknown setting `{other}`")).suggesting(other, &["deny", "ask", "off"]))
        }
    }
}

fn limit(node: Node<'_>, limits: &mut Limits) -> Result<(), PolicyError> {
    let size = || quantity(node, parse_size).map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
    let count = || quantity(node, parse_count);
    let positive = || match count()? {
        0 => Err(node.error(format!("`{}` must be at least 1", node.key))),
        count => Ok(usize::try_from(count).unwrap_or(usize::MAX)),
    };
    let duration = || quantity::<Duration>(node, parse_duration);
    match node.key {
        "time" => limits.time = duration()?,
        "memory" => limits.memory = size()?,
        "fuel" => limits.fuel = Some(count()?),
        "calls" => limits.calls = count()?,
        "output" => limits.output = size()?,
        "call_depth" => limits.call_depth = positive()?,
        "source_size" => limits.source_size = size()?,
        "source_nesting" => limits.source_nesting = positive()?,
        "integer_bits" => limits.integer_bits = count()?,
        "value_size" => limits.value_size = size()?,
        "data_nesting" => limits.data_nesting = positive()?,
        "concurrency" => limits.concurrency = positive()?,
        "tool_time" => limits.tool_time = Some(duration()?),
        "approval_time" => limits.approval_time = Some(duration()?),
        "written" => limits.written = size()?,
        _ => return Err(node.unknown_key("in [limits]", LIMITS)),
    }
    Ok(())
}

/// A bare number, or text with a unit.
fn quantity<T>(node: Node<'_>, parse: fn(&str) -> Result<T, String>) -> Result<T, PolicyError> {
    let text = match (node.value().as_str(), node.value().as_float()) {
        (Some(text), _) => text.to_owned(),
        (_, Some(real)) => real.as_str().to_owned(),
        _ => node.integer()?.to_string(),
    };
    parse(&text).map_err(|problem| node.error(problem))
}
