//! Putting a run's question to the person, by elicitation.

use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, InputRequest,
    InputRequiredResult, ProtocolVersion,
};
use rmcp::service::{RequestContext, RoleServer};
use serde_json::json;
use tidegate::{Answer, Question, RuntimeBuilder};

/// The name of the one input request, and of the one field in its form.
const APPROVE: &str = "approve";

/// How this client can reach its person.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Channel {
    /// It is told what is needed, and calls again with the answer (2026-07-28).
    Retry,
    /// It answers `elicitation/create` while the call waits.
    Request,
    None,
}

impl Channel {
    pub fn of(context: &RequestContext<RoleServer>) -> Self {
        let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
        // A capability that names no mode means forms.
        if !elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()) {
            Self::None
        } else if context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28) {
            Self::Retry
        } else {
            Self::Request
        }
    }
}

/// A box must be ticked, so that a client that accepts empty forms by itself approves nothing.
fn form(question: &Question) -> Result<ElicitRequestParams, String> {
    let schema = json!({
        "type": "object",
        "properties": {APPROVE: {"type": "boolean", "title": "Approve this one request", "default": false}},
        "required": [APPROVE],
    });
    let requested_schema = serde_json::from_value(schema).map_err(|error| error.to_string())?;
    Ok(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.to_string(),
        requested_schema,
    })
}

fn answer_of(result: Option<ElicitResult>) -> Answer {
    let approves = |result: ElicitResult| {
        result.action == ElicitationAction::Accept
            && result.content.is_some_and(|content| content[APPROVE] == true)
    };
    if result.is_some_and(approves) { Answer::Approve } else { Answer::Deny }
}

/// Silence, an error and a cancelled call all deny.
pub(super) async fn ask_now(
    question: &Question,
    context: &RequestContext<RoleServer>,
) -> Result<Answer, String> {
    let asking = context
        .peer
        .create_elicitation_with_timeout(form(question)?, Some(RuntimeBuilder::DEFAULT_APPROVAL_TTL));
    Ok(answer_of(context.ct.run_until_cancelled(asking).await.and_then(Result::ok)))
}

pub(super) fn ask_by_retry(question: &Question, token: String) -> Result<InputRequiredResult, String> {
    let request = InputRequest::Elicitation(ElicitRequest::new(form(question)?));
    Ok(InputRequiredResult::new(Some([(APPROVE.to_owned(), request)].into()), Some(token)))
}

pub(super) fn answer_in(retry: &CallToolRequestParams) -> Answer {
    let response = retry.input_responses.as_ref().and_then(|responses| responses.get(APPROVE));
    answer_of(response.and_then(|response| serde_json::from_value(response.clone()).ok()))
}

/// The `requestState`. It is random and means nothing, so there is nothing in it to forge or edit.
pub(super) fn new_token() -> Result<String, String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| error.to_string())?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}
