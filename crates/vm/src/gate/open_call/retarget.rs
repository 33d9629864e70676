//! Following an effect to its real target. The result is judged like a new call.

use tidegate_capability::{Capability, Data, HttpRequest, HttpUrl, Labelled, NormalPath, Operation};

use super::OpenCall;
use crate::gate::{EffectError, Retarget};

const MOST_RETARGETS: u32 = 20;

/// The only headers of the script's that go to another origin: any other might be a credential.
const PORTABLE_HEADERS: [&str; 5] =
    ["accept", "accept-encoding", "accept-language", "content-type", "user-agent"];

pub(in crate::gate) fn is_possible(operation: &Operation) -> bool {
    use Capability::{FsRead, FsWrite, Network, Subprocess};
    matches!(operation.subject().0, FsRead | FsWrite | Network | Subprocess)
}

/// `operation` with its new target.
pub(in crate::gate) fn apply(
    operation: Option<Operation>,
    to: Retarget,
    open: &mut OpenCall,
) -> Result<Operation, EffectError> {
    let misfit = || EffectError::new("OSError", "the host gave this operation a target of another kind");
    let mut operation = operation.ok_or_else(misfit)?;
    if open.retargets > MOST_RETARGETS {
        return Err(match operation {
            Operation::Http(_) => EffectError::new("ConnectionError", "too many redirects"),
            _ => EffectError::new("OSError", "too many levels of symbolic links"),
        });
    }
    match (&mut operation, to) {
        (Operation::Http(request), Retarget::Redirect { url, status }) => {
            redirect(request, url, status, open)
        }
        (operation @ Operation::Rename { .. }, Retarget::Rename { path, destination, below }) => {
            *operation = Operation::Rename { path, destination, below };
        }
        (operation, Retarget::Path(real)) => *path_of(operation).ok_or_else(misfit)? = real,
        _ => return Err(misfit()),
    }
    Ok(operation)
}

/// The answer of `http_request` also tells of the redirects that led to it.
pub(in crate::gate) fn with_redirects(result: Labelled, open: &mut OpenCall) -> Labelled {
    if open.redirects.is_empty() || open.builtin != "http_request" {
        return result;
    }
    result.map(|mut answer| {
        if let Data::Map(fields) = &mut answer {
            fields.push(("redirects".into(), Data::List(core::mem::take(&mut open.redirects))));
        }
        answer
    })
}

fn path_of(operation: &mut Operation) -> Option<&mut NormalPath> {
    match operation {
        Operation::ReadFile { path, .. }
        | Operation::ListDir { path, .. }
        | Operation::PathExists { path }
        | Operation::Stat { path, .. }
        | Operation::HashFile { path }
        | Operation::OpenForWrite { path, .. }
        | Operation::WriteFile { path, .. }
        | Operation::MakeDir { path, .. }
        | Operation::RemoveFile { path }
        | Operation::RemoveDir { path } => Some(path),
        Operation::Subprocess(command) => Some(&mut command.cwd),
        _ => None,
    }
}

fn redirect(request: &mut HttpRequest, url: HttpUrl, status: u16, open: &mut OpenCall) {
    // The arguments are the URL, the method, and then the headers and the body if there are any.
    let labels = &mut open.flow.arguments;
    let header_labels = labels.get(2).copied().filter(|_| !request.headers.is_empty());
    let body_labels = labels.last().copied().filter(|_| !request.body.is_null());
    if (status == 303 && request.method != "HEAD")
        || (matches!(status, 301 | 302) && request.method == "POST")
    {
        (request.method, request.body) = ("GET".into(), Data::Null);
        request.headers.retain(|(name, _)| !name.to_ascii_lowercase().starts_with("content-"));
    }
    if !url.same_origin(&request.url) {
        request
            .headers
            .retain(|(name, _)| PORTABLE_HEADERS.iter().any(|safe| name.eq_ignore_ascii_case(safe)));
    }
    open.redirects.push(Data::list([
        Data::Int(status.into()),
        request.url.as_str().into(),
        url.as_str().into(),
    ]));
    request.url = url;
    // What was sent and is now dropped still shaped the final answer.
    open.expected.sent |= labels.iter().fold(Default::default(), |all, labels| all | *labels);
    labels.truncate(2);
    // The server chose this URL, so it is labelled like the rest of its answer.
    let answer = open.expected.by_default | open.expected.always;
    open.flow.target |= answer;
    labels.iter_mut().take(1).for_each(|url| *url |= answer);
    labels.extend(header_labels.filter(|_| !request.headers.is_empty()));
    labels.extend(body_labels.filter(|_| !request.body.is_null()));
}
