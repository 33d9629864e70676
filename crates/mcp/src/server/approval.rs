//! Putting a run's question to the person, by elicitation.

use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, InputRequest,
    InputRequiredResult, ProtocolVersion,
};
use rmcp::service::{RequestContext, RoleServer};
use serde_json::json;
use tidegate::internal::Upcoming;
use tidegate::{Answer, Question, RuntimeBuilder};

/// The name of the one input request, and of the field in its form that must be ticked.
const APPROVE: &str = "approve";
const REMEMBER: &str = "remember";
const ALIKE: &str = "alike";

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
        } else if is_stateless(context) {
            Self::Retry
        } else {
            Self::Request
        }
    }
}

pub(super) fn is_stateless(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
}

/// One question, and the calls that wait together with it.
pub(super) struct Form {
    pub question: Question,
    pub others: Vec<Upcoming>,
}

/// What the person said, to the question and to each of the other calls.
pub(super) struct Filled {
    pub answer: Answer,
    pub others: Vec<(Upcoming, Answer)>,
}

/// The field of one of the other calls. The question's own is the first call.
fn field_of(index: usize) -> String {
    format!("call_{}", index + 2)
}

impl Form {
    /// A box must be ticked, so that a client that accepts empty forms by itself approves nothing.
    fn request(&self) -> Result<ElicitRequestParams, String> {
        let tick =
            |title: &str, default: bool| json!({"type": "boolean", "title": title, "default": default});
        let mut message = self.question.to_string();
        let title = if self.others.is_empty() {
            "Approve this request"
        } else {
            "Approve call 1, and those ticked below"
        };
        let mut fields = json!({APPROVE: tick(title, false)});
        if !self.others.is_empty() {
            message = format!("{} calls wait together.\n\ncall 1: {message}", self.others.len() + 1);
        }
        for (index, other) in self.others.iter().enumerate() {
            message += &format!("\n\ncall {}: {other}", index + 2);
            fields[field_of(index)] = tick(&format!("Call {} too", index + 2), true);
        }
        if self.question.can_remember() {
            fields[REMEMBER] = tick("Remember: don't ask about these values again in this session", false);
            fields[ALIKE] = tick(
                "Alike: approve this script's later requests of this kind, whatever their values",
                false,
            );
        }
        let schema = json!({"type": "object", "properties": fields, "required": [APPROVE]});
        let requested_schema = serde_json::from_value(schema).map_err(|error| error.to_string())?;
        Ok(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
    }

    fn filled(self, result: Option<ElicitResult>) -> Filled {
        let accepted = result.filter(|result| result.action == ElicitationAction::Accept);
        let fields = accepted.and_then(|result| result.content).unwrap_or_default();
        let each = match (fields[APPROVE] == true, fields[REMEMBER] == true) {
            (false, _) => Answer::Deny,
            (true, false) => Answer::Approve,
            (true, true) => Answer::ApproveAndRemember,
        };
        let answer_to =
            |(index, other)| (other, if fields[field_of(index)] == false { Answer::Deny } else { each });
        let others: Vec<_> = self.others.into_iter().enumerate().map(answer_to).collect();
        // "Alike" would also approve a call that was turned down.
        let none_denied = each != Answer::Deny && others.iter().all(|(_, answer)| *answer != Answer::Deny);
        Filled {
            answer: if fields[ALIKE] == true && none_denied { Answer::ApproveAlike } else { each },
            others,
        }
    }

    /// Silence, an error and a cancelled call all deny.
    pub async fn ask_now(self, context: &RequestContext<RoleServer>) -> Result<Filled, String> {
        let patience = Some(RuntimeBuilder::DEFAULT_APPROVAL_TTL);
        let asking = context.peer.create_elicitation_with_timeout(self.request()?, patience);
        Ok(self.filled(context.ct.run_until_cancelled(asking).await.and_then(Result::ok)))
    }

    pub fn ask_by_retry(&self, token: String) -> Result<InputRequiredResult, String> {
        let request = InputRequest::Elicitation(ElicitRequest::new(self.request()?));
        Ok(InputRequiredResult::new(Some([(APPROVE.to_owned(), request)].into()), Some(token)))
    }

    pub fn filled_in(self, retry: &CallToolRequestParams) -> Filled {
        let response = retry.input_responses.as_ref().and_then(|responses| responses.get(APPROVE));
        self.filled(response.and_then(|response| serde_json::from_value(response.clone()).ok()))
    }
}

/// The `requestState`. It is random and means nothing, so there is nothing in it to forge or edit.
pub(super) fn new_token() -> Result<String, String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| error.to_string())?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}
