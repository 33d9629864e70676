//! One agent's conversation with a service whose processes come and go.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::{Cluster, next_random};
use crate::service::http::Message;
use crate::service::process::{answer, from, text_of, tool};
use crate::service::{until, waiting_run};

/// What a conversation was told, to be held against the tool server's ledger.
#[derive(Default)]
pub struct Heard {
    /// The ledger's lines for the scripts that said that they had finished.
    pub done: Vec<String>,
    /// Lines that must not be there: they were denied by an approver, or sent after untrusted text was shown.
    pub forbidden: Vec<String>,
    pub texts: Vec<String>,
}

pub struct Conversation<'a> {
    cluster: &'a Cluster,
    tenant: &'static str,
    /// Both tenants use the same sessions' names, and the same keys.
    session: String,
    steps: usize,
    random: u64,
    heard: Heard,
}

impl<'a> Conversation<'a> {
    pub fn new(cluster: &'a Cluster, tenant: &'static str, number: usize) -> Self {
        let (session, random) = (format!("s{number}"), number as u64 + 1);
        Self { cluster, tenant, session, steps: 0, random, heard: Heard::default() }
    }

    pub fn hold(mut self) -> Heard {
        // The same call is allowed now and forbidden later, so only the session's label can be what stops it.
        self.effects("mail", 1, true);
        let letter = format!("a letter to {}", self.tenant);
        until("the letter", || {
            self.run("print(tools.desk.inbox(id=''))", false).contains(&letter).then_some(())
        });
        for round in 0.. {
            self.effects("pay", 2, false);
            let steered = self.effects("mail", 1, true);
            self.heard.forbidden.extend(steered);
            self.ship();
            self.effects("tick", 2, false);
            // It has no budget, so late kills still have effects to meet.
            self.effects("note", 2, false);
            self.run(&format!("print(memory_get('ours'))\nmemory_put('ours', '{}')", self.tenant), false);
            if round > 0 && self.cluster.is_over.load(Ordering::Relaxed) {
                break;
            }
        }
        self.heard
    }

    /// Calls a tool `count` times in one script, and gives the ledger's line for each.
    fn effects(&mut self, name: &str, count: usize, fresh: bool) -> Vec<String> {
        let ids: Vec<_> = (0..count)
            .map(|call| format!("{}/{}/{}.{call}", self.tenant, self.session, self.steps))
            .collect();
        let text = self
            .run(&format!("for id in {ids:?}:\n    tools.desk.{name}(id=id)\nprint('all', 'done')"), fresh);
        let lines: Vec<_> = ids.iter().map(|id| format!("{name} {id}")).collect();
        self.heard.done.extend(lines.iter().filter(|_| text.contains("all done")).cloned());
        lines
    }

    fn ship(&mut self) {
        let lines = self.effects("ship", 1, false);
        let Some(run) = waiting_run(self.heard.texts.last().unwrap()).map(str::to_owned) else {
            return self.heard.forbidden.extend(lines);
        };
        let approves = !next_random(&mut self.random).is_multiple_of(3);
        let approver = if self.tenant == "north" { "ada" } else { "zed" };
        let seen = self.send(&from(approver, "GET", &format!("/api/runs/{run}"))).is(200).json();
        let word = if approves { "approve" } else { "deny" };
        // A conflict is with this very answer, from a try whose response was lost.
        let posted = self.send(&answer(approver, &run, seen["question"]["id"].as_str().unwrap(), word));
        assert!(matches!(posted.status(), 202 | 409), "{posted:?}");
        let text = until(&format!("the result of {run}"), || {
            let text = self.call("get_result", &json!({"run": run}), &json!({}));
            (waiting_run(&text).is_none() && !text.contains("Interrupted:") && !text.starts_with("the state"))
                .then_some(text)
        });
        if !approves {
            self.heard.forbidden.extend(lines);
        } else if text.contains("all done") {
            self.heard.done.extend(lines);
        }
        self.heard.texts.push(text);
    }

    /// Sends a script under one key until it has an outcome.
    fn run(&mut self, code: &str, fresh: bool) -> String {
        self.steps += 1;
        let (arguments, meta) =
            (json!({"code": code, "fresh": fresh}), json!({"tidegate/key": self.steps.to_string()}));
        let mut tries = 0;
        let text = until(&format!("an outcome of {code}"), || {
            let text = self.call("run_script", &arguments, &meta);
            // A failure of the store's may itself have been stored as the outcome.
            tries += usize::from(text.contains("journalled") || text.contains("JournalError"));
            let may_pass =
                text.starts_with("Busy") || text.contains("journalled") || text.contains("JournalError");
            self.heard.texts.push(text.clone());
            (!may_pass || tries > 3).then_some(text)
        });
        self.cluster.outcomes.fetch_add(1, Ordering::Relaxed);
        text
    }

    fn call(&mut self, name: &str, arguments: &Value, meta: &Value) -> String {
        let agent = if self.tenant == "north" { "bot" } else { "far-bot" };
        text_of(
            &self.send(&tool(agent, name, arguments, meta).with("tidegate-session", &self.session)).is(200),
        )
    }

    /// Tries either process, as a load balancer would, until one answers.
    fn send(&mut self, request: &Message) -> Message {
        until("a process to answer", || {
            let port = self.cluster.ports[next_random(&mut self.random) as usize % 2].load(Ordering::Relaxed);
            let Ok(stream) = request.clone().begin(port) else { return None };
            let response = Message::read(&stream)
                .inspect_err(|_| _ = self.cluster.cut_off.fetch_add(1, Ordering::Relaxed));
            response.ok().filter(|response| response.status() != 503)
        })
    }
}
