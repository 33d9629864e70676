//! Copying between Python objects and plain data. No host object enters a script.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple, PyType};
use tidegate::{Answer, BigInt, Data, Labelled};

/// Beyond any limit that a run can have, and well within the stack.
const MAX_DEPTH: usize = 200;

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

pub(crate) fn to_data(object: &Bound<'_, PyAny>) -> PyResult<Data> {
    copy(object, 0)
}

/// Plain data, or a `tidegate.Labelled` around some.
pub(crate) fn to_labelled(object: &Bound<'_, PyAny>) -> PyResult<Labelled> {
    static LABELLED: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    if !object.is_exact_instance(LABELLED.import(object.py(), "tidegate._data", "Labelled")?) {
        return to_data(object).map(Labelled::new);
    }
    let marks: Vec<(Vec<String>, String)> = object.call_method0("_marks")?.extract()?;
    let bare = Labelled::new(to_data(&object.getattr("value")?)?);
    let labelled = marks.into_iter().fold(bare, |labelled, (path, label)| labelled.label_at(path, &label));
    Ok(if object.getattr("vouched")?.is_truthy()? { labelled.vouched() } else { labelled })
}

fn copy(object: &Bound<'_, PyAny>, depth: usize) -> PyResult<Data> {
    static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if depth > MAX_DEPTH {
        return Err(PyValueError::new_err(format!(
            "the data contains itself, or nests beyond {MAX_DEPTH} levels"
        )));
    }
    let inner = |item: Bound<'_, PyAny>| copy(&item, depth + 1);
    Ok(if object.is_none() {
        Data::Null
    } else if let Ok(text) = object.cast::<PyString>() {
        Data::Text(text.to_cow()?.into_owned())
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Data::Bool(flag.is_true())
    } else if object.is_instance_of::<PyInt>() {
        object.extract().map(Data::Int).or_else(|_| big_integer(object))?
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Data::Float(number.value())
    } else if let Ok(bytes) = object.cast::<PyBytes>() {
        Data::Bytes(bytes.as_bytes().to_vec())
    } else if let Ok(list) = object.cast::<PyList>() {
        Data::List(list.iter().map(inner).collect::<PyResult<_>>()?)
    } else if let Ok(tuple) = object.cast::<PyTuple>() {
        Data::List(tuple.iter().map(inner).collect::<PyResult<_>>()?)
    } else if let Ok(dict) = object.cast::<PyDict>() {
        Data::Map(
            dict.copy()?
                .iter()
                .map(|(name, value)| Ok((key(&name)?, inner(value)?)))
                .collect::<PyResult<_>>()?,
        )
    } else {
        inner(PLAIN.import(object.py(), "tidegate._data", "plain")?.call1((object,))?)?
    })
}

fn big_integer(object: &Bound<'_, PyAny>) -> PyResult<Data> {
    let digits: String =
        object.py().get_type::<PyInt>().call_method1("__format__", (object, "x"))?.extract()?;
    BigInt::parse_bytes(digits.as_bytes(), 16)
        .map(Data::from)
        .ok_or_else(|| PyValueError::new_err("not an integer"))
}

fn key(name: &Bound<'_, PyAny>) -> PyResult<String> {
    match name.cast::<PyString>() {
        Ok(name) => Ok(name.to_cow()?.into_owned()),
        Err(_) => {
            Err(PyTypeError::new_err(format!("a dict's keys must be str, not {}", name.get_type().name()?)))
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
        "deny" => Ok(Answer::Deny),
        "suspend" => Ok(Answer::Suspend),
        _ => Err(PyValueError::new_err(format!("{name:?} is not an answer"))),
    }
}
