//! URL patterns, matched by scheme, host, port and path, and never as one string.

use std::borrow::Cow;

use tidegate_capability::HttpUrl;

use super::Side;
use crate::boundary::glob::{Glob, Reach};
use crate::boundary::path_names::fold;

#[derive(Clone, Debug)]
pub(crate) struct UrlPattern {
    /// `None` is both `http` and `https`.
    scheme: Option<&'static str>,
    host: Host,
    port: Port,
    /// `None` is every path.
    path: Option<Glob>,
}

#[derive(Clone, Debug, PartialEq)]
enum Host {
    Any,
    /// Holds the leading dot, so that `evilexample.com` isn't under `example.com`.
    Under(String),
    Exact(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Port {
    Any,
    Default,
    Exact(u16),
}

/// A request's URL, in the forms that patterns compare.
pub(crate) struct UrlParts {
    https: bool,
    host: String,
    port: u16,
    /// `None` where a server might resolve the path to somewhere other than it seems to say.
    plain_path: Option<String>,
    /// The path as written, and as the most lenient server would read it.
    readings: [String; 2],
}

impl UrlParts {
    pub fn of(url: &HttpUrl) -> Self {
        let written = decode(url.path(), false);
        let decoded = decode(url.path(), true);
        let mut climbs = false;
        let mut lenient = Vec::new();
        for segment in decoded.split(['/', '\\']).map(|segment| segment.split(';').next().unwrap_or(segment))
        {
            match segment {
                "" | "." => {}
                ".." => {
                    climbs = true;
                    lenient.pop();
                }
                name => lenient.push(name),
            }
        }
        Self {
            https: url.scheme() == "https",
            host: match url.address() {
                Some(address) => address.to_canonical().to_string(),
                None => url.host().trim_end_matches('.').to_owned(),
            },
            port: url.port(),
            readings: [fold(&written).into_owned(), fold(&format!("/{}", lenient.join("/"))).into_owned()],
            plain_path: (!climbs).then_some(written),
        }
    }

    /// The URL as a pattern on text might have it: with or without its scheme and its port.
    pub fn spellings(&self) -> Vec<String> {
        let (scheme, host, port) = (if self.https { "https" } else { "http" }, &self.host, self.port);
        let starts = [
            format!("{scheme}://{host}"),
            format!("{scheme}://{host}:{port}"),
            host.clone(),
            format!("{host}:{port}"),
        ];
        starts
            .iter()
            .flat_map(|start| self.readings.iter().map(move |path| format!("{start}{path}")))
            .collect()
    }
}

impl UrlPattern {
    pub fn new(pattern: &str, side: Side) -> Result<Self, String> {
        let (scheme, rest) = match pattern.split_once("://") {
            None => (None, pattern),
            Some((scheme, rest)) => match scheme.to_ascii_lowercase().as_str() {
                "http" => (Some("http"), rest),
                "https" => (Some("https"), rest),
                "*" => (None, rest),
                _ => return Err("the scheme must be `http` or `https`".to_owned()),
            },
        };
        if rest.contains(['?', '#']) {
            return Err("a URL is matched by scheme, host, port and path; leave out the query".to_owned());
        }
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if authority.contains('@') {
            return Err("leave out the user name and password; a rule can attach a `credential`".to_owned());
        }
        let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
            Some((host, "*")) => (host, Some(Port::Any)),
            Some((host, port)) => {
                let port =
                    port.parse().map_err(|_| format!("{port:?} is not a port; write a number or `*`"))?;
                (host, Some(Port::Exact(port)))
            }
            None => (authority, None),
        };
        let host = Host::new(host)?;
        let any_port = host == Host::Any || (scheme.is_none() && side == Side::Restricts);
        let path = match (decode(path, false), side) {
            (path, _) if path.is_empty() || path == "/**" => None,
            (path, Side::Grants) => Some(Glob::new(&path, Reach::Segment)?),
            // As with a folder, restricting a path covers what is below it. A final `*` asks for one level.
            (path, Side::Restricts) if path == "/" => None,
            (path, Side::Restricts) if path.ends_with("/*") || path.ends_with("**") => {
                Some(Glob::new(&fold(&path), Reach::Segment)?)
            }
            (path, Side::Restricts) => {
                Some(Glob::new(&format!("{}/**", fold(path.trim_end_matches('/'))), Reach::Segment)?)
            }
        };
        Ok(Self {
            scheme,
            host,
            port: port.unwrap_or(if any_port { Port::Any } else { Port::Default }),
            path,
        })
    }

    pub fn matches(&self, url: &UrlParts, side: Side) -> bool {
        let port = match self.port {
            Port::Any => true,
            Port::Default => url.port == if url.https { 443 } else { 80 },
            Port::Exact(port) => url.port == port,
        };
        port && self.scheme.is_none_or(|scheme| (scheme == "https") == url.https)
            && self.host.matches(&url.host)
            && self.path.as_ref().is_none_or(|glob| match side {
                Side::Grants => url.plain_path.as_ref().is_some_and(|path| glob.matches(path)),
                Side::Restricts => url.readings.iter().any(|path| glob.matches(path)),
            })
    }

    /// Whether the host is spelt out, so that a script can't choose who hears the request.
    pub fn names_host(&self) -> bool {
        matches!(self.host, Host::Exact(_))
    }

    pub fn any_host(&self) -> bool {
        self.host == Host::Any
    }

    pub fn matches_everything(&self) -> bool {
        self.any_host() && self.scheme.is_none() && self.port == Port::Any && self.path.is_none()
    }

    /// Whether all that `other` matches is surely matched by this.
    pub fn covers(&self, other: &Self) -> bool {
        let host = match &other.host {
            Host::Any => self.any_host(),
            Host::Under(name) | Host::Exact(name) => self.host.matches(name),
        };
        host && (self.scheme.is_none() || self.scheme == other.scheme)
            && (self.port == Port::Any || self.port == other.port)
            && self
                .path
                .as_ref()
                .is_none_or(|ours| other.path.as_ref().is_some_and(|theirs| ours.covers(theirs)))
    }
}

impl Host {
    fn new(pattern: &str) -> Result<Self, String> {
        if matches!(pattern, "*" | "**") {
            return Ok(Self::Any);
        }
        let parent = pattern.strip_prefix("*.");
        let name = parent.unwrap_or(pattern);
        match (url::Host::parse(name), parent) {
            _ if name.contains(['*', '{', '}']) => {
                Err("a host is a name, `*.example.com` or `*`; for every path, end in `/**`".to_owned())
            }
            (Ok(host), None) => Ok(Self::Exact(host_name(&host))),
            (Ok(host @ url::Host::Domain(_)), Some(_)) => Ok(Self::Under(format!(".{}", host_name(&host)))),
            _ => Err(format!("{pattern:?} is not a host; write a URL like \"https://example.com/**\"")),
        }
    }

    fn matches(&self, host: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Under(parent) => host.ends_with(parent),
            Self::Exact(name) => host == name,
        }
    }
}

/// One spelling for each host: no final dot, and no IPv4 address dressed as IPv6.
fn host_name(host: &url::Host) -> String {
    match host {
        url::Host::Domain(name) => name.trim_end_matches('.').to_owned(),
        url::Host::Ipv6(address) => address.to_canonical().to_string(),
        url::Host::Ipv4(address) => address.to_string(),
    }
}

/// Undoes percent-escapes. `%2F` stays unless `slashes`, since some APIs use it within one segment.
fn decode(path: &str, slashes: bool) -> String {
    let path = match slashes {
        true => Cow::Borrowed(path),
        false => path.replace("%2f", "%2F").replace("%2F", "%252F").into(),
    };
    percent_encoding::percent_decode_str(&path).decode_utf8_lossy().into_owned()
}
