//! Responses, and the refusals that become them.

use std::convert::Infallible;

use http::StatusCode;
use http::header::{CONTENT_TYPE, HeaderName, HeaderValue};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use serde_json::{Value, json};
use tidegate::{Error, StoreError};

pub(super) type Response = http::Response<BoxBody<Bytes, Infallible>>;

pub(super) fn with_body(status: StatusCode, kind: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

pub(super) fn json(status: StatusCode, value: &Value) -> Response {
    with_body(status, "application/json", format!("{value}\n"))
}

/// Text that a header can't hold is left out.
pub(super) fn with_header(mut response: Response, name: HeaderName, value: &str) -> Response {
    response.headers_mut().extend(HeaderValue::from_str(value).ok().map(|value| (name, value)));
    response
}

/// Why a request is not served, in words for its sender.
pub(super) struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn bad(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// It is not known who sent it.
    pub fn unknown(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn missing() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is nothing at this address that you may see")
    }

    pub fn as_json(&self) -> Response {
        json(self.status, &json!({"error": self.message}))
    }

    /// The form in which an MCP client passes the reason on to its user.
    pub fn as_rpc_error(&self) -> Response {
        const INVALID_REQUEST: i32 = -32600;
        let error = json!({"code": INVALID_REQUEST, "message": self.message});
        json(self.status, &json!({"jsonrpc": "2.0", "id": null, "error": error}))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::UnknownRun(_) => return Self::missing(),
            Error::NotWaiting { .. } => StatusCode::CONFLICT,
            Error::Configuration(_) => StatusCode::BAD_REQUEST,
            Error::Busy(_) | Error::Store(StoreError::Unavailable(_) | StoreError::Full) => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error.to_string())
    }
}
