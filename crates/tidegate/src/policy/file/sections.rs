//! Every part of the file that is not a rule.

use std::time::Duration;

use tidegate_capability::{GuardMode, Limits};

use super::node::Node;
use super::rules::label_name;
use super::stated::Stated;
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

pub(super) fn read(node: Node<'_>, parts: &mut Parts, stated: &mut Stated) -> Result<(), PolicyError> {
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
                let slot = if setting.key == "secrets" { &mut guard.secrets } else { &mut guard.escalation };
                let earlier = stated.earlier(node, setting).map(|_| *slot);
                *slot = earlier.into_iter().fold(mode(setting)?, Ord::max);
            }
        }
        "session" => {
            for setting in node.table_of("in [session]", &["untrusted"])? {
                parts.untrusted = parts.untrusted.max(match setting.text()? {
                    "shown" => UntrustedText::Shown,
                    "withheld" => UntrustedText::Withheld,
                    _ => return Err(setting.error("`untrusted` must be \"shown\" or \"withheld\"")),
                });
            }
        }
        "limits" => {
            for setting in node.table_of("in [limits]", LIMITS)? {
                limit(setting, stated.earlier(node, setting).is_some(), &mut parts.limits)?;
            }
        }
        "floor" => boundary.floor = stated.merged(node)?,
        "scan" => boundary.scan = stated.merged(node)?,
        "fs" => boundary.fs = stated.merged(node)?,
        "mount" => {
            for mount in node.tables()? {
                boundary.mounts.push(mount.deserialize()?);
            }
        }
        "sandbox" => boundary.sandbox = stated.merged(node)?,
        "network" => boundary.network = stated.merged(node)?,
        "credentials" => boundary.credentials = stated.merged(node)?,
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

/// Of two files that state a limit, the lower holds.
fn limit(node: Node<'_>, is_restated: bool, limits: &mut Limits) -> Result<(), PolicyError> {
    fn set<T: Ord>(is_restated: bool, limit: &mut T, value: T) {
        if !is_restated || value < *limit {
            *limit = value;
        }
    }
    let size = || quantity(node, parse_size).map(|bytes| usize::try_from(bytes).unwrap_or(usize::MAX));
    let count = || quantity(node, parse_count);
    let positive = || match count()? {
        0 => Err(node.error(format!("`{}` must be at least 1", node.key))),
        count => Ok(usize::try_from(count).unwrap_or(usize::MAX)),
    };
    let duration = || quantity::<Duration>(node, parse_duration);
    match node.key {
        "time" => set(is_restated, &mut limits.time, duration()?),
        "memory" => set(is_restated, &mut limits.memory, size()?),
        "fuel" => set(is_restated, &mut limits.fuel, Some(count()?)),
        "calls" => set(is_restated, &mut limits.calls, count()?),
        "output" => set(is_restated, &mut limits.output, size()?),
        "call_depth" => set(is_restated, &mut limits.call_depth, positive()?),
        "source_size" => set(is_restated, &mut limits.source_size, size()?),
        "source_nesting" => set(is_restated, &mut limits.source_nesting, positive()?),
        "integer_bits" => set(is_restated, &mut limits.integer_bits, count()?),
        "value_size" => set(is_restated, &mut limits.value_size, size()?),
        "data_nesting" => set(is_restated, &mut limits.data_nesting, positive()?),
        "concurrency" => set(is_restated, &mut limits.concurrency, positive()?),
        "tool_time" => set(is_restated, &mut limits.tool_time, Some(duration()?)),
        "approval_time" => set(is_restated, &mut limits.approval_time, Some(duration()?)),
        "written" => set(is_restated, &mut limits.written, size()?),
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
