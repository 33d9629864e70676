//! Runs that Python awaits. The runtime's pool polls them, so none has a thread to itself.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tidegate::{RunOptions, Runtime};

use crate::caller::Caller;
use crate::cancel::Cancel;
use crate::lifetime::{Visit, attach};
use crate::options::read_options;
use crate::raise;
use crate::report::Report;

/// What `tidegate._workers.awaited` gives each run.
#[derive(FromPyObject)]
pub(crate) struct Awaiter<'py> {
    options: Bound<'py, PyDict>,
    origin: Py<PyAny>,
    stop: Bound<'py, Cancel>,
    /// Called once, from any thread, with the report or an exception.
    deliver: Py<PyAny>,
}

impl Awaiter<'_> {
    pub(crate) fn spawn<F: Future<Output = Result<tidegate::Report, tidegate::Error>> + Send + 'static>(
        self,
        runtime: &Runtime,
        run: impl FnOnce(RunOptions) -> PyResult<F>,
    ) -> PyResult<()> {
        let (visit, stop, deliver) = (Visit::begin()?, self.stop.get().0.clone(), self.deliver);
        let caller = Caller::new(self.origin, Some(stop.clone()));
        let served = Arc::clone(&caller);
        let run =
            run(read_options(&self.options, &caller)?.awaited_by(stop, move |poll| served.serve(poll)))?;
        let task = async move {
            let ended = run.await.map(Report).map_err(raise);
            attach(|py| {
                let delivered = match caller.conclude().and(ended) {
                    Ok(report) => deliver.call1(py, (report,)),
                    Err(error) => deliver.call1(py, (error.into_value(py),)),
                };
                delivered.err().into_iter().for_each(|error| error.write_unraisable(py, None));
            });
            drop(visit);
        };
        runtime.spawn(task).map_err(raise)
    }
}
