//! A run's events, in order.

use maud::{Markup, html};
use tidegate::{ArgumentRecord, Event, EventKind, Status, Verdict};

use super::{question, text};
use crate::service::millis;

const MOST_EVENTS: usize = 300;

/// The events from the one at `from`.
pub(super) fn section(events: &[Event], from: usize) -> Markup {
    let (from, began) = (from.min(events.len()), events.first().map_or(0, |first| millis(first.time())));
    let later = from + MOST_EVENTS;
    html! {
        section.card #timeline {
            h2 { "Timeline " span.quiet.small { (text::utc(began, "%Y-%m-%d, UTC")) } }
            @if from > 0 { p { a href={ "?from=" (from.saturating_sub(MOST_EVENTS)) "#timeline" } { "Earlier events" } } }
            ol.timeline {
                @for event in events.iter().skip(from).take(MOST_EVENTS) {
                    li class=(tone(event.kind())) {
                        time { (text::utc(millis(event.time()), "%H:%M:%S")) }
                        div { (told(event.kind())) }
                    }
                }
            }
            @if later < events.len() { p { a href={ "?from=" (later) "#timeline" } { (events.len() - later) " later events" } } }
        }
    }
}

fn tone(event: &EventKind) -> &'static str {
    match event {
        EventKind::Requested { request, .. } if request.decision() == Verdict::Deny => "bad",
        EventKind::Requested { request, .. } if request.decision() == Verdict::Ask => "warn",
        EventKind::Suspended { .. } => "warn",
        EventKind::Answered { approved: true, .. } | EventKind::Ended { status: Status::Completed, .. } => {
            "good"
        }
        EventKind::Answered { .. } | EventKind::Ended { .. } => "bad",
        _ => "plain",
    }
}

fn told(event: &EventKind) -> Markup {
    html! {
        @match event {
            EventKind::Started { author, policy_digest, unprotected, .. } => {
                b { "Started" } (terms(policy_digest.as_deref(), unprotected))
                @if !author.is_empty() { p.quiet.small { "Its author had read" } (text::sources(author.sources())) }
            }
            EventKind::Requested { request, arguments, .. } => {
                b { @match request.decision() { Verdict::Allow => "Allowed", Verdict::Ask => "Asked", _ => "Not allowed" } }
                " to " (question::wish(request)) span.quiet { " at line " (request.line()) }
                @if let Some(why) = request.reason().or(request.rule()) { p.quiet.small { (text::line(why)) } }
                (folded(arguments))
            }
            EventKind::Answered { approved, approver: Some(approver), remembered, .. } => {
                b { @if *approved { "Approved" } @else { "Denied" } } " by " (text::line(approver))
                @if *remembered { ", and remembered" }
            }
            EventKind::Answered { .. } => { b { "Denied" } " for want of an answer" }
            EventKind::Attempted { call, what, .. } => span.quiet { "Call " (call) " began: " (text::line(what)) },
            EventKind::Finished { call, outcome, labels, .. } => {
                span.quiet { "Call " (call) " ended: " (text::line(outcome)) }
                @for label in labels { " " span.tag.warn { (text::line(label)) } }
            }
            EventKind::Suspended { .. } => { b { "Stopped" } " to wait for an answer" }
            EventKind::Resumed { policy_digest, unprotected, .. } => { b { "Taken up" } (terms(policy_digest.as_deref(), unprotected)) }
            EventKind::Ended { status, error, .. } => {
                b { "Ended" } ": " (status)
                @if let Some(error) = error {
                    div.value { (text::line(error.kind())) ": " (text::lines(text::cut(error.message(), 4096).0)) }
                }
            }
            EventKind::Applied { paths, .. } => { b { "Applied" } " the writes to " (text::line(&paths.join(", "))) }
            EventKind::Discarded { paths, .. } => { b { "Discarded" } " the writes to " (text::line(&paths.join(", "))) }
            other => (text::lines(&other.to_string())),
        }
    }
}

fn terms(policy: Option<&str>, unprotected: &[String]) -> Markup {
    html! {
        @if let Some(digest) = policy { span.quiet { " under policy " code { (text::cut(digest, 12).0) } } }
        @for protection in unprotected { p.small { span.tag.bad { "unprotected" } " " (text::line(protection)) } }
    }
}

fn folded(arguments: &[ArgumentRecord]) -> Markup {
    html! {
        @if !arguments.is_empty() {
            details {
                summary { (text::counted(arguments.len() as u64, "argument")) }
                @for argument in arguments {
                    h3 { code { (text::line(argument.name())) } }
                    (text::sources(argument.sources())) (text::value(argument.value()))
                }
            }
        }
    }
}
