//! What every page has around it.

use maud::{DOCTYPE, Markup, html};

use super::text;
use crate::service::access::Caller;
use crate::service::config::Role;

/// With `refresh`, the page loads itself again after that many seconds.
pub(super) fn page(title: &str, caller: Option<&Caller>, refresh: Option<u32>, content: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                @if let Some(seconds) = refresh { meta http-equiv="refresh" content=(seconds); }
                title { (title) " · Tidegate" }
                link rel="stylesheet" href="/style.css";
                link rel="icon" href="/icon.svg";
            }
            body {
                header.bar {
                    a.brand href="/" { img src="/icon.svg" alt="" width="24" height="24"; "Tidegate" }
                    @if let Some(caller) = caller {
                        nav {
                            a href="/" { "Waiting" }
                            @if caller.has(Role::Auditor) { a href="/runs" { "Runs" } }
                        }
                        form.who method="post" action="/sign-out" {
                            span {
                                (text::line(&caller.principal.name))
                                @if !caller.tenant().is_empty() { " · " (text::line(caller.tenant())) }
                            }
                            button.plain { "Sign out" }
                        }
                    }
                }
                main { (content) }
            }
        }
    }
}
