//! From plain data to Python objects.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyInt};
use tidegate::{Answer, Data};

pub(crate) fn to_python<'py>(py: Python<'py>, data: &Data) -> PyResult<Bound<'py, PyAny>> {
    match data {
        Data::Null => Ok(py.None().into_bound(py)),
        Data::Bool(value) => value.into_bound_py_any(py),
        Data::Int(value) => value.into_bound_py_any(py),
        // Hexadecimal, since Python limits the length of decimal conversions.
        Data::BigInt(value) => py.get_type::<PyInt>().call1((value.to_str_radix(16), 16)),
        Data::Float(value) => value.into_bound_py_any(py),
        Data::Text(text) => text.into_bound_py_any(py),
        Data::Bytes(bytes) => Ok(PyBytes::new(py, bytes).into_any()),
        Data::List(items) => {
            items.iter().map(|item| to_python(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Data::Map(fields) => {
            let dict = PyDict::new(py);
            fields.iter().try_for_each(|(name, value)| dict.set_item(name, to_python(py, value)?))?;
            Ok(dict.into_any())
        }
    }
}

/// What serde would write as JSON, as Python's dicts and lists.
pub(crate) fn from_serde<'py>(py: Python<'py>, value: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let text = serde_json::to_string(value).map_err(|error| PyValueError::new_err(error.to_string()))?;
    LOADS.import(py, "json", "loads")?.call1((text,))
}

pub(crate) fn answer_named(name: &str) -> PyResult<Answer> {
    match name {
        "approve" => Ok(Answer::Approve),
        "approve_alike" => Ok(Answer::ApproveAlike),
        "approve_and_remember" => Ok(Answer::ApproveAndRemember),
        "deny" => Ok(Answer::Deny),
        "suspend" => Ok(Answer::Suspend),
        _ => Err(PyValueError::new_err(format!("{name:?} is not an answer"))),
    }
}
