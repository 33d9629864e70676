//! One run: its question if it has one, its staged writes, its script and its timeline.

use maud::{Markup, html};
use tidegate::internal::RunView;
use tidegate::{EventKind, RecordedPolicy, RunSummary, StagedChange, Status};

use super::{field, frame, question, text, timeline};
use crate::service::access::Caller;
use crate::service::reply::Refusal;
use crate::service::{Service, millis, now_ms};

/// The lines that are shown on each side of the marked one.
const MOST_LINES: usize = 1000;
const MOST_FILES: usize = 100;
/// A run that has been quiet for this long was probably killed, so its page stops loading itself.
const LIVE_MS: u64 = 5 * 60 * 1000;

pub(super) fn page(
    service: &Service,
    caller: &Caller,
    id: &str,
    query: &[(String, String)],
) -> Result<Markup, Refusal> {
    let view = service.run(caller, id)?;
    let (summary, open) = (&view.summary, view.open.as_ref());
    let sender = view.principal.as_ref().map(|principal| text::line(&principal.name));
    let needs_answer = open.filter(|open| open.needs_an_answer());
    let content = html! {
        header.title {
            h1 {
                @match open {
                    Some(open) => { (sender.unwrap_or(html! { "A script" })) " wants to " (question::wish(open.question.request())) }
                    None => { "A run" @if let Some(sender) = sender { " of " (sender) } " " (status(summary)) }
                }
            }
            p.meta {
                @match needs_answer {
                    Some(open) => { span { "Asked " (text::when(open.asked_ms)) } span { "Expires " (text::when(open.expires_ms)) } }
                    None => { span { "Started " (text::when(millis(summary.started()))) } }
                }
                @if let Some(owner) = view.principal.as_ref().and_then(|principal| principal.owner.as_ref()) { span { "Acts for " (text::line(owner)) } }
                @if let Some(session) = summary.session() { span { "Session " (text::line(session)) } }
                span { "Run " code { (id) } }
            }
        }
        @match open {
            Some(open) if !open.needs_an_answer() => (question::fate(open)),
            _ => (last_answer(&view)),
        }
        div.columns.settled[open.is_none()] {
            div {
                @if let Some(open) = open { (question::details(&open.question)) }
                (staged(&service.staged(caller, &view)))
                section.card #script { h2 { "Script" } (numbered(view.script(), open.map(|open| open.question.request().line() as usize))) }
                @if let Some(recorded) = service.policy_of(caller, &view)? { (policy(&recorded)) }
            }
            div {
                @if let Some(open) = needs_answer { (question::form(service, caller, &view, open)) }
                (timeline::section(&view.events, field(query, "from").parse().unwrap_or(0)))
            }
        }
    };
    let answered = open.and_then(|open| open.answer.as_ref()).map(|posted| posted.time_ms);
    let last_moved = answered.or(summary.status().is_none().then(|| millis(summary.updated())));
    let refresh = last_moved.filter(|time| now_ms().saturating_sub(*time) < LIVE_MS).map(|_| 1);
    Ok(frame::page(
        if needs_answer.is_some() { "A question" } else { "A run" },
        Some(caller),
        refresh,
        &content,
    ))
}

pub(super) fn status(run: &RunSummary) -> Markup {
    let tone = match run.status() {
        Some(Status::Completed) => "good",
        Some(Status::Suspended) | None => "warn",
        Some(_) => "bad",
    };
    html! { span class={ "tag " (tone) } { (run.status().map_or("unfinished", Status::name)) } }
}

fn last_answer(view: &RunView) -> Markup {
    let answer = view.events.iter().rev().find_map(|event| match event.kind() {
        EventKind::Answered { approved, approver: Some(approver), .. } => {
            Some((*approved, approver, millis(event.time())))
        }
        _ => None,
    });
    html! {
        @if let Some((approved, approver, time)) = answer {
            p.banner.good[approved].bad[!approved] role="status" {
                @if approved { "Approved" } @else { "Denied" } " by " (text::line(approver)) " " (text::when(time)) ". "
                // Otherwise it would look as if the answer had not been taken, and be given again unread.
                @if view.open.is_some() { b { "This is another question of the same run." } } @else { a href="/" { "See what else waits" } }
            }
        }
    }
}

fn staged(changes: &Result<Vec<StagedChange>, String>) -> Markup {
    html! {
        @match changes {
            Err(problem) => p.banner.warn { "Its staged writes can't be shown: " (text::line(problem)) },
            Ok(changes) if changes.is_empty() => {}
            Ok(changes) => section.card #staged {
                h2 { "Staged writes" }
                p.quiet.small { "These have not reached the files yet." }
                @for change in changes.iter().take(MOST_FILES) {
                    h3 { code { (text::line(change.path())) } span.tag { (change.kind()) } }
                    (text::diff(change.diff()))
                }
                @if changes.len() > MOST_FILES {
                    p.banner.warn { (changes.len() - MOST_FILES) " more are NOT shown here. The JSON API has them." }
                }
            },
        }
    }
}

/// Rules are named by their lines, which say nothing without the text.
fn policy(recorded: &RecordedPolicy) -> Markup {
    html! {
        details.card #policy {
            summary { "The policy that last judged it" }
            @for (name, content) in recorded.files() {
                @if let Some(name) = name { h3 { code { (text::line(name)) } } }
                (numbered(content, None))
            }
            @for grant in recorded.grants() { p { code { "--allow " (text::line(grant)) } } }
        }
    }
}

fn numbered(source: &str, marked: Option<usize>) -> Markup {
    // The lines must be counted as the compiler counts them.
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let middle = marked.unwrap_or(0).max(MOST_LINES);
    let lines: Vec<_> =
        (1usize..).zip(source.lines()).filter(|(number, _)| number.abs_diff(middle) <= MOST_LINES).collect();
    let left_out = source.lines().count() - lines.len();
    html! {
        div.code {
            @for (number, line) in lines {
                @let is_marked = marked == Some(number);
                div.marked[is_marked] id=[is_marked.then_some("marked")] aria-current=[is_marked.then_some("true")] data-line=(number) {
                    span { (text::lines(line)) }
                }
            }
        }
        @if left_out > 0 { p.banner.warn { (left_out) " more lines are NOT shown here." } }
    }
}
