//! The list of what waits, and the list of runs.

use maud::{Markup, html};
use tidegate::internal::{OpenQuestion, RunView};

use super::{field, frame, question, run, text};
use crate::service::access::Caller;
use crate::service::reply::Refusal;
use crate::service::{Service, millis};

const STATUSES: [&str; 6] = ["completed", "failed", "denied", "limit", "suspended", "unfinished"];

pub(super) fn waiting(
    service: &Service,
    caller: &Caller,
    query: &[(String, String)],
) -> Result<Markup, Refusal> {
    let waiting = service.waiting(caller, query)?;
    let content = html! {
        header.title { h1 { "Waiting for approval" } }
        @if waiting.runs.is_empty() {
            section.card.empty { h2 { "Nothing waits" } p.quiet { "This page looks again every few seconds." } }
        }
        @for view in &waiting.runs { @if let Some(open) = &view.open { (entry(caller, view, open)) } }
        (older(query, waiting.next.as_deref()))
    };
    let title = match waiting.runs.len() {
        0 => "Waiting".to_owned(),
        count => format!("({count}) Waiting"),
    };
    Ok(frame::page(&title, Some(caller), Some(15), &content))
}

fn entry(caller: &Caller, view: &RunView, open: &OpenQuestion) -> Markup {
    let (question, sender) = (&open.question, view.principal.as_ref());
    let flagged: Vec<_> = question
        .arguments()
        .iter()
        .filter(|each| question.flagged().iter().any(|name| name == each.name()))
        .collect();
    let mut labels: Vec<_> =
        flagged.iter().flat_map(|each| each.sources()).flat_map(|source| source.labels()).collect();
    labels.sort();
    labels.dedup();
    html! {
        a.card.entry href={ "/runs/" (view.summary.run_id()) } {
            h2 { (text::line(sender.map_or("", |sender| &sender.name))) " wants to " (question::wish(question.request())) }
            @for argument in flagged.iter().take(3) {
                p.preview { code { (text::line(argument.name())) } " " (text::line(text::cut(&text::written(argument.value()), 400).0)) }
            }
            p.meta {
                span { "Asked " (text::when(open.asked_ms)) }
                span { "Expires " (text::when(open.expires_ms)) }
                @for label in labels { span.tag.warn { (text::line(label)) } }
                @if sender.is_some_and(|sender| sender.shares_a_person_with(&caller.principal)) { span.tag { "your own run" } }
            }
        }
    }
}

pub(super) fn runs(
    service: &Service,
    caller: &Caller,
    query: &[(String, String)],
) -> Result<Markup, Refusal> {
    let page = service.runs(caller, query)?;
    let content = html! {
        header.title { h1 { "Runs" } }
        form.filters method="get" action="/runs" {
            label.field {
                "Status"
                select name="status" {
                    option value="" { "any" }
                    @for status in STATUSES { option selected[field(query, "status") == status] { (status) } }
                }
            }
            label.field { "Session" input name="session" value=(field(query, "session")); }
            label.field { "Tool, path or URL" input name="target" value=(field(query, "target")); }
            button { "Filter" }
        }
        @if page.runs().is_empty() {
            section.card.empty { h2 { "No run matches" } }
        } @else {
            div.card.rows {
                @for each in page.runs() {
                    a href={ "/runs/" (each.run_id()) } {
                        span { (run::status(each)) }
                        span.name { (text::line(each.session().unwrap_or(each.name()))) }
                        span.quiet { (text::counted(each.request_count(), "request")) }
                        span.quiet { (text::when(millis(each.started()))) }
                    }
                }
            }
        }
        (older(query, page.next()))
    };
    Ok(frame::page("Runs", Some(caller), None, &content))
}

fn older(query: &[(String, String)], next: Option<&str>) -> Markup {
    let link = next.map(|cursor| {
        let kept = query.iter().filter(|(name, _)| name != "after");
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs(kept)
            .append_pair("after", cursor)
            .finish()
    });
    html! { @if let Some(link) = link { p { a href={ "?" (link) } { "Older" } } } }
}
