//! URLs, parsed once for both the policy and the connection.

use alloc::string::{String, ToString};
use core::{fmt, net::IpAddr};

use url::{Host, Url};

const LONGEST: usize = 16 * 1024;

/// An `http` or `https` URL with a canonical host, dot segments resolved, and no fragment.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct HttpUrl(Url);

/// Why some text is no URL that can be requested.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("invalid URL ({0}): write one like https://example.com/path")]
pub struct UrlError(String);

impl HttpUrl {
    /// Parses `text` as a browser would.
    pub fn parse(text: &str) -> Result<Self, UrlError> {
        Self::resolve(None, text)
    }

    /// Resolves `reference`, such as a redirect's location, against this URL.
    pub fn join(&self, reference: &str) -> Result<Self, UrlError> {
        Self::resolve(Some(&self.0), reference)
    }

    fn resolve(base: Option<&Url>, text: &str) -> Result<Self, UrlError> {
        if text.len() > LONGEST {
            return Err(UrlError("longer than 16KiB".into()));
        }
        let mut url =
            Url::options().base_url(base).parse(text).map_err(|error| UrlError(error.to_string()))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(UrlError("the scheme must be http or https".into()));
        }
        url.set_fragment(None);
        Ok(Self(url))
    }

    /// The whole URL.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// `http` or `https`.
    pub fn scheme(&self) -> &str {
        self.0.scheme()
    }

    /// The host in lower-case ASCII, without a final dot. An IPv6 address is in brackets.
    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default().trim_end_matches('.')
    }

    /// The host, if it is an address.
    pub fn address(&self) -> Option<IpAddr> {
        match self.0.host()? {
            Host::Domain(_) => None,
            Host::Ipv4(address) => Some(address.into()),
            Host::Ipv6(address) => Some(address.into()),
        }
    }

    /// The port, or the scheme's default.
    pub fn port(&self) -> u16 {
        self.0.port_or_known_default().unwrap_or_default()
    }

    /// The path, still percent-encoded. It starts with `/`.
    pub fn path(&self) -> &str {
        self.0.path()
    }

    /// What follows the `?`.
    pub fn query(&self) -> Option<&str> {
        self.0.query()
    }

    /// Whether a user name or password stands before the host.
    pub fn has_userinfo(&self) -> bool {
        !self.0.username().is_empty() || self.0.password().is_some()
    }

    /// Whether scheme, host and port are those of `other`.
    pub fn same_origin(&self, other: &Self) -> bool {
        (self.scheme(), self.host(), self.port()) == (other.scheme(), other.host(), other.port())
    }
}

impl fmt::Display for HttpUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl serde::Serialize for HttpUrl {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> serde::Deserialize<'de> for HttpUrl {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_canonical() {
        let url = HttpUrl::parse("HTTPS://good.example@Evil.Example./public/%2e%2e/admin?q=1#top").unwrap();
        assert_eq!((url.host(), url.port(), url.path()), ("evil.example", 443, "/admin"));
        assert!(url.has_userinfo() && url.as_str().ends_with("?q=1"));
        assert_eq!(HttpUrl::parse("http://0x7f.1/").unwrap().address(), Some([127, 0, 0, 1].into()));
    }

    #[test]
    fn other_schemes_are_refused_also_in_a_redirect() {
        assert!(HttpUrl::parse("file:///etc/passwd").is_err());
        assert!(HttpUrl::parse("https://a.example/").unwrap().join("ftp://a.example/").is_err());
    }
}
