//! `run_script`. The process has one session, so what the model has been shown guards all its later scripts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rmcp::model::{CallToolRequestParams, CallToolResponse};
use rmcp::service::{RequestContext, RoleServer};
use tidegate::internal::{CancelOnDrop, Upcoming, lock};
use tidegate::{Answer, Cancel, Check, Report, RunOptions, Session};

use super::ServeOptions;
use super::approval::{self, Channel, Filled, Form};
use super::current::{Current, Edition};
use super::tools::{LARGEST_PART, answer_with};
use crate::Need;

/// Clients give up on a call at its tenth round of `input_required`.
const MOST_ROUNDS: u32 = 9;

const PAUSED: &str = "The script has not finished: it needs more approvals than this client allows one call. Call run_script \
                      again with exactly the same code. It goes on from where it stopped, and repeats nothing.\n";

const POLICY_CHANGED: &str = "PermissionError: the policy changed while the script waited for approval, so it was stopped there. What it did before stays done";

pub(super) struct Scripts {
    current: Arc<Current>,
    /// What the session was last moved to.
    edition: Mutex<Option<Arc<Edition>>>,
    /// Whether earlier scripts of the session are still to be replayed, which may take any server's tools.
    has_past: AtomicBool,
    session: Arc<Mutex<Session>>,
    /// Held for the whole of a call, so that scripts run one at a time and in order.
    turn: tokio::sync::Mutex<Option<Waiting>>,
    /// The runs that the model was told are waiting, and whose results it has not had.
    left: Mutex<Vec<String>>,
    /// Whether the next script starts without variables, whatever it asks for.
    starts_fresh: AtomicBool,
    options: ServeOptions,
}

/// A form that the client may come back to fill in once.
struct Waiting {
    /// None if the client has not been given the form yet, because its call had had too many rounds.
    token: Option<String>,
    form: Form,
    progress: Progress,
}

/// What lasts from one question of a script to the next.
struct Progress {
    code: String,
    /// The forms that the client has been given in this call.
    rounds: u32,
    /// Answers that were given to calls before they began. Each serves once.
    ahead: Vec<(Upcoming, Answer)>,
}

impl Progress {
    fn step(&mut self, question: String, filled: Filled) -> Step {
        self.ahead.extend(filled.others);
        Step::Resume { question, answer: filled.answer }
    }

    /// Gives the client `form`, and keeps it in `waiting`.
    fn put(mut self, form: Form, waiting: &mut Option<Waiting>) -> Result<CallToolResponse, String> {
        let token = approval::new_token()?;
        let response = form.ask_by_retry(token.clone())?;
        self.rounds += 1;
        *waiting = Some(Waiting { token: Some(token), form, progress: self });
        Ok(response.into())
    }
}

enum Step {
    Start { code: String, fresh: bool, suspends: bool },
    Resume { question: String, answer: Answer },
}

impl Scripts {
    pub fn new(current: Arc<Current>, session: Session, has_past: bool, options: ServeOptions) -> Self {
        Self {
            current,
            edition: Mutex::new(None),
            has_past: has_past.into(),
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
        let is_paused = |waiting: &mut Waiting| waiting.token.is_none() && waiting.progress.code == code;
        if let Some(Waiting { form, progress, .. }) = waiting.take_if(is_paused) {
            return Progress { rounds: 0, ..progress }.put(form, &mut waiting);
        }
        let (mut step, mut progress) = match &request.request_state {
            None => {
                *waiting = None;
                context
                    .ct
                    .run_until_cancelled(self.prepare(code))
                    .await
                    .ok_or("the call was cancelled")??;
                let start = Step::Start {
                    code: code.to_owned(),
                    fresh: self.starts_fresh.swap(false, Ordering::Relaxed) || fresh,
                    suspends: channel != Channel::None || self.options.has_state,
                };
                (start, Progress { code: code.to_owned(), rounds: 0, ahead: Vec::new() })
            }
            token => {
                let stale = "that approval was used already, is for another script, or was overtaken by a later one; \
                             nothing more was run";
                let asked =
                    waiting.take_if(|waiting| waiting.token == *token && waiting.progress.code == code);
                let Waiting { form, mut progress, .. } = asked.ok_or(stale)?;
                (progress.step(form.question.id().to_owned(), form.filled_in(request)), progress)
            }
        };
        loop {
            if matches!(step, Step::Resume { .. }) {
                self.follow_policy().await?;
            }
            let report = self.take(step, context).await?;
            let Some(question) = report.question() else {
                return Ok(answer_with(self.news().await?, report));
            };
            let id = question.id().to_owned();
            if let Some(index) = progress.ahead.iter().position(|(call, _)| call.is(question)) {
                step = Step::Resume { question: id, answer: progress.ahead.remove(index).1 };
                continue;
            }
            if channel == Channel::None {
                let text = self.news().await? + &left_waiting(&report);
                lock(&self.left).push(report.run_id().to_owned());
                return Err(text);
            }
            // Those that are still waiting are on the new form, and its answers replace the old.
            progress.ahead.clear();
            let form =
                Form { question: question.clone(), others: self.with_session(Session::upcoming).await? };
            step = match channel {
                Channel::Request => progress.step(id, form.ask_now(context).await?),
                _ if progress.rounds < MOST_ROUNDS => return progress.put(form, &mut waiting),
                _ => {
                    *waiting = Some(Waiting { token: None, form, progress });
                    return Err(report.render(LARGEST_PART) + PAUSED);
                }
            };
        }
    }

    /// Puts the session under the policy and tools that there now are.
    async fn prepare(&self, code: &str) -> Result<(), String> {
        let edition = match self.has_past.load(Ordering::Relaxed) {
            true => self.current.fetch(Need::All).await?,
            false => self.current.fetch_for(code).await?,
        };
        self.has_past.store(false, Ordering::Relaxed);
        self.move_to(edition);
        Ok(())
    }

    fn move_to(&self, edition: Arc<Edition>) {
        let mut last = lock(&self.edition);
        if last.as_ref().is_none_or(|last| !Arc::ptr_eq(last, &edition)) {
            lock(&self.session).move_to(&last.insert(edition).runtime);
        }
    }

    /// A stored run goes on under a policy that changed while it waited. One that is only in memory can't.
    async fn follow_policy(&self) -> Result<(), String> {
        let edition = self.current.fetch(Need::Nothing).await?;
        if lock(&self.edition).as_ref().is_some_and(|last| last.policy == edition.policy) {
            return Ok(());
        }
        self.move_to(edition);
        if self.are_stored() { Ok(()) } else { Err(POLICY_CHANGED.to_owned()) }
    }

    pub async fn check(&self, code: String) -> Result<Check, String> {
        // A move would lose a run that waits.
        let waiting = self.turn.lock().await;
        if waiting.is_none() {
            self.prepare(&code).await?;
        }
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
        Ok(answer_with(String::new(), report))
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
