//! One `tidegate serve`, and the requests that its users send.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::http::Message;
use super::{token_of, until, waiting_run};
use crate::support::Workspace;

pub struct Process {
    child: Child,
    log: PathBuf,
    pub port: u16,
}

impl Process {
    pub fn start(ws: &Workspace) -> Self {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let log = ws.path(format!("../serve-{}.log", STARTED.fetch_add(1, Ordering::Relaxed)));
        let mut command = ws.command(&["serve", "--config=../service.toml", "--listen=127.0.0.1:0"]);
        let child = command.stdin(Stdio::null()).stderr(File::create(&log).unwrap()).spawn().unwrap();
        let mut process = Self { child, log, port: 0 };
        process.port = until("the service to listen", || {
            assert!(process.child.try_wait().unwrap().is_none(), "{}", process.log());
            process.log().split_once("listening on http://127.0.0.1:")?.1.split_once('\n')?.0.parse().ok()
        });
        process
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        until("the service to end", || self.child.try_wait().unwrap()).code()
    }

    pub fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn get(&self, who: &str, path: &str) -> Message {
        from(who, "GET", path).send(self.port)
    }

    /// The text that the model gets.
    pub fn call(&self, request: Message) -> String {
        text_of(&request.send(self.port).is(200))
    }

    pub fn run(&self, who: &str, code: &str) -> String {
        self.call(script(who, code))
    }

    /// Runs a script that must wait for approval, and gives its id.
    pub fn ask(&self, who: &str, code: &str) -> String {
        let text = self.run(who, code);
        waiting_run(&text).unwrap_or_else(|| panic!("{text}")).to_owned()
    }

    pub fn result(&self, who: &str, run: &str) -> String {
        self.call(tool(who, "get_result", &json!({"run": run}), &json!({})))
    }

    /// The id of the question that `run` waits on.
    pub fn question(&self, run: &str) -> String {
        self.get("ada", &format!("/api/runs/{run}")).is(200).json()["question"]["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    pub fn answer(&self, who: &str, run: &str, word: &str) -> Message {
        answer(who, run, &self.question(run), word).send(self.port)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("--- the service said:\n{}", self.log());
        }
    }
}

pub fn from(who: &str, method: &str, path: &str) -> Message {
    // A JWT stands for itself.
    let token = if who.contains('.') { who.to_owned() } else { token_of(who) };
    Message::request(method, path).with("authorization", &format!("Bearer {token}"))
}

pub fn mcp(who: &str, method: &str, params: &Value) -> Message {
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    from(who, "POST", "/mcp").with("accept", "application/json, text/event-stream").with_json(&call)
}

pub fn tool(who: &str, name: &str, arguments: &Value, meta: &Value) -> Message {
    mcp(who, "tools/call", &json!({"name": name, "arguments": arguments, "_meta": meta}))
}

pub fn script(who: &str, code: &str) -> Message {
    tool(who, "run_script", &json!({"code": code}), &json!({}))
}

pub fn keyed(who: &str, code: &str, key: &str) -> Message {
    tool(who, "run_script", &json!({"code": code}), &json!({"tidegate/key": key}))
}

pub fn answer(who: &str, run: &str, question: &str, word: &str) -> Message {
    from(who, "POST", &format!("/api/runs/{run}/answer"))
        .with_json(&json!({"question": question, "answer": word}))
}

pub fn text_of(response: &Message) -> String {
    response.json()["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("{response:?}"))
        .to_owned()
}
