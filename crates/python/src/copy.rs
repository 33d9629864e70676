//! From Python objects to plain data. No host object enters a script.

use pyo3::exceptions::{PyException, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple, PyType};
use tidegate::internal::{Misfit, Room};
use tidegate::{BigInt, Data, Labelled, Limit, ToolError};

/// Beyond any limit that a run can have, and well within the stack.
const MAX_DEPTH: usize = 200;

enum Fault {
    Limit(Limit),
    /// The exception, and the way to the part that raised it, innermost step first.
    Raised(PyErr, Vec<String>),
}

impl From<PyErr> for Fault {
    fn from(error: PyErr) -> Self {
        Self::Raised(error, Vec::new())
    }
}

impl From<Limit> for Fault {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl Fault {
    fn within(mut self, step: String) -> Self {
        if let Self::Raised(_, path) = &mut self {
            path.push(step);
        }
        self
    }

    fn into_error(self, py: Python<'_>) -> PyErr {
        match self {
            Self::Limit(limit) => PyValueError::new_err(Misfit::from(limit).to_string()),
            Self::Raised(error, path) if path.is_empty() || !error.is_instance_of::<PyException>(py) => error,
            Self::Raised(error, path) => {
                let path: String = path.into_iter().rev().take(20).collect();
                let message = format!("`{}` is wrong: {}", path.trim_start_matches('.'), error.value(py));
                match error.is_instance_of::<PyTypeError>(py) {
                    true => PyTypeError::new_err(message),
                    false => PyValueError::new_err(message),
                }
            }
        }
    }
}

pub(crate) fn to_data(object: &Bound<'_, PyAny>) -> PyResult<Data> {
    copy(object, 0, &Room::unlimited()).map_err(|fault| fault.into_error(object.py()))
}

/// Plain data, or a `tidegate.Labelled` around some.
pub(crate) fn to_labelled(object: &Bound<'_, PyAny>) -> PyResult<Labelled> {
    labelled(object, &Room::unlimited()).map_err(|fault| fault.into_error(object.py()))
}

/// A tool's result. It raises if that is not data, and is a failure if there is no room for it.
pub(crate) fn to_reply(object: &Bound<'_, PyAny>, room: &Room) -> PyResult<Result<Labelled, ToolError>> {
    match labelled(object, room) {
        Ok(result) => Ok(Ok(result)),
        Err(Fault::Limit(limit)) => Ok(Err(ToolError::misfit(limit.into()))),
        Err(fault) => Err(fault.into_error(object.py())),
    }
}

fn labelled(object: &Bound<'_, PyAny>, room: &Room) -> Result<Labelled, Fault> {
    static LABELLED: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    if !object.is_exact_instance(LABELLED.import(object.py(), "tidegate._data", "Labelled")?) {
        return copy(object, 0, room).map(Labelled::new);
    }
    let marks: Vec<(Vec<String>, String)> = object.call_method0("_marks")?.extract()?;
    let bare = Labelled::new(copy(&object.getattr("value")?, 0, room)?);
    let labelled = marks.into_iter().fold(bare, |labelled, (path, label)| labelled.label_at(path, &label));
    Ok(if object.getattr("vouched")?.is_truthy()? { labelled.vouched() } else { labelled })
}

fn copy(object: &Bound<'_, PyAny>, depth: usize, room: &Room) -> Result<Data, Fault> {
    static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if depth > MAX_DEPTH {
        let message = format!("the data contains itself, or nests beyond {MAX_DEPTH} levels");
        return Err(PyValueError::new_err(message).into());
    }
    let item =
        |(index, item)| copy(&item, depth + 1, room).map_err(|fault| fault.within(format!("[{index}]")));
    let data = if object.is_none() {
        Data::Null
    } else if let Ok(text) = object.cast::<PyString>() {
        Data::Text(text_of(text, room)?)
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Data::Bool(flag.is_true())
    } else if object.is_instance_of::<PyInt>() {
        object.extract().map(Data::Int).or_else(|_| big_integer(object, room))?
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Data::Float(number.value())
    } else if let Ok(bytes) = object.cast::<PyBytes>() {
        room.take(0, bytes.as_bytes().len())?;
        Data::Bytes(bytes.as_bytes().to_vec())
    } else if let Ok(list) = object.cast::<PyList>() {
        Data::List(list.iter().enumerate().map(item).collect::<Result<_, _>>()?)
    } else if let Ok(tuple) = object.cast::<PyTuple>() {
        Data::List(tuple.iter().enumerate().map(item).collect::<Result<_, _>>()?)
    } else if let Ok(dict) = object.cast::<PyDict>() {
        room.clone().take(dict.len(), 0)?;
        Data::Map(fields(&dict.copy()?, depth, room)?)
    } else {
        let plain =
            PLAIN.import(object.py(), "tidegate._data", "plain")?.call1((object, room.values_left()))?;
        return match plain.is(object.py().Ellipsis()) {
            true => Err(room
                .take(room.values_left().saturating_add(1), 0)
                .err()
                .unwrap_or(Limit::ValueSize)
                .into()),
            false => copy(&plain, depth + 1, room),
        };
    };
    room.take(1, 0)?;
    Ok(data)
}

fn text_of(text: &Bound<'_, PyString>, room: &Room) -> Result<String, Fault> {
    // A character is at least one byte.
    room.clone().take(0, text.len()?)?;
    let text = text.to_cow()?;
    room.take(0, text.len())?;
    Ok(text.into_owned())
}

fn big_integer(object: &Bound<'_, PyAny>, room: &Room) -> Result<Data, Fault> {
    let int = object.py().get_type::<PyInt>();
    room.take(0, int.call_method1("bit_length", (object,))?.extract::<usize>()? / 8)?;
    let digits: String = int.call_method1("__format__", (object, "x"))?.extract()?;
    Ok(BigInt::parse_bytes(digits.as_bytes(), 16)
        .ok_or_else(|| PyValueError::new_err("not an integer"))?
        .into())
}

fn fields(dict: &Bound<'_, PyDict>, depth: usize, room: &Room) -> Result<Vec<(String, Data)>, Fault> {
    static TEXT_KEYS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let dict = match dict.iter().all(|(key, _)| key.is_instance_of::<PyString>()) {
        true => dict.clone(),
        false => {
            let spelled = TEXT_KEYS.import(dict.py(), "tidegate._data", "with_text_keys")?.call1((dict,))?;
            spelled.cast_into().map_err(PyErr::from)?
        }
    };
    let field = |(key, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
        let key = text_of(key.cast().map_err(PyErr::from)?, room)?;
        let value = copy(&value, depth + 1, room).map_err(|fault| fault.within(format!(".{key:.100}")))?;
        Ok((key, value))
    };
    dict.iter().map(field).collect()
}
