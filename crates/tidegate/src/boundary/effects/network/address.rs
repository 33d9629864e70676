//! Which addresses a request may reach.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use tidegate_capability::HttpUrl;

/// What the operator has said about a URL's host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    Public,
    /// A rule names `localhost`.
    Loopback,
    /// A rule names the address itself, or `[network] private_hosts` lists the name.
    Any,
}

impl Reach {
    /// Naming `api.example.com` is not naming whatever its owner makes it resolve to.
    pub fn of(url: &HttpUrl, host_is_named: bool, private_hosts: &[String]) -> Self {
        if host_is_named && url.address().is_some()
            || private_hosts.iter().any(|host| host.eq_ignore_ascii_case(url.host()))
        {
            Self::Any
        } else if host_is_named && url.host() == "localhost" {
            Self::Loopback
        } else {
            Self::Public
        }
    }

    pub fn covers(self, address: IpAddr) -> bool {
        match (self, address) {
            (Self::Any, _) => true,
            (Self::Loopback, _) => address.is_loopback(),
            (Self::Public, IpAddr::V4(address)) => is_public_v4(address),
            (Self::Public, IpAddr::V6(address)) => is_public_v6(address),
        }
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // "This network", carrier-grade NAT, protocol assignments, benchmarking, multicast and reserved.
    let special = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    !(special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let embedded = |high: u16, low: u16| is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // IPv4 in disguise: mapped, NAT64 and 6to4.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => embedded(high, low),
        // Teredo and other protocol assignments, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] => false,
        [first, ..] => (0x2000..0x3fff).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_global_addresses_are_public() {
        let is_public = |text: &str| Reach::Public.covers(text.parse().unwrap());
        let private = "0.0.0.0 127.0.0.2 10.1.2.3 172.31.0.1 192.168.0.1 169.254.1.1 100.100.0.1 224.0.0.1 255.255.255.255 \
                       :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 2002:a00:1:: 2001::1";
        for address in private.split(' ') {
            assert!(!is_public(address), "{address}");
        }
        for address in ["93.184.216.34", "172.32.0.1", "2606:2800::1", "::ffff:93.184.216.34"] {
            assert!(is_public(address), "{address}");
        }
    }

    #[test]
    fn a_private_address_must_itself_be_named() {
        let reach =
            |url: &str, named| Reach::of(&HttpUrl::parse(url).unwrap(), named, &["Wiki.corp".to_owned()]);
        assert_eq!(reach("http://10.0.0.1/", true), Reach::Any);
        assert_eq!(reach("http://10.0.0.1/", false), Reach::Public);
        assert_eq!(reach("http://localhost/", true), Reach::Loopback);
        assert_eq!(reach("http://localhost/", false), Reach::Public);
        assert_eq!(reach("http://api.example/", true), Reach::Public);
        assert_eq!(reach("http://wiki.corp/", false), Reach::Any);
    }
}
