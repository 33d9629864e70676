//! What a failed statement means, and whether to send it again.

use std::error::Error as _;
use std::io;

use tokio_postgres::Error;

use crate::store::StoreError;

/// What `tidegate.confirm` raises.
const LEASE_LOST: &str = "TG001";
const DISK_FULL: &str = "53100";
/// A broken connection, too many connections, a server that is stopping or starting, a deadlock, and a
/// server that a failover has made read-only.
const PASSING: [&str; 6] = ["08", "53300", "57P0", "40001", "40P01", "25006"];

/// Whether another try, on another connection, may go better.
pub(super) fn will_pass(error: &Error) -> bool {
    match (error.code(), error.source().and_then(|cause| cause.downcast_ref::<io::Error>())) {
        (Some(state), _) => PASSING.iter().any(|start| state.code().starts_with(start)),
        // A certificate that is refused comes as invalid data.
        (None, Some(cause)) => cause.kind() != io::ErrorKind::InvalidData,
        (None, None) => error.is_closed(),
    }
}

pub(super) fn explain(error: &Error, address: &str) -> StoreError {
    match error.as_db_error().map(|error| (error.code().code(), error.message())) {
        Some((LEASE_LOST, _)) => StoreError::Conflict,
        Some((DISK_FULL, _)) => StoreError::Full,
        // The server's detail is left out, since it can quote a row.
        Some((_, message)) => StoreError::Unavailable(format!("{address}: {message}")),
        None => {
            let why = causes(error);
            let advice = match () {
                () if why.contains("UnknownIssuer") => "; name its CA with sslrootcert=FILE",
                () if why.contains("does not support TLS") => "; turn that on, or pass sslmode=disable",
                () if why.contains("password missing") => "; put it in the address, or in PGPASSWORD",
                () => "",
            };
            StoreError::Unavailable(format!("{address}: {why}{advice}"))
        }
    }
}

pub(super) fn causes(error: &Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
