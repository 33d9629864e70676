//! A store that is a Python object.

use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use tidegate::{Batch, Claim, Store, StoreError};

use crate::caller::Caller;
use crate::lifetime::{Visit, attach};

/// A `tidegate._store.Adapted`.
pub(crate) struct HostStore(pub(crate) Py<PyAny>);

impl HostStore {
    fn call<T: for<'py> FromPyObjectOwned<'py>>(
        &self,
        method: &str,
        arguments: impl for<'py> PyCallArgs<'py>,
    ) -> Result<T, StoreError> {
        let called = attach(|py| {
            let answer = self.0.bind(py).call_method1(method, arguments);
            answer.and_then(|answer| answer.extract().map_err(Into::into)).map_err(|error| {
                let fault = StoreError::Unavailable(format!("{method} raised {error}"));
                if !error.is_instance_of::<PyException>(py) {
                    Caller::report(py, error);
                }
                fault
            })
        });
        called.unwrap_or_else(|| Err(StoreError::Unavailable("the host is exiting".into())))
    }

    fn perform(&self, method: &str, arguments: impl for<'py> PyCallArgs<'py>) -> Result<(), StoreError> {
        self.call::<Option<bool>>(method, arguments).map(drop)
    }
}

impl Store for HostStore {
    fn append(&self, tenant: &str, run: &str, batch: &Batch<'_>) -> Result<(), StoreError> {
        let arguments = (tenant, run, batch.at(), batch.records(), batch.head(), batch.durable());
        if self.call("append", arguments)? { Ok(()) } else { Err(StoreError::Conflict) }
    }

    fn load(&self, tenant: &str, run: &str) -> Result<Option<(String, Vec<String>)>, StoreError> {
        self.call("load", (tenant, run))
    }

    fn head(&self, tenant: &str, run: &str) -> Result<Option<String>, StoreError> {
        self.call("head", (tenant, run))
    }

    fn heads(&self, tenant: &str) -> Result<Vec<String>, StoreError> {
        self.call("heads", (tenant,))
    }

    fn remove(&self, tenant: &str, run: &str) -> Result<(), StoreError> {
        self.perform("remove", (tenant, run))
    }

    fn claim(&self, tenant: &str, run: &str) -> Result<Option<Claim>, StoreError> {
        let release: Option<Py<PyAny>> = self.call("claim", (tenant, run))?;
        Ok(release.map(|release| Claim::new(Release(release))))
    }

    fn get(&self, tenant: &str, table: &str, key: &str) -> Result<Option<String>, StoreError> {
        self.call("get", (tenant, table, key))
    }

    fn set(&self, tenant: &str, table: &str, key: &str, value: Option<&str>) -> Result<(), StoreError> {
        self.perform("set", (tenant, table, key, value))
    }

    fn keys(&self, tenant: &str, table: &str, prefix: &str) -> Result<Vec<String>, StoreError> {
        self.call("keys", (tenant, table, prefix))
    }

    fn size(&self, tenant: &str, table: &str) -> Result<u64, StoreError> {
        self.call("size", (tenant, table))
    }
}

/// The function that ends a claim.
struct Release(Py<PyAny>);

impl Drop for Release {
    fn drop(&mut self) {
        attach(|py| self.0.call0(py).err().into_iter().for_each(|error| Caller::report(py, error)));
    }
}

/// The rules that the stores which `connect` makes break, if any.
#[pyfunction]
pub(crate) fn check_store(py: Python<'_>, connect: Py<PyAny>) -> PyResult<Option<String>> {
    let _visit = Visit::begin()?;
    let failure = std::sync::OnceLock::new();
    let store = || {
        let made = Python::attach(|py| connect.call0(py).map_err(|error| (error, py.None())));
        HostStore(made.unwrap_or_else(|(error, nothing)| {
            let _ = failure.set(error);
            nothing
        }))
    };
    let broken = py.detach(|| tidegate::check_store(store).err());
    failure.into_inner().map_or(Ok(broken), Err)
}
