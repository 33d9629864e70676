//! A server on streamable HTTP. The library keeps the session; this makes each request, and says why one failed.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::common::client_side_sse::ExponentialBackoff;
use rmcp::transport::common::http_header::{EVENT_STREAM_MIME_TYPE, HEADER_LAST_EVENT_ID, HEADER_SESSION_ID};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse,
};
use tidegate::internal::root_cause;

use super::events::{self, Events};
use super::screen::{LARGEST_MESSAGE, Screen, failure};
use crate::config::Remote;
use crate::http;
use crate::json::Members;
use crate::oauth::Tokens;

const LARGEST_ERROR: usize = 64 << 10;

type Failure = StreamableHttpError<io::Error>;
type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub(super) struct Web {
    client: Client,
    name: String,
    remote: Remote,
    tokens: Option<Arc<Tokens>>,
    screen: Arc<Screen>,
}

fn failed(problem: String) -> Failure {
    StreamableHttpError::Client(io::Error::other(problem))
}

impl Web {
    pub fn transport(
        name: &str,
        remote: &Remote,
        tokens: Option<Arc<Tokens>>,
        screen: Arc<Screen>,
    ) -> Result<StreamableHttpClientTransport<Self>, String> {
        let web =
            Self { client: http::client()?, name: name.to_owned(), remote: remote.clone(), tokens, screen };
        // The library is not told the path, which may hold a token and would get into its errors.
        let mut config =
            StreamableHttpClientTransportConfig::with_uri(remote.url.origin().ascii_serialization());
        let mut retries = ExponentialBackoff::default();
        retries.max_times = Some(2);
        config.retry_config = Arc::new(retries);
        Ok(StreamableHttpClientTransport::with_client(web, config))
    }

    fn request(&self, method: Method, session: Option<&str>, headers: &Headers) -> RequestBuilder {
        let request = (self.client.request(method, self.remote.url.clone()))
            .header(ACCEPT, "application/json, text/event-stream")
            .headers(self.remote.headers.clone())
            .headers(HeaderMap::from_iter(headers.clone()));
        session.iter().fold(request, |request, session| request.header(HEADER_SESSION_ID, *session))
    }

    /// A request that is turned down for its token was not acted on, so it is sent once more with a fresh one.
    async fn send(&self, request: impl Fn() -> RequestBuilder) -> Result<Response, String> {
        let Some(tokens) = &self.tokens else { return request().send().await.map_err(unsent) };
        let token = tokens.current().await?;
        let sending = token.iter().fold(request(), RequestBuilder::bearer_auth).send();
        let response = sending.await.map_err(unsent)?;
        if response.status() == StatusCode::UNAUTHORIZED
            && let Some(fresh) = tokens.other_than(token.as_deref()).await?
        {
            return request().bearer_auth(fresh).send().await.map_err(unsent);
        }
        Ok(response)
    }

    async fn post(
        &self,
        message: &ClientJsonRpcMessage,
        id: Option<&RequestId>,
        session: Option<&str>,
        headers: &Headers,
    ) -> Result<StreamableHttpPostResponse, Failure> {
        let response =
            self.send(|| self.request(Method::POST, session, headers).json(message)).await.map_err(failed)?;
        let id = match (response.status().is_success(), id) {
            (true, Some(id)) if response.status() != StatusCode::ACCEPTED => id,
            (true, _) => return Ok(StreamableHttpPostResponse::Accepted),
            (false, _) => {
                let error = self.refusal(response, session.is_some()).await?;
                let id = id.ok_or_else(|| failed(error.message.to_string()))?;
                return Ok(StreamableHttpPostResponse::Json(
                    ServerJsonRpcMessage::error(error, Some(id.clone())),
                    None,
                ));
            }
        };
        let session =
            response.headers().get(HEADER_SESSION_ID).and_then(|id| Some(id.to_str().ok()?.to_owned()));
        if is_stream(&response) {
            let events = events::screened(response, Arc::clone(&self.screen), Some(id.clone()));
            return Ok(StreamableHttpPostResponse::Sse(events, session));
        }
        let body = http::body(response, LARGEST_MESSAGE).await.map_err(failed)?;
        let reply = match self.screen.admit(&body).map_err(failed)? {
            Some(ServerJsonRpcMessage::Response(reply)) => {
                ServerJsonRpcMessage::response(reply.result, id.clone())
            }
            Some(ServerJsonRpcMessage::Error(reply)) => {
                ServerJsonRpcMessage::error(reply.error, Some(id.clone()))
            }
            _ => return Err(failed("its reply can't be read: it is not an MCP message".to_owned())),
        };
        Ok(StreamableHttpPostResponse::Json(reply, session))
    }

    /// The server's own error, if it objects to what was asked; a failure, if it would not listen at all.
    async fn refusal(&self, response: Response, has_session: bool) -> Result<ErrorData, Failure> {
        let (status, pause) = (response.status(), http::retry_after(&response));
        let advice = match status {
            // The body is left out, since it may quote the token.
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN
                if self.remote.headers.contains_key(AUTHORIZATION) =>
            {
                "; the operator should check its Authorization header".to_owned()
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                format!("; the operator should run `tidegate login {}`, or check its headers", self.name)
            }
            StatusCode::TOO_MANY_REQUESTS => {
                pause.map_or_else(String::new, |pause| format!("; retry after {pause:.0?}"))
            }
            _ if status.is_redirection() => {
                "; the operator should give the address that it leads to".to_owned()
            }
            _ => {
                let body = http::body(response, LARGEST_ERROR).await.unwrap_or_default();
                let members = Members::of(&body);
                // The protocol says 404 for a session that the server has forgotten. Many answer 400, with no id.
                let is_anonymous = members.get("id").is_none_or(|id| id == b"null");
                if has_session
                    && (status == StatusCode::NOT_FOUND
                        || (status == StatusCode::BAD_REQUEST && is_anonymous))
                {
                    self.screen.mark_stale();
                    return Err(StreamableHttpError::SessionExpired);
                }
                match members.get("error").and_then(|error| serde_json::from_slice::<ErrorData>(error).ok()) {
                    Some(error) if status.is_client_error() => return Ok(error),
                    Some(error) => format!(": {}", error.message),
                    None => String::new(),
                }
            }
        };
        Err(failed(format!("it answered {status}{advice}")))
    }
}

fn is_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE);
    kind.is_some_and(|kind| {
        kind.as_bytes().to_ascii_lowercase().starts_with(EVENT_STREAM_MIME_TYPE.as_bytes())
    })
}

fn unsent(error: reqwest::Error) -> String {
    match error.is_connect() {
        true => format!("it can't be reached: {}", root_cause(&error)),
        false => format!("{}; the call may still have had its effect", root_cause(&error)),
    }
}

impl StreamableHttpClient for Web {
    type Error = io::Error;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Failure> {
        let id = match &message {
            ClientJsonRpcMessage::Request(request) => Some(request.id.clone()),
            _ => None,
        };
        let posted = self.post(&message, id.as_ref(), session.as_deref(), &headers).await;
        self.screen.sent(&message);
        match (posted, id) {
            (Err(StreamableHttpError::Client(problem)), Some(id)) => {
                Ok(StreamableHttpPostResponse::Json(failure(id, problem.to_string()), None))
            }
            (posted, _) => posted,
        }
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), Failure> {
        self.send(|| self.request(Method::DELETE, Some(&session), &headers)).await.map(drop).map_err(failed)
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Events, Failure> {
        let request = || {
            let request = self.request(Method::GET, session.as_deref(), &headers);
            last_event.iter().fold(request, |request, id| request.header(HEADER_LAST_EVENT_ID, id))
        };
        let response = self.send(request).await.map_err(failed)?;
        match response.status().is_success() && is_stream(&response) {
            true => Ok(events::screened(response, Arc::clone(&self.screen), None)),
            false => Err(StreamableHttpError::ServerDoesNotSupportSse),
        }
    }
}
