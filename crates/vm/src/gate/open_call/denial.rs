//! The words of a denial. They hold no secret, so they can always be shown.

use alloc::{format, string::String};

use tidegate_capability::{CapabilityRequest, LabelTable};

use super::{Delivery, Settled};
use crate::gate::judgement::without_secrets;

/// Ends a call with a `PermissionError` that says what was asked and why it was refused.
pub(in crate::gate) fn deny(request: &CapabilityRequest<'_>, reason: &str, table: &LabelTable) -> Settled {
    let message = match without_secrets(reason, request) {
        reason if reason.is_empty() => format!("{} is denied", subject(request)),
        reason => format!("{} is denied: {reason}", subject(request)),
    };
    Settled { delivery: Delivery::Denial(message), labels: table.without_secrets(request.carries().bits()) }
}

/// The capability and target, such as `fs.write of "out/a.md"`, with nothing in it that could steer a terminal.
pub(in crate::gate) fn subject(request: &CapabilityRequest<'_>) -> String {
    const LONGEST: usize = 200;

    let target = request.shown_target();
    match target.char_indices().nth(LONGEST) {
        _ if target.is_empty() => format!("{}", request.capability()),
        Some((end, _)) => format!("{} of {:?}...", request.capability(), &target[..end]),
        None => format!("{} of {target:?}", request.capability()),
    }
}
