//! A server that is a child process, with one message on each line.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::RoleClient;
use rmcp::transport::Transport;
use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::screen::{LARGEST_MESSAGE, Screen};
use crate::program::{Process, Program, signal_all};

/// How long a server gets to end after its input has closed, and again after SIGTERM.
const TIME_TO_END: Duration = Duration::from_secs(1);

pub(super) struct Stdio {
    process: Process,
    /// None once it is closed.
    input: Option<Arc<Mutex<ChildStdin>>>,
    output: BufReader<ChildStdout>,
    /// Kept here, since the library drops `receive` whenever it has something to send.
    line: Vec<u8>,
    screen: Arc<Screen>,
}

impl Stdio {
    pub fn start(program: &Program, screen: Arc<Screen>) -> Result<Self, String> {
        let (process, input, output) = program.start()?;
        let input = Some(Arc::new(Mutex::new(input)));
        Ok(Self { process, input, output: BufReader::new(output), line: Vec::new(), screen })
    }

    async fn next(&mut self) -> Result<Option<ServerJsonRpcMessage>, String> {
        loop {
            let room = (LARGEST_MESSAGE + 1).saturating_sub(self.line.len()) as u64;
            let mut output = (&mut self.output).take(room);
            output.read_until(b'\n', &mut self.line).await.map_err(|error| error.to_string())?;
            match std::mem::take(&mut self.line) {
                line if line.is_empty() => return Ok(None),
                line if line.len() > LARGEST_MESSAGE => {
                    return Err(format!(
                        "it sent a message larger than {LARGEST_MESSAGE} bytes, and was stopped"
                    ));
                }
                line => match self.screen.admit(&line)? {
                    Some(message) => return Ok(Some(message)),
                    None => tokio::task::coop::consume_budget().await,
                },
            }
        }
    }
}

impl Transport<RoleClient> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (input, screen) = (self.input.clone(), Arc::clone(&self.screen));
        async move {
            let mut input = input.ok_or(io::ErrorKind::BrokenPipe)?.lock_owned().await;
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            // In a task of its own, so that dropping this future leaves no half of a line.
            tokio::spawn(async move { input.write_all(&line).await.map(|()| screen.sent(&message)) }).await?
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.next().await.map_err(|fault| self.screen.give_up(fault)).ok()?
    }

    async fn close(&mut self) -> io::Result<()> {
        self.input = None;
        let group = self.process.group();
        if self.screen.fault().is_none() && timeout(TIME_TO_END, self.process.0.wait()).await.is_err() {
            signal_all(group, Signal::TERM);
            // Whether or not it ends in time, the next step is the same.
            let _ = timeout(TIME_TO_END, self.process.0.wait()).await;
        }
        signal_all(group, Signal::KILL);
        Ok(())
    }
}
