//! The words of a denial. They hold no secret, so they can always be shown.

use alloc::{format, string::String};

use tidegate_capability::{CapabilityRequest, Flow, Judge, LabelTable};

use super::{Delivery, Settled, quotes};
use crate::gate::judgement::without_secrets;

/// Why a call was refused.
#[derive(Clone)]
pub(crate) struct Denial {
    pub message: String,
    /// The message without what it quotes of untrusted data, if it quotes any.
    pub unquoted: Option<String>,
}

/// Ends a call with a `PermissionError` that says what was asked and why it was refused.
pub(in crate::gate) fn deny(
    request: &CapabilityRequest<'_>,
    reason: &str,
    by: Option<Judge>,
    table: &LabelTable,
) -> Settled {
    let sentence = |subject: String, reason: &str| match reason {
        "" => format!("{subject} is denied"),
        reason => format!("{subject} is denied: {reason}"),
    };
    let reason = without_secrets(reason, request);
    let message = sentence(subject(request), &reason);
    let own_subject = match quotes::has_untrusted_target(request) {
        true => format!("{} of {}", request.capability(), quotes::LEFT_OUT),
        false => subject(request),
    };
    // These name arguments, and never repeat their values.
    let may_quote_values = !matches!(by, Some(Judge::Escalation | Judge::Secrets | Judge::Scan));
    let unquoted = sentence(own_subject, &quotes::left_out_of(&reason, request, may_quote_values));
    let denial = Denial { unquoted: (unquoted != message).then_some(unquoted), message };
    Settled { delivery: Delivery::Denial(denial), labels: table.without_secrets(request.carries().bits()) }
}

/// Ends a call that the host refused after its arguments were handed over.
pub(in crate::gate) fn refuse(reason: String, flow: &Flow, table: &LabelTable) -> Settled {
    let own = flow.arguments.iter().fold(flow.target, |all, labels| all | *labels);
    let unquoted = table.set(own).is_untrusted().then(|| format!("the call is denied: {}", quotes::LEFT_OUT));
    Settled { delivery: Delivery::Denial(Denial { message: reason, unquoted }), labels: flow.all() }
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
