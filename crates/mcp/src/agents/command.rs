//! An agent that is a program: one JSON document in, and one out.

use serde_json::json;
use tidegate::Data;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{LARGEST_ANSWER, Task};
use crate::json;
use crate::program::Program;

pub(super) async fn perform(program: &Program, task: Task) -> Result<Data, String> {
    let (mut process, mut stdin, stdout) = program.start()?;
    let input = json!({"payload": task.payload, "schema": task.schema}).to_string() + "\n";
    // Apart, so that a program that never reads its input can't hold up the reading of its answer.
    tokio::spawn(async move { stdin.write_all(input.as_bytes()).await });
    let mut answer = Vec::new();
    stdout
        .take(LARGEST_ANSWER as u64 + 1)
        .read_to_end(&mut answer)
        .await
        .map_err(|error| error.to_string())?;
    if answer.len() > LARGEST_ANSWER {
        return Err(format!("its answer is longer than {LARGEST_ANSWER} bytes"));
    }
    let status = process.0.wait().await.map_err(|error| error.to_string())?;
    if !status.success() {
        return Err(format!("it failed ({status})"));
    }
    let answer = str::from_utf8(&answer).map_err(|_| "its answer is not UTF-8")?;
    json::read(answer, task.room).map_err(|problem| format!("its answer can't be used: {problem}"))
}
