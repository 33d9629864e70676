//! `network`.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use tidegate_capability::{Data, HttpRequest, HttpUrl, Operation};

use super::draft::{Draft, govern};
use crate::{
    builtins::Native,
    engine::{Heap, Object, Res, Signal, Ty, Value, View},
    gate::ResultForm,
};

pub(super) const NATIVES: &[Native] = &[
    Native::new(
        "http_request",
        "method, url, *, headers=, body=, json=, params=, timeout=, redirects=",
        |cx, args| {
            let [headers, body, json, params, timeout, redirects] =
                [2, 3, 4, 5, 6, 7].map(|index| args.get(index));
            let wish =
                Wish { method: Ok(args[0]), url: args[1], headers, body, json, params, timeout, redirects };
            govern(cx, "http_request", |draft| wish.parse(draft))
        },
    ),
    Native::new("http_get", "url, *, headers=, params=, timeout=, redirects=", |cx, args| {
        let [headers, params, timeout, redirects] = [1, 2, 3, 4].map(|index| args.get(index));
        let wish = Wish {
            method: Err("GET"),
            url: args[0],
            headers,
            body: None,
            json: None,
            params,
            timeout,
            redirects,
        };
        govern(cx, "http_get", |draft| wish.parse(draft))
    }),
    Native::new("http_post", "url, body=, *, json=, headers=, params=, timeout=, redirects=", |cx, args| {
        let [body, json, headers, params, timeout, redirects] =
            [1, 2, 3, 4, 5, 6].map(|index| args.get(index));
        let wish =
            Wish { method: Err("POST"), url: args[0], headers, body, json, params, timeout, redirects };
        govern(cx, "http_post", |draft| wish.parse(draft))
    }),
];

/// Headers that decide where a request really goes, or where it ends.
const RESERVED_HEADERS: [&str; 6] =
    ["host", "content-length", "transfer-encoding", "upgrade", "proxy-authorization", "te"];

const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

struct Wish {
    /// The script's, or else the builtin's own.
    method: Result<Value, &'static str>,
    url: Value,
    headers: Option<Value>,
    body: Option<Value>,
    json: Option<Value>,
    params: Option<Value>,
    timeout: Option<Value>,
    redirects: Option<Value>,
}

impl Wish {
    fn parse(self, draft: &mut Draft<'_>) -> Res<(Operation, ResultForm)> {
        let url = draft.target(|draft| self.url(draft))?;
        let method = draft.argument(|draft| self.method(draft))?;
        // Looked at here, so that a labelled `json=` labels the body and not the header that announces it.
        let sends_json = draft.given(self.json).is_some();
        let headers =
            draft.optional(|draft| self.headers(draft, sends_json), |headers| !headers.is_empty())?;
        let body = draft.optional(|draft| self.body(draft), |body| !body.is_null())?;
        let (timeout, follow_redirects) = (draft.timeout(self.timeout)?, draft.flag(self.redirects, true)?);
        let request = HttpRequest { method, url, headers, body, timeout, follow_redirects };
        Ok((Operation::Http(Box::new(request)), ResultForm::AsItIs))
    }

    fn url(&self, draft: &Draft<'_>) -> Res<HttpUrl> {
        let cx = draft.cx;
        let url = match draft.given(self.params).map(|params| (params, cx.view(params))) {
            None => cx.str(self.url)?.into(),
            Some((_, View::Str(query))) => with_query(cx, cx.str(self.url)?, query)?,
            Some((params, _)) => {
                let function = ("_conversions", "query_text");
                return Err(cx
                    .convert_in_prelude(params, function, &[params], |_, _, query| Ok(query))
                    .in_keyword("params"));
            }
        };
        draft.cx.charge(url.len())?;
        HttpUrl::parse(&url).map_err(|error| Signal::value_error(format!("{error}")))
    }

    fn method(&self, draft: &Draft<'_>) -> Res<String> {
        let wanted = self.method.map_or_else(Ok, |method| draft.cx.str(method))?;
        let known = METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(wanted));
        known
            .map(String::from)
            .ok_or_else(|| Signal::value_error(format!("the method must be one of {}", METHODS.join(", "))))
    }

    fn headers(&self, draft: &mut Draft<'_>, sends_json: bool) -> Res<Vec<(String, String)>> {
        let mut headers = draft.pairs(self.headers)?;
        for (name, value) in &headers {
            let is_token = !name.is_empty()
                && name.bytes().all(|c| c.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&c));
            if !is_token || value.contains(|c: char| c.is_control() && c != '\t') {
                return Err(Signal::value_error(
                    "a header's name must be one word, and its value one line of text",
                ));
            }
            if RESERVED_HEADERS.iter().any(|reserved| name.eq_ignore_ascii_case(reserved)) {
                return Err(Signal::value_error(format!("the {name} header is set for you: leave it out")));
            }
        }
        if sends_json && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            headers.push(("Content-Type".into(), "application/json".into()));
        }
        Ok(headers)
    }

    fn body(&self, draft: &mut Draft<'_>) -> Res<Data> {
        match (draft.given(self.body), draft.given(self.json)) {
            (Some(_), Some(_)) => Err(Signal::type_error("give either body= or json=, not both")),
            (Some(body), None) => draft.content(body),
            (None, Some(json)) => match draft.cx.downcast(json) {
                Some(&JsonText(text)) => draft.content(text),
                None => {
                    let wrap = |cx: &mut Heap, _, text| cx.new_object(JsonText(text));
                    Err(draft
                        .cx
                        .convert_in_prelude(json, ("_conversions", "json_text"), &[json], wrap)
                        .in_keyword("json"))
                }
            },
            (None, None) => Ok(Data::Null),
        }
    }
}

/// The address without its fragment, and with more of a query.
fn with_query(cx: &Heap, url: &str, query: &str) -> Res<String> {
    cx.reserve(url.len() + query.len())?;
    let address = url.split_once('#').map_or(url, |(address, _)| address);
    let separator = match (query.is_empty(), address.contains('?')) {
        (true, _) => "",
        (false, true) => "&",
        (false, false) => "?",
    };
    Ok([address, separator, query].concat())
}

/// What a `json=` argument is converted to. A plain string would be taken for one that is still to be encoded.
struct JsonText(Value);

impl Object for JsonText {
    fn ty(&self) -> Ty {
        Ty::Object
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.0);
    }
}
