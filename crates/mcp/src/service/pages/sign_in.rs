//! From a token to a cookie, and from either to the person at the browser.

use http::StatusCode;
use http::header::{COOKIE, SET_COOKIE};
use maud::html;

use super::{Form, as_html, frame, see_other, text};
use crate::service::Service;
use crate::service::access::Caller;
use crate::service::config::Role;
use crate::service::oversight::is_run_id;
use crate::service::reply::{Refusal, Response, with_header};
use crate::service::routes::Asked;

/// A browser takes a cookie with this prefix only from the very host, and never from a neighbour in its domain.
fn cookie_name(service: &Service) -> &'static str {
    if service.url.scheme() == "https" { "__Host-tidegate" } else { "tidegate" }
}

/// A proxy that signs people in sends their JWT, and they need no cookie.
pub(super) async fn caller(service: &Service, asked: &Asked) -> Result<Option<Caller>, Refusal> {
    if let Some(token) = asked.bearer()? {
        return service.directory.authenticate(token).await.map(Some);
    }
    let headers = asked.parts.headers.get_all(COOKIE).iter();
    let cookies = headers.flat_map(|header| header.as_bytes().split(|byte| *byte == b';'));
    let own = cookies.filter_map(|cookie| {
        str::from_utf8(cookie).ok()?.trim().strip_prefix(cookie_name(service))?.strip_prefix('=')
    });
    Ok(own.into_iter().find_map(|value| service.directory.read_cookie(value)))
}

/// Afterwards they are taken to `run`, if that is a run's id.
pub(super) fn form(run: &str, problem: Option<&str>) -> Response {
    let content = html! {
        form.card.narrow method="post" action="/sign-in" {
            h1 { "Sign in" }
            p.quiet { "Use your own token. Your answers are recorded under its name." }
            @if let Some(problem) = problem { p.banner.bad.sentence role="alert" { (text::line(problem)) "." } }
            @if is_run_id(run) { input type="hidden" name="run" value=(run); }
            label.field { "Token" input type="password" name="token" autocomplete="current-password" required autofocus; }
            button.primary { "Sign in" }
        }
    };
    as_html(StatusCode::UNAUTHORIZED, frame::page("Sign in", None, None, &content))
}

pub(super) async fn enter(service: &Service, asked: &mut Asked) -> Result<Response, Refusal> {
    let given = Form::read(asked).await?;
    let (run, caller) = (given.get("run"), service.directory.authenticate(given.get("token").trim()).await);
    Ok(match caller.and_then(|caller| caller.needs(&[Role::Approver, Role::Auditor]).map(|()| caller)) {
        Err(refusal) => form(run, Some(&refusal.message)),
        Ok(caller) => {
            let (value, seconds) = service.directory.cookie_for(&caller);
            let path = if is_run_id(run) { format!("/runs/{run}") } else { "/".to_owned() };
            with_cookie(service, see_other(&path), &value, seconds)
        }
    })
}

pub(super) fn leave(service: &Service) -> Response {
    with_cookie(service, see_other("/"), "", 0)
}

/// `Strict` would ask for the token again after each link from a chat room.
fn with_cookie(service: &Service, response: Response, value: &str, seconds: u64) -> Response {
    let (name, secure) =
        (cookie_name(service), if service.url.scheme() == "https" { "; Secure" } else { "" });
    with_header(
        response,
        SET_COOKIE,
        &format!("{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}"),
    )
}
