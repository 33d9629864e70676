//! `run_script`. The process has one session, so what the model has been shown guards all its later scripts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rmcp::model::{CallToolRequestParams, CallToolResponse};
use rmcp::service::{RequestContext, RoleServer};
use tidegate::internal::{CancelOnDrop, lock};
use tidegate::{Answer, Cancel, Check, Report, RunOptions, Session, Status};

use super::approval::{self, Channel};
use super::{LARGEST_PART, ServeOptions, answer};

pub(super) struct Scripts {
    session: Arc<Mutex<Session>>,
    /// Held for the whole of a call, so that scripts run one at a time and in order.
    turn: tokio::sync::Mutex<Option<Waiting>>,
    /// The runs that the model was told are waiting, and whose results it has not had.
    left: Mutex<Vec<String>>,
    /// Whether the next script starts without variables, whatever it asks for.
    starts_fresh: AtomicBool,
    options: ServeOptions,
}

/// A question that the client has been told of, and may come back to answer once.
struct Waiting {
    token: String,
    code: String,
    question: String,
}

enum Step {
    Start { code: String, fresh: bool, suspends: bool },
    Resume { question: String, answer: Answer },
}

impl Scripts {
    pub fn new(session: Session, options: ServeOptions) -> Self {
        Self {
            session: Arc::new(Mutex::new(session)),
            turn: tokio::sync::Mutex::new(None),
            left: Mutex::default(),
            starts_fresh: options.fresh.into(),
            options,
        }
    }

    pub fn are_stored(&self) -> bool {
        self.options.has_state
    }

    pub async fn run(
        &self,
        code: &str,
        fresh: bool,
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
                    fresh: self.starts_fresh.swap(false, Ordering::Relaxed) || fresh,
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
                    let text = self.news().await? + &report.render(LARGEST_PART);
                    return Ok(answer(text, report.status() != Status::Completed));
                }
                (Some(_), Channel::None) => {
                    let text = self.news().await? + &left_waiting(&report);
                    lock(&self.left).push(report.run_id().to_owned());
                    return Err(text);
                }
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

    pub async fn check(&self, code: String) -> Result<Check, String> {
        let _turn = self.turn.lock().await;
        let options = self.script_options();
        let options = options.fresh(self.starts_fresh.load(Ordering::Relaxed));
        self.with_session(move |session| session.check(&code, &options))
            .await?
            .map_err(|error| error.to_string())
    }

    /// What the operator says of every script: its author's labels, and the user's words.
    fn script_options(&self) -> RunOptions {
        let options = self.options.author.iter().fold(RunOptions::new(), RunOptions::author);
        self.options.user_said.iter().fold(options, |options, words| options.user_said(words))
    }

    /// `get_result`.
    pub async fn result(&self, run: Option<String>) -> Result<CallToolResponse, String> {
        let _turn = self.turn.lock().await;
        let report = self.with_session(move |session| session.report(run.as_deref())).await?;
        let report = report.map_err(|error| error.to_string())?;
        if report.question().is_some() {
            return Err(left_waiting(&report));
        }
        lock(&self.left).retain(|run| !has_ended(&report) || run != report.run_id());
        Ok(answer(report.render(LARGEST_PART), report.status() != Status::Completed))
    }

    /// The result of the oldest run that was left waiting, and has been finished elsewhere since.
    async fn news(&self) -> Result<String, String> {
        let left = lock(&self.left).clone();
        if left.is_empty() {
            return Ok(String::new());
        }
        let find =
            move |session: &Session| left.iter().flat_map(|run| session.report(Some(run))).find(has_ended);
        let Some(report) = self.with_session(find).await? else { return Ok(String::new()) };
        let run = report.run_id();
        lock(&self.left).retain(|other| other != run);
        let result = report.render(LARGEST_PART);
        Ok(format!(
            "[run {run}, which waited for approval, has ended with this result]\n{result}[now this script's]\n"
        ))
    }

    async fn with_session<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Session) -> T + Send + 'static,
    ) -> Result<T, String> {
        let session = Arc::clone(&self.session);
        tokio::task::spawn_blocking(move || work(&lock(&session))).await.map_err(|error| error.to_string())
    }

    async fn take(&self, step: Step, context: &RequestContext<RoleServer>) -> Result<Report, String> {
        let cancel = CancelOnDrop(Cancel::new());
        if context.ct.is_cancelled() {
            cancel.0.cancel();
        }
        let (session, for_script, handle) =
            (Arc::clone(&self.session), self.script_options(), cancel.0.clone());
        let mut running = tokio::task::spawn_blocking(move || {
            let mut session = lock(&session);
            match step {
                Step::Start { code, fresh, suspends } => {
                    let options = for_script.cancel(handle).fresh(fresh);
                    Ok(session.run_with(code, options.name("<run_script>").suspend_on_ask(suspends)))
                }
                Step::Resume { question, answer } => session.resume(
                    answer,
                    RunOptions::new().cancel(handle).answering(question).answered_by("MCP client"),
                ),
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

fn has_ended(report: &Report) -> bool {
    let is_running =
        report.error().is_some_and(|error| error.kind() == "Interrupted" && error.line().is_none());
    report.question().is_none() && !is_running
}

fn left_waiting(report: &Report) -> String {
    format!(
        "{}This client can't ask for approval. Don't run the script again: ask the user to run \
         `tidegate resume {} --approve`, with this server's options, and then call get_result.\n",
        report.render(LARGEST_PART),
        report.run_id()
    )
}
