//! The pages for approvers and auditors: plain forms and links, with no script.

mod frame;
mod lists;
mod question;
mod run;
mod sign_in;
mod text;
mod timeline;

use std::sync::Arc;

use http::header::LOCATION;
use http::{Method, StatusCode};
use maud::{Markup, html};
use tidegate::internal::Choice;

use super::Service;
use super::access::Caller;
use super::reply::{self, Refusal, Response};
use super::routes::{Asked, check_rate};

pub(super) async fn respond(service: &Arc<Service>, steps: &[&str], mut asked: Asked) -> Response {
    let open = match (&asked.parts.method, steps) {
        (&Method::GET, ["style.css"]) => Ok(asset("text/css; charset=utf-8", include_str!("style.css"))),
        (&Method::GET, ["icon.svg"]) => Ok(asset("image/svg+xml", include_str!("icon.svg"))),
        (&Method::POST, ["sign-in"]) => sign_in::enter(service, &mut asked).await,
        (&Method::POST, ["sign-out"]) => Form::read(&mut asked).await.map(|_| sign_in::leave(service)),
        _ => match sign_in::caller(service, &asked).await {
            Ok(Some(caller)) => {
                let shown = show(service, caller.clone(), steps, asked).await;
                return shown.unwrap_or_else(|refusal| refused(Some(&caller), &refusal));
            }
            Ok(None) => Ok(sign_in::form(steps.get(1).copied().unwrap_or_default(), None)),
            Err(refusal) => Err(refusal),
        },
    };
    open.unwrap_or_else(|refusal| refused(None, &refusal))
}

async fn show(
    service: &Arc<Service>,
    caller: Caller,
    steps: &[&str],
    mut asked: Asked,
) -> Result<Response, Refusal> {
    check_rate(service, &caller)?;
    let (query, id) = (asked.query(), steps.get(1).copied().unwrap_or_default().to_owned());
    let made = match (&asked.parts.method, steps) {
        (&Method::GET, [""]) => {
            service.blocking(move |service| lists::waiting(service, &caller, &query)).await
        }
        (&Method::GET, ["runs"]) => {
            service.blocking(move |service| lists::runs(service, &caller, &query)).await
        }
        (&Method::GET, ["runs", _]) => {
            service.blocking(move |service| run::page(service, &caller, &id, &query)).await
        }
        (&Method::POST, ["runs", _, "answer"]) => {
            let form = Form::read(&mut asked).await?;
            return service.blocking(move |service| answer(service, &caller, &id, &form)).await?;
        }
        _ => return Err(Refusal::missing()),
    };
    Ok(as_html(StatusCode::OK, made??))
}

fn answer(service: &Service, caller: &Caller, run: &str, form: &Form) -> Result<Response, Refusal> {
    let question = form.get("question");
    if !service.directory.is_csrf_token(caller, question, form.get("csrf")) {
        return Err(Refusal::forbidden("this form was not served to you: open the question again"));
    }
    let choice = match (form.get("answer"), form.get("reach")) {
        ("deny", _) => Choice::Deny,
        ("approve", "" | "once") => Choice::Approve,
        ("approve", "remember") => Choice::Remember,
        ("approve", "alike") => Choice::Alike,
        _ => return Err(Refusal::bad("the form has no answer")),
    };
    service.answer(caller, run, question, choice)?;
    Ok(see_other(&format!("/runs/{run}")))
}

/// The fields that one of these pages has sent.
struct Form(Vec<(String, String)>);

impl Form {
    /// A browser says which page a form came from, and a foreign one has been refused by now.
    async fn read(asked: &mut Asked) -> Result<Self, Refusal> {
        asked
            .header("origin")?
            .ok_or_else(|| Refusal::forbidden("a form must come with the header Origin"))?;
        Ok(Self(form_urlencoded::parse(&asked.body().await?).into_owned().collect()))
    }

    fn get(&self, name: &str) -> &str {
        field(&self.0, name)
    }
}

fn field<'a>(fields: &'a [(String, String)], name: &str) -> &'a str {
    fields.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
}

fn asset(kind: &'static str, text: &'static str) -> Response {
    reply::with_body(StatusCode::OK, kind, text)
}

fn as_html(status: StatusCode, page: Markup) -> Response {
    reply::with_body(status, "text/html; charset=utf-8", page.into_string())
}

fn see_other(path: &str) -> Response {
    reply::with_header(as_html(StatusCode::SEE_OTHER, html! {}), LOCATION, path)
}

fn refused(caller: Option<&Caller>, refusal: &Refusal) -> Response {
    let title = match refusal.status {
        StatusCode::CONFLICT => "Your answer was not recorded",
        status => status.canonical_reason().unwrap_or_default(),
    };
    let content = html! {
        section.card.narrow {
            h1 { (title) }
            p.sentence { (text::line(&refusal.message)) "." }
            p { a href="/" { "Back to what waits" } }
        }
    };
    as_html(refusal.status, frame::page(title, caller, None, &content))
}
