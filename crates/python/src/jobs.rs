//! Calls of the host's functions, queued for worker threads that Python owns.
//!
//! A worker has no Rust frame on its stack while the host's code runs. So a tool that hangs holds
//! neither a run nor the interpreter's exit.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use std::task::{Wake, Waker};
use tidegate::internal::{CancelOnDrop, Watch, lock};
use tidegate::{Answer, Cancellation, Data, Question, Responder, ToolCall, ToolError};

use crate::caller::Caller;
use crate::copy::to_reply;
use crate::data::{answer_named, to_python};
use crate::lifetime::{Visit, attach, forget_visits, is_closing};

/// A tool that hangs keeps its worker for ever, so past this many a job is refused.
const MOST_WORKERS: usize = 2048;
const KEEP_IDLE: Duration = Duration::from_secs(10);
/// A script's next call usually comes sooner than a sleeping worker could be woken.
const AWAKE: Duration = Duration::from_micros(50);

static QUEUE: Mutex<Queue> = Mutex::new(Queue { jobs: VecDeque::new(), idle: 0, workers: 0 });
static ARRIVED: Condvar = Condvar::new();

struct Queue {
    jobs: VecDeque<Job>,
    idle: usize,
    workers: usize,
}

enum Work {
    Call(ToolCall),
    Ask(Box<Question>, Cancellation),
}

enum ReturnPath {
    Tool(Responder),
    Approver(AnswerSender),
}

type Unpacked<'job, 'py> = (&'job Py<PyAny>, Option<&'job Py<PyAny>>, Bound<'py, PyAny>);

/// One call of a tool or an approver.
#[pyclass(frozen, module = "tidegate._native")]
pub(crate) struct Job {
    handler: Arc<Py<PyAny>>,
    caller: Option<Arc<Caller>>,
    work: Work,
    reply: Mutex<Option<ReturnPath>>,
    /// Keeps the callback of `on_cancel` registered until the job has its answer.
    watches: Mutex<Vec<Watch>>,
}

#[pymethods]
impl Job {
    /// The handler, the context of the call that began the run, and the arguments or the question.
    fn unpack<'py>(&self, py: Python<'py>) -> PyResult<Unpacked<'_, 'py>> {
        let _visit = Visit::begin()?;
        let payload = match &self.work {
            Work::Call(call) => crate::tools::payload(py, call)?,
            Work::Ask(question, _) => crate::report::question(py, question)?,
        };
        Ok((&self.handler, self.caller.as_ref().map(|caller| &caller.context), payload))
    }

    /// The run's id, the tenant and the schema of the answer, for a tool's call.
    fn details<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let _visit = Visit::begin()?;
        let call = if let Work::Call(call) = &self.work { Some(call) } else { None };
        let details = call.map(|call| {
            Data::list([
                call.run_id().into(),
                call.tenant().into(),
                Data::from(call.answer_schema().cloned()),
            ])
        });
        to_python(py, &details.into())
    }

    #[getter]
    fn cancelled(&self) -> bool {
        self.cancellation().is_cancelled()
    }

    /// Calls `callback`, from any thread, once nobody waits for the result.
    fn on_cancel(&self, callback: Py<PyAny>) {
        let waker = Waker::from(Arc::new(Callback(callback)));
        *lock(&self.watches) = self.cancellation().watch(&waker);
        if self.cancelled() {
            waker.wake();
        }
    }

    /// Gives the result. If it is not plain data this raises, and the job is still open.
    fn resolve(&self, result: &Bound<'_, PyAny>) -> PyResult<()> {
        let _visit = Visit::begin()?;
        if let Work::Call(call) = &self.work {
            self.respond(to_reply(result, &call.room())?);
        } else {
            let answer = answer_named(&result.extract::<String>()?)?;
            if let Some(ReturnPath::Approver(mut sender)) = self.take_reply() {
                *sender = answer;
            }
        }
        Ok(())
    }

    fn reject(&self, message: String) {
        self.respond(Err(ToolError::new(message)));
    }
}

impl Job {
    fn new(handler: &Arc<Py<PyAny>>, caller: Option<Arc<Caller>>, work: Work, reply: ReturnPath) -> Self {
        Self {
            handler: Arc::clone(handler),
            caller,
            work,
            reply: Mutex::new(Some(reply)),
            watches: Mutex::default(),
        }
    }

    fn cancellation(&self) -> &Cancellation {
        match &self.work {
            Work::Call(call) => call.cancellation(),
            Work::Ask(_, cancellation) => cancellation,
        }
    }

    fn take_reply(&self) -> Option<ReturnPath> {
        let _watches = std::mem::take(&mut *lock(&self.watches));
        lock(&self.reply).take()
    }

    /// Calling an `async def` returns at once, so it needs no worker.
    fn begin_here(self) {
        attach(|py| {
            let begun =
                py.import("tidegate._workers").and_then(|workers| workers.call_method1("perform", (self,)));
            begun.err().into_iter().for_each(|error| Caller::report(py, error));
        });
    }

    /// Dropping an approver's sender denies.
    fn respond(&self, result: Result<tidegate::Labelled, ToolError>) {
        if let Some(ReturnPath::Tool(responder)) = self.take_reply() {
            responder.send(result);
        }
    }

    /// Queues the job, and starts a worker if none is free. Failing that, the job is dropped.
    fn submit(self) {
        let mut queue = lock(&QUEUE);
        if queue.idle > queue.jobs.len() {
            queue.jobs.push_back(self);
            drop(queue);
            return ARRIVED.notify_one();
        }
        if queue.workers >= MOST_WORKERS {
            drop(queue);
            return self.reject(format!("all {MOST_WORKERS} of the host's threads are busy"));
        }
        queue.workers += 1;
        drop(queue);
        attach(|py| {
            let started =
                py.import("tidegate._workers").and_then(|workers| workers.call_method1("start", (self,)));
            if let Err(error) = started {
                lock(&QUEUE).workers -= 1;
                Caller::report(py, error);
            }
        });
    }
}

pub(crate) fn submit_call(handler: &Arc<Py<PyAny>>, is_async: bool, call: ToolCall, responder: Responder) {
    let job = Job::new(handler, Caller::current(), Work::Call(call), ReturnPath::Tool(responder));
    if is_async { job.begin_here() } else { job.submit() }
}

/// The answer, locked for as long as the approver has it to give. It starts as a denial.
type AnswerSender = async_lock::MutexGuardArc<Answer>;

/// Puts a question to a Python approver. Dropping the future withdraws it.
pub(crate) fn ask(
    handler: &Arc<Py<PyAny>>,
    caller: &Arc<Caller>,
    question: Question,
) -> impl Future<Output = Answer> + use<> {
    let (answer, withdrawn) =
        (Arc::new(async_lock::Mutex::new(Answer::Deny)), CancelOnDrop(tidegate::Cancel::new()));
    let work = Work::Ask(Box::new(question), withdrawn.0.signal());
    Job::new(handler, Some(Arc::clone(caller)), work, ReturnPath::Approver(answer.lock_arc_blocking()))
        .submit();
    async move {
        let _withdrawn = withdrawn;
        *answer.lock().await
    }
}

struct Callback(Py<PyAny>);

impl Wake for Callback {
    fn wake(self: Arc<Self>) {
        attach(|py| self.0.call0(py).err().into_iter().for_each(|error| error.write_unraisable(py, None)));
    }
}

/// Waits for a job. `None` tells the worker to end.
#[pyfunction]
pub(crate) fn next_job(py: Python<'_>) -> PyResult<Option<Job>> {
    let _visit = Visit::begin()?;
    lock(&QUEUE).idle += 1;
    Ok(py.detach(|| {
        let began = Instant::now();
        while began.elapsed() < AWAKE && lock(&QUEUE).jobs.is_empty() {
            std::thread::yield_now();
        }
        let waited = ARRIVED
            .wait_timeout_while(lock(&QUEUE), KEEP_IDLE, |queue| queue.jobs.is_empty() && !is_closing());
        let (mut queue, _) = waited.unwrap_or_else(PoisonError::into_inner);
        queue.idle -= 1;
        let job = queue.jobs.pop_front();
        queue.workers = queue.workers.saturating_sub(usize::from(job.is_none()));
        job
    }))
}

pub(crate) fn wake_workers() {
    drop(lock(&QUEUE));
    ARRIVED.notify_all();
}

thread_local! {
    /// Held across a fork, so that the child doesn't find it held by a thread that it lacks.
    static FORKING: RefCell<Option<MutexGuard<'static, Queue>>> = const { RefCell::new(None) };
}

#[pyfunction]
pub(crate) fn before_fork(py: Python<'_>) {
    // Another thread may be about to fork too, and need the GIL to get there.
    py.detach(tidegate::internal::before_fork);
    FORKING.set(Some(lock(&QUEUE)));
}

#[pyfunction]
pub(crate) fn after_fork() {
    FORKING.set(None);
    tidegate::internal::after_fork();
}

/// For the child of a fork, which has none of its parent's threads.
#[pyfunction]
pub(crate) fn forget_workers() {
    forget_visits();
    let mut queue = lock(&QUEUE);
    (queue.idle, queue.workers) = (0, 0);
}
