//! `run_script`. The process has one session, so what the model has been shown guards all its later scripts.

use std::sync::{Arc, Mutex};

use rmcp::model::{CallToolRequestParams, CallToolResponse};
use rmcp::service::{RequestContext, RoleServer};
use tidegate::internal::{CancelOnDrop, lock};
use tidegate::{Answer, Cancel, Report, RunOptions, Session, Status};

use super::approval::{self, Channel};
use super::{LARGEST_PART, ServeOptions, answer};

pub(super) struct Scripts {
    session: Arc<Mutex<Session>>,
    /// Held for the whole of a call, so that scripts run one at a time and in order.
    turn: tokio::sync::Mutex<Option<Waiting>>,
    options: ServeOptions,
}

/// A question that the client has been told of, and may come back to answer once.
struct Waiting {
    token: String,
    code: String,
    question: String,
}

enum Step {
    Start { code: String, suspends: bool },
    Resume { question: String, answer: Answer },
}

impl Scripts {
    pub fn new(session: Session, options: ServeOptions) -> Self {
        Self { session: Arc::new(Mutex::new(session)), turn: tokio::sync::Mutex::new(None), options }
    }

    pub async fn run(
        &self,
        code: &str,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, String> {
        let mut waiting =
            context.ct.run_until_cancelled(self.turn.lock()).await.ok_or("the call was cancelled")?;
        let channel = Channel::of(context);
        let mut step = match &request.request_state {
            None => {
                *waiting = None;
                Step::Start {
                    code: code.to_owned(),
                    suspends: channel != Channel::None || self.options.has_state,
                }
            }
            Some(token) => {
                let stale = "that approval was used already, is for another script, or was overtaken by a later one; \
                             nothing more was run";
                let asked = waiting
                    .take_if(|waiting| waiting.token == *token && waiting.code == code)
                    .ok_or(stale)?;
                Step::Resume { question: asked.question, answer: approval::answer_in(request) }
            }
        };
        loop {
            let report = self.take(step, context).await?;
            step = match (report.question(), channel) {
                (None, _) => {
                    return Ok(answer(report.render(LARGEST_PART), report.status() != Status::Completed));
                }
                (Some(_), Channel::None) => return Err(left_waiting(&report)),
                (Some(question), Channel::Request) => Step::Resume {
                    question: question.id().to_owned(),
                    answer: approval::ask_now(question, context).await?,
                },
                (Some(question), Channel::Retry) => {
                    let token = approval::new_token()?;
                    *waiting = Some(Waiting {
                        token: token.clone(),
                        code: code.to_owned(),
                        question: question.id().to_owned(),
                    });
                    return Ok(approval::ask_by_retry(question, token)?.into());
                }
            };
        }
    }

    /// What a check must know of the next script: the session's variables, and what its author has read.
    pub async fn next_options(&self) -> RunOptions {
        let _turn = self.turn.lock().await;
        let session = lock(&self.session);
        let options =
            session.names().into_iter().fold(RunOptions::new(), |options, name| options.input(name, ()));
        session.author_labels().iter().chain(&self.options.author).fold(options, RunOptions::author)
    }

    async fn take(&self, step: Step, context: &RequestContext<RoleServer>) -> Result<Report, String> {
        let cancel = CancelOnDrop(Cancel::new());
        if context.ct.is_cancelled() {
            cancel.0.cancel();
        }
        let (session, author, handle) =
            (Arc::clone(&self.session), self.options.author.clone(), cancel.0.clone());
        let mut running = tokio::task::spawn_blocking(move || {
            let mut session = lock(&session);
            let options = RunOptions::new().cancel(handle);
            match step {
                Step::Start { code, suspends } => {
                    let options = author.into_iter().fold(options, RunOptions::author);
                    Ok(session.run_with(code, options.name("<run_script>").suspend_on_ask(suspends)))
                }
                Step::Resume { question, answer } => {
                    session.resume(answer, options.answering(question).answered_by("MCP client"))
                }
            }
        });
        let ended = match context.ct.run_until_cancelled(&mut running).await {
            Some(ended) => ended,
            None => {
                drop(cancel);
                running.await
            }
        };
        ended.map_err(|error| error.to_string())?.map_err(|error| error.to_string())
    }
}

fn left_waiting(report: &Report) -> String {
    format!(
        "{}This client can't ask for approval. Don't run the script again: ask the user to run \
         `tidegate resume {} --approve`, with this server's options.\n",
        report.render(LARGEST_PART),
        report.run_id()
    )
}
