//! `tidegate._native`: the part of the wheel that can't be written in Python.
//!
//! The public face is in `python/tidegate`. Nothing here is stable.

#![cfg(feature = "extension")]

mod adapters;
mod awaited;
mod caller;

mod cancel;
mod copy;
mod data;
mod engine;
mod filter;
mod floor;
mod jobs;
mod lifetime;
mod options;
mod policy;
mod report;
mod session;
mod store;
mod telemetry;
mod tools;

use pyo3::prelude::*;

pyo3::create_exception!(
    tidegate,
    Error,
    pyo3::exceptions::PyException,
    "A mistake of the host's, or a fault in its store."
);
pyo3::create_exception!(tidegate, PolicyError, Error, "A policy that can't be read.");
pyo3::create_exception!(
    tidegate,
    NotWaitingError,
    Error,
    "A resume of a run that isn't waiting for that answer."
);

fn raise(error: tidegate::Error) -> PyErr {
    match error {
        tidegate::Error::NotWaiting { .. } | tidegate::Error::UnknownRun(_) => {
            NotWaitingError::new_err(error.to_string())
        }
        _ => Error::new_err(error.to_string()),
    }
}

/// The exit hook: stops every run, sends the workers home, and waits for both.
#[pyfunction]
fn shut_down(py: Python<'_>) {
    lifetime::close();
    jobs::wake_workers();
    py.detach(lifetime::wait_for_visits);
}

/// Runs the `tidegate` command.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| tidegate_cli::main(arguments))
}

/// Strips what could hide or act in text: control and invisible characters, HTML, mentions.
#[pyfunction]
fn sanitize(text: &str) -> String {
    tidegate::sanitize(text)
}

/// Wraps text in markers that say that it is data from `source`. The text can't close them.
#[pyfunction]
fn fence(text: &str, source: &str) -> String {
    tidegate::fence(text, source)
}

#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::adapters::{find, is_builtin, tell};
    #[pymodule_export]
    use super::engine::Engine;
    #[pymodule_export]
    use super::jobs::{Job, after_fork, before_fork, forget_workers, next_job};
    #[pymodule_export]
    use super::session::Session;

    #[pymodule_export]
    use super::cancel::Cancel;
    #[pymodule_export]
    use super::policy::{Policy, Sets};
    #[pymodule_export]
    use super::report::Report;
    #[pymodule_export]
    use super::store::check_store;
    #[pymodule_export]
    use super::telemetry::Telemetry;
    #[pymodule_export]
    use super::{Error, NotWaitingError, PolicyError, fence, main, sanitize, shut_down};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
