//! A question: what is wanted, with which values, and the form that answers it.

use maud::{Markup, html};
use tidegate::internal::{Choice, OpenQuestion, RunView};
use tidegate::{ArgumentRecord, Capability, Question, RequestRecord};

use super::text;
use crate::service::Service;
use crate::service::access::Caller;
use crate::service::oversight::why_not_answer;

/// Such as `call send_email`.
pub(super) fn wish(request: &RequestRecord) -> Markup {
    let verb = match request.capability() {
        Capability::FsRead => "read",
        Capability::FsWrite => "change",
        Capability::ToolInvoke | Capability::Syscall => "call",
        Capability::AgentCall => "call the agent",
        Capability::MemoryRead => "read the memory key",
        Capability::MemoryWrite => "write the memory key",
        Capability::Network => "reach",
        Capability::Subprocess => "run",
        Capability::Env => "read the variable",
        _ => return html! { "use " code { (request.builtin()) } },
    };
    let (target, is_cut) = (request.target(), request.target().len() > 300);
    html! { (verb) " " code { (text::line(text::cut(target, 300).0)) @if is_cut { "…" } } }
}

pub(super) fn details(question: &Question) -> Markup {
    let (request, flagged) = (question.request(), question.flagged());
    let (first, rest): (Vec<_>, Vec<_>) =
        question.arguments().iter().partition(|argument| flagged.iter().any(|name| name == argument.name()));
    let missing = flagged.iter().filter(|name| first.iter().all(|argument| argument.name() != *name));
    html! {
        @if !(question.arguments().is_empty() && flagged.is_empty()) {
            section.card #arguments {
                h2 { "Arguments" }
                @for each in &first { (argument(each, true)) }
                @for name in missing {
                    div.argument.flagged { h3 { code { (text::line(name)) } span.tag.bad { "flagged" } } p.quiet { "It is not given." } }
                }
                @for each in &rest { (argument(each, false)) }
            }
        }
        section.card #why {
            h2 { "Why you are asked" }
            p.sentence { (text::line(request.reason().unwrap_or("The policy asks about this request."))) }
            dl.facts {
                dt { a href="#marked" { "Line " (request.line()) } } dd { code { (text::line(question.code())) } }
                dt { "Needs" } dd { code { (request.capability()) " " (text::line(request.target())) } }
                @if let Some(rule) = request.rule() { dt { "Asking rule" } dd { (text::line(rule)) } }
                @if let Some(rule) = question.nearest_rule().filter(|_| !flagged.is_empty()) {
                    dt { "Nearest allow" } dd { (text::line(rule)) ", which does not cover the flagged arguments" }
                }
                @if !question.seen().is_empty() { dt { "Has read" } dd { (text::sources(question.seen())) } }
            }
        }
        @if let Some(diff) = question.diff() {
            section.card #change {
                h2 { "What this write would change" }
                @if diff.is_empty() { p.quiet { "Nothing." } } @else { (text::diff(diff)) }
            }
        }
    }
}

/// Its sources go before its value, and outside the value's box, so that nothing in the value can pass for them.
fn argument(argument: &ArgumentRecord, is_flagged: bool) -> Markup {
    html! {
        div.argument.flagged[is_flagged] {
            h3 {
                code { (text::line(argument.name())) }
                span.quiet.small { (argument.value().type_name()) }
                @if is_flagged { span.tag.bad { "flagged" } }
            }
            @if argument.sources().is_empty() {
                p.quiet.small { "From the script itself, or from data with no label" }
            } @else {
                (text::sources(argument.sources()))
            }
            (text::value(argument.value()))
        }
    }
}

/// What became of the question, if it needs no answer any more.
pub(super) fn fate(open: &OpenQuestion) -> Markup {
    html! {
        @if let Some(posted) = &open.answer {
            @let denies = posted.choice == Choice::Deny;
            p.banner.good[!denies].bad[denies] role="status" {
                @if denies { "Denied" } @else { "Approved" } " by " (text::line(&posted.approver)) " " (text::when(posted.time_ms))
                ". The run has yet to go on."
            }
            @if let Some(problem) = &posted.problem { p.banner.bad { "The last try failed: " (text::line(problem)) } }
        } @else if !open.needs_an_answer() {
            p.banner.warn role="status" { "The question expired " (text::when(open.expires_ms)) ", which denies it." }
        }
    }
}

pub(super) fn form(service: &Service, caller: &Caller, view: &RunView, open: &OpenQuestion) -> Markup {
    let question = &open.question;
    let reach = |value: &str, words: &str| html! { label { input type="radio" name="reach" value=(value) checked[value == "once"]; (words) } };
    html! {
        section.card #answer {
            h2 { "Your answer" }
            @if let Some(why) = why_not_answer(caller, view) {
                p { (why) }
            } @else {
                form method="post" action={ "/runs/" (view.summary.run_id()) "/answer" } {
                    // Enter presses a form's first button, and must not answer by accident.
                    button hidden disabled {}
                    input type="hidden" name="question" value=(question.id());
                    input type="hidden" name="csrf" value=(service.directory.csrf_token(caller, question.id()));
                    @if question.can_remember() {
                        fieldset {
                            legend { "An approval covers" }
                            (reach("once", "This one request"))
                            (reach("remember", "The flagged values, for the rest of the session"))
                            (reach("alike", "This script's later requests of this kind, whatever their values"))
                        }
                    }
                    div.buttons {
                        button.danger name="answer" value="deny" { "Deny" }
                        button.primary name="answer" value="approve" { "Approve" }
                    }
                    p.quiet.small { "It is recorded as " (text::line(&caller.principal.name)) ". Either way the script goes on, and its model gets the result." }
                }
            }
        }
    }
}
