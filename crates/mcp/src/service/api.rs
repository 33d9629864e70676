//! `/api`: what the pages show and do, as JSON. It takes only a bearer token, and never a cookie.

use std::sync::Arc;

use http::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use tidegate::internal::{Choice, RunView};

use super::Service;
use super::access::Caller;
use super::config::Role;
use super::oversight::why_not_answer;
use super::reply::{self, Refusal, Response};
use super::routes::Asked;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    question: String,
    answer: Choice,
}

pub(super) async fn respond(
    service: &Arc<Service>,
    caller: Caller,
    steps: &[&str],
    mut asked: Asked,
) -> Result<Response, Refusal> {
    let query = asked.query();
    let found = match (&asked.parts.method, steps) {
        (&Method::GET, ["api", "me"]) => {
            json!({"name": caller.principal.name, "tenant": caller.tenant(), "roles": caller.roles})
        }
        (&Method::GET, ["api", "questions"]) => {
            service.blocking(move |service| questions(service, &caller, &query)).await??
        }
        (&Method::GET, ["api", "runs"]) => {
            let page = service.blocking(move |service| service.runs(&caller, &query)).await??;
            json!({"runs": page.runs(), "next": page.next()})
        }
        (&Method::GET, ["api", "runs", id]) => {
            let id = (*id).to_owned();
            service.blocking(move |service| run(service, &caller, &id)).await??
        }
        (&Method::POST, ["api", "runs", id, "answer"]) => {
            caller.needs(&[Role::Approver])?;
            let Given { question, answer } = read_answer(&mut asked).await?;
            let (id, recorded) = (
                (*id).to_owned(),
                json!({"run_id": id, "answer": answer, "approver": caller.principal.name}),
            );
            service.blocking(move |service| service.answer(&caller, &id, &question, answer)).await??;
            return Ok(reply::json(StatusCode::ACCEPTED, &recorded));
        }
        _ => return Err(Refusal::missing()),
    };
    Ok(reply::json(StatusCode::OK, &found))
}

/// A proxy may add the token to whatever a browser sends, and another site's form can't send this type.
async fn read_answer(asked: &mut Asked) -> Result<Given, Refusal> {
    let kind = asked.header("content-type")?.and_then(|kind| kind.split(';').next());
    if !kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/json")) {
        return Err(Refusal::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "send `Content-Type: application/json`",
        ));
    }
    serde_json::from_slice(&asked.body().await?)
        .map_err(|error| Refusal::bad(format!("the answer can't be read: {error}")))
}

fn questions(service: &Service, caller: &Caller, query: &[(String, String)]) -> Result<Value, Refusal> {
    let waiting = service.waiting(caller, query)?;
    let questions: Vec<_> = waiting.runs.iter().map(|view| in_brief(service, caller, view)).collect();
    Ok(json!({"questions": questions, "next": waiting.next}))
}

fn in_brief(service: &Service, caller: &Caller, view: &RunView) -> Value {
    let (run_id, open) = (view.summary.run_id(), view.open.as_ref());
    let answer = open.and_then(|open| open.answer.as_ref()).map(|posted| {
        json!({"answer": posted.choice, "approver": posted.approver, "time_ms": posted.time_ms, "problem": posted.problem})
    });
    json!({
        "run_id": run_id,
        "url": service.page_of(run_id),
        "principal": view.principal.as_ref().map(|principal| &principal.name),
        "session": view.summary.session(),
        "status": view.summary.status(),
        "question": open.map(|open| &open.question),
        "asked_ms": open.map(|open| open.asked_ms),
        "expires_ms": open.map(|open| open.expires_ms),
        "answer": answer,
        "can_answer": open.is_some_and(|open| open.needs_an_answer()) && why_not_answer(caller, view).is_none(),
    })
}

fn run(service: &Service, caller: &Caller, id: &str) -> Result<Value, Refusal> {
    let view = service.run(caller, id)?;
    let (mut found, staged) = (in_brief(service, caller, &view), service.staged(caller, &view));
    found["script"] = view.script().into();
    (found["staged"], found["staged_problem"]) = (json!(staged.as_ref().ok()), json!(staged.as_ref().err()));
    found["events"] = json!(view.events);
    Ok(found)
}
