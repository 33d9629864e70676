//! An agent that is a program: one JSON document in, and one out.

use std::io;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{LARGEST_ANSWER, Question};
use crate::program::Program;

/// Kills all that a program started, if it is given up on before it has been waited for.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            // It fails only if the group is empty already.
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

/// Its standard error is the operator's to read: it may quote a key, so no script sees it.
pub(super) async fn ask(program: &Program, question: Question) -> Result<Value, String> {
    let failed = |error: io::Error| format!("{:?} can't be run: {error}", program.name);
    let mut child = program
        .command()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .process_group(0)
        .spawn()
        .map_err(failed)?;
    let mut group = Group(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)));
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or("it has no pipes")?;
    let input = json!({"payload": question.payload, "schema": question.schema}).to_string() + "\n";
    // Apart, so that a program that never reads its input can't hold up the reading of its answer.
    tokio::spawn(async move { stdin.write_all(input.as_bytes()).await });
    let mut answer = Vec::new();
    stdout.take(LARGEST_ANSWER as u64 + 1).read_to_end(&mut answer).await.map_err(failed)?;
    if answer.len() > LARGEST_ANSWER {
        return Err(format!("its answer is longer than {LARGEST_ANSWER} bytes"));
    }
    let status = child.wait().await.map_err(failed)?;
    group.0 = None;
    if !status.success() {
        return Err(format!("it failed ({status})"));
    }
    serde_json::from_slice(&answer).map_err(|error| format!("its answer is not JSON: {error}"))
}
