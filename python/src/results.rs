//! Rows and errors as Python's objects.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use scd2_core::Error;
use scd2_core::data::caller::Caller;
use serde_json::Value as Json;

mod python {
    pyo3::import_exception!(scd2._errors, Error);
}

pub fn raised(error: Error) -> PyErr {
    python::Error::new_err((
        error.message.clone(),
        error.code.name(),
        error.sqlstate.to_string(),
        error.detail.clone(),
        error.hint.as_deref().map(|it| Caller::Python.word(it)),
    ))
}

/// A number with a fraction becomes a `Decimal`, which loses no digit.
pub fn to_python<'py>(py: Python<'py>, value: &Json) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Json::Null => Ok(py.None().into_bound(py)),
        Json::Bool(value) => value.into_bound_py_any(py),
        Json::String(text) => text.into_bound_py_any(py),
        Json::Number(number) => match number.as_i128() {
            Some(whole) => whole.into_bound_py_any(py),
            None => py
                .import("decimal")?
                .call_method1("Decimal", (number.as_str(),)),
        },
        Json::Array(items) => {
            let items: Vec<_> = items
                .iter()
                .map(|it| to_python(py, it))
                .collect::<PyResult<_>>()?;
            Ok(PyList::new(py, items)?.into_any())
        }
        Json::Object(members) => {
            let dict = PyDict::new(py);
            members
                .iter()
                .try_for_each(|(name, it)| dict.set_item(name, to_python(py, it)?))?;
            Ok(dict.into_any())
        }
    }
}
