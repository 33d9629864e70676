//! Every message from a server passes here before the MCP library sees it.
//!
//! The library starts a task for each request and notification, copies a result many times over,
//! and drops what it can't parse. So floods stop here, a tool's result goes on as unparsed text,
//! and an unreadable reply becomes an error for the call that it answers.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rmcp::ErrorData;
use rmcp::model::{
    CallToolResult, ClientJsonRpcMessage, ContentBlock, ErrorCode, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use serde_json::json;
use tidegate::internal::lock;

use super::listing;
use crate::json::{self, Members};

/// The longest message that a server may send.
pub(super) const LARGEST_MESSAGE: usize = 64 << 20;

/// The most memory that a message other than a tool's result may take.
const HEAVIEST_MESSAGE: usize = 32 << 20;

/// Further requests from the server are dropped while this many wait for our answer.
const MOST_UNANSWERED: usize = 32;

/// The longest id or method name.
const LONGEST_NAME: usize = 256;

/// The code of an error that is made here, in place of the server's reply.
pub(super) const FAILED: ErrorCode = ErrorCode(-32_099);

pub(super) fn failure(id: RequestId, problem: String) -> ServerJsonRpcMessage {
    ServerJsonRpcMessage::error(ErrorData::new(FAILED, problem, None), Some(id))
}

/// One for each connection.
pub(super) struct Screen {
    /// Whether the server's tools may have changed since they were listed.
    stale: Arc<AtomicBool>,
    unanswered: AtomicUsize,
    is_subscribed: AtomicBool,
    /// Why the connection was given up.
    fault: Mutex<Option<String>>,
}

impl Screen {
    pub fn new(stale: &Arc<AtomicBool>) -> Arc<Self> {
        let (unanswered, is_subscribed, fault) = Default::default();
        Arc::new(Self { stale: Arc::clone(stale), unanswered, is_subscribed, fault })
    }

    /// What the library is to see of `bytes`, if anything. An error is about a reply whose call is unknown.
    pub fn admit(&self, bytes: &[u8]) -> Result<Option<ServerJsonRpcMessage>, String> {
        // A server may print words of its own on its output, even with no line break before a reply.
        let Some(start) = bytes.iter().position(|byte| *byte == b'{') else { return Ok(None) };
        let bytes = &bytes[start..];
        let members = Members::of(bytes);
        let short = |name| members.get(name).filter(|value| value.len() <= LONGEST_NAME);
        let id = short("id").and_then(|id| serde_json::from_slice::<RequestId>(id).ok());
        let is_protocol = members.get("jsonrpc").is_some();
        if members.get("method").is_some() {
            let method = short("method").and_then(|method| serde_json::from_slice::<String>(method).ok());
            return Ok(method.filter(|_| is_protocol).and_then(|method| self.unbidden(&method, id, bytes)));
        }
        let result = members.get("result");
        let is_reply = result.is_some() || members.get("error").is_some();
        match id {
            Some(id) if is_reply || is_protocol => Ok(Some(
                reply(&id, result, bytes)
                    .unwrap_or_else(|problem| failure(id, format!("its reply can't be read: {problem}"))),
            )),
            None if is_reply && !members.is_whole => Err("it sent a reply that can't be read".to_owned()),
            None if is_reply && is_protocol => Ok(parsed(bytes).ok()),
            _ => Ok(None),
        }
    }

    /// A request keeps its id and method alone: a ping needs no more, and the others are refused.
    fn unbidden(&self, method: &str, id: Option<RequestId>, bytes: &[u8]) -> Option<ServerJsonRpcMessage> {
        match (id, method) {
            (Some(id), _) => {
                let one_more = |count| (count < MOST_UNANSWERED).then_some(count + 1);
                self.unanswered.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).ok()?;
                serde_json::from_value(json!({"jsonrpc": "2.0", "id": id, "method": method})).ok()
            }
            (None, "notifications/tools/list_changed") => {
                self.mark_stale();
                None
            }
            (None, "notifications/subscriptions/acknowledged")
                if !self.is_subscribed.swap(true, Ordering::Relaxed) =>
            {
                parsed(bytes).ok()
            }
            _ => None,
        }
    }

    /// Notes that `message` is no longer waiting to be sent.
    pub fn sent(&self, message: &ClientJsonRpcMessage) {
        if matches!(message, ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_)) {
            // It fails only if the count is zero already.
            let _ = self
                .unanswered
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| count.checked_sub(1));
        }
    }

    pub fn mark_stale(&self) {
        self.stale.store(true, Ordering::Relaxed);
    }

    pub fn give_up(&self, fault: String) {
        *lock(&self.fault) = Some(fault);
    }

    pub fn fault(&self) -> Option<String> {
        lock(&self.fault).clone()
    }
}

fn reply(id: &RequestId, result: Option<&[u8]>, whole: &[u8]) -> Result<ServerJsonRpcMessage, String> {
    let Some(result) = result else { return parsed(whole) };
    let members = Members::of(result);
    let result = if ["content", "structuredContent", "isError"].iter().any(|name| members.get(name).is_some())
    {
        let text = str::from_utf8(result).map_err(|_| "it is not UTF-8")?;
        ServerResult::CallToolResult(CallToolResult::success(vec![ContentBlock::text(text)]))
    } else if members.get("tools").is_some() {
        ServerResult::ListToolsResult(listing::page(parsed(result)?))
    } else {
        return parsed(whole);
    };
    Ok(ServerJsonRpcMessage::response(result, id.clone()))
}

fn parsed<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    if json::weight(bytes) > HEAVIEST_MESSAGE {
        return Err(format!("it would take more than {HEAVIEST_MESSAGE} bytes of memory"));
    }
    serde_json::from_str(&json::mended(bytes)?).map_err(|error| error.to_string())
}
