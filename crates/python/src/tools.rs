//! The host's Python functions, as tools.

use std::sync::Arc;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use tidegate::internal::Reading;
use tidegate::{Data, Labelled, Tool, ToolCall, ToolError};

use crate::caller::Caller;
use crate::copy::{to_data, to_reply};
use crate::data::to_python;
use crate::engine::seconds;
use crate::jobs::submit_call;
use crate::lifetime::attach;

const EXITING: &str = "the host is exiting";

/// A `tidegate._tools.Registered`.
#[derive(FromPyObject)]
pub(crate) struct ToolSettings<'py> {
    name: String,
    description: String,
    input_schema: Bound<'py, PyAny>,
    /// Given if the schema was made from a signature.
    positional: Option<usize>,
    output_schema: Option<Bound<'py, PyAny>>,
    read_only: bool,
    inline: bool,
    is_async: bool,
    timeout: Option<f64>,
    reader: Option<Py<PyAny>>,
    handler: Py<PyAny>,
}

impl ToolSettings<'_> {
    pub(crate) fn into_tool(self) -> PyResult<Tool> {
        let handler = Arc::new(self.handler);
        let mut tool = if self.inline {
            Tool::new(self.name, move |call| call_inline(&handler, &call)).inline()
        } else {
            Tool::deferred(self.name, move |call, responder| {
                submit_call(&handler, self.is_async, call, responder)
            })
        };
        let schema = to_data(&self.input_schema)?;
        tool = match self.positional {
            Some(positional) => tool.signature(schema, positional),
            None => tool.input_schema(schema),
        };
        if let Some(schema) = &self.output_schema {
            tool = tool.output_schema(to_data(schema)?);
        }
        if let Some(reader) = self.reader {
            tool = tool.reader(move |arguments| read(&reader, arguments));
        }
        if let Some(timeout) = self.timeout {
            tool = tool.timeout(seconds(timeout)?);
        }
        tool = tool.description(self.description);
        Ok(if self.read_only { tool.read_only() } else { tool })
    }
}

/// What a handler is given: all that the tool's reader built, or else the arguments as they are.
pub(crate) fn payload<'py>(py: Python<'py>, call: &ToolCall) -> PyResult<Bound<'py, PyAny>> {
    match call.built::<Py<PyAny>>() {
        Some(built) => Ok(built.bind(py).clone()),
        None => to_python(py, call.arguments()),
    }
}

fn read(reader: &Py<PyAny>, arguments: &Data) -> Result<Reading, String> {
    let read = |py: Python<'_>| {
        let pair = Caller::call(reader.bind(py), &[to_python(py, arguments)?])?;
        Ok(Reading {
            built: Some(Box::new(pair.get_item(0)?.unbind())),
            arguments: to_data(&pair.get_item(1)?)?,
        })
    };
    attach(|py| read(py).map_err(|error| explain(py, error))).unwrap_or_else(|| Err(EXITING.to_owned()))
}

fn call_inline(handler: &Py<PyAny>, call: &ToolCall) -> Result<Labelled, ToolError> {
    let called = attach(|py| {
        let result = payload(py, call)
            .and_then(|payload| Caller::call(handler.bind(py), &[payload, py.None().into_bound(py)]));
        let reply = result.and_then(|result| to_reply(&result, &call.room()));
        reply.unwrap_or_else(|error| Err(ToolError::new(explain(py, error))))
    });
    called.unwrap_or_else(|| Err(ToolError::new(EXITING)))
}

/// What the script is told of an exception on the run's thread. One such as Ctrl-C also stops the run.
fn explain(py: Python<'_>, error: PyErr) -> String {
    let told =
        py.import("tidegate._tools").and_then(|tools| tools.call_method1("explain", (error.value(py),)));
    if !error.is_instance_of::<PyException>(py) {
        Caller::report(py, error);
    }
    told.map(|message| message.to_string()).unwrap_or_default()
}
