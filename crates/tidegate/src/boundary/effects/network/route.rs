//! Where a request connects: to the very addresses that were checked, or to the host's proxy.

use std::net::SocketAddr;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, Proxy, Url};
use url::Host;

use super::address::Reach;
use super::{Outcome, client, connection_error};
use crate::boundary::settings::NetworkSettings;

/// Gives these addresses for any name, so that the client makes no look-up of its own.
struct Checked(Vec<SocketAddr>);

impl Resolve for Checked {
    fn resolve(&self, _: Name) -> Resolving {
        let addresses: Addrs = Box::new(self.0.clone().into_iter());
        Box::pin(std::future::ready(Ok(addresses)))
    }
}

/// A client of its own for each request, so that no connection made for one rule serves another.
pub(super) async fn client_for(
    url: &Url,
    reach: Reach,
    settings: &NetworkSettings,
) -> Result<Client, Outcome> {
    let found = look_up(url).await;
    check(found.as_deref().unwrap_or_default(), reach)?;
    let is_private = |host: &String| url.host_str().is_some_and(|name| host.eq_ignore_ascii_case(name));
    let builder = client::trusting(settings.roots).map_err(Outcome::Refused)?.no_proxy();
    let builder = match settings.proxy.as_ref().filter(|_| !settings.private_hosts.iter().any(is_private)) {
        // Behind a proxy, outside names often can't be looked up at all.
        Some(proxy) => Proxy::all(proxy).map(|proxy| builder.proxy(proxy)),
        None => {
            Ok(builder.dns_resolver(Checked(found.map_err(|error| connection_error(error.to_string()))?)))
        }
    };
    builder.and_then(|builder| builder.build()).map_err(|error| connection_error(client::root_cause(&error)))
}

async fn look_up(url: &Url) -> std::io::Result<Vec<SocketAddr>> {
    let port = url.port_or_known_default().unwrap_or_default();
    Ok(match url.host() {
        Some(Host::Domain(name)) => tokio::net::lookup_host((name, port)).await?.collect(),
        Some(Host::Ipv4(address)) => vec![(address, port).into()],
        Some(Host::Ipv6(address)) => vec![(address, port).into()],
        None => Vec::new(),
    })
}

fn check(addresses: &[SocketAddr], reach: Reach) -> Result<(), Outcome> {
    if addresses.iter().all(|address| reach.covers(address.ip())) {
        return Ok(());
    }
    Err(Outcome::Refused(
        "the host has a private, loopback or link-local address, which needs a rule that names that address, \
         or the host's name in `[network] private_hosts`"
            .to_owned(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_private_address_among_the_answers_refuses_the_name() {
        let [public, private] = ["93.184.216.34:80", "10.0.0.1:80"].map(|text| text.parse().unwrap());
        assert!(check(&[public], Reach::Public).is_ok());
        assert!(check(&[public, private], Reach::Public).is_err());
    }
}
