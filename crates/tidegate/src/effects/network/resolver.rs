//! Checking addresses inside the client's own look-up, so that those checked are those connected to.

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;

use super::address::Reach;

#[derive(Debug)]
pub(super) struct Checked<R> {
    pub resolver: R,
    pub reach: Reach,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the host has a private, loopback or link-local address, which needs a rule that names that address, \
     or the host's name in `[network] private_hosts`"
)]
pub(super) struct OutOfReach;

impl<R: Resolver> Resolver for Checked<R> {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let addresses = self.resolver.resolve(uri, config, timeout)?;
        if addresses.iter().all(|address| self.reach.covers(address.ip())) {
            Ok(addresses)
        } else {
            Err(ureq::Error::Other(Box::new(OutOfReach)))
        }
    }
}

#[cfg(test)]
mod tests {
    use ureq::unversioned::transport::time::Duration;

    use super::*;

    #[derive(Debug)]
    struct Fake(&'static [&'static str]);

    impl Resolver for Fake {
        fn resolve(&self, _: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
            let mut addresses = self.empty();
            self.0.iter().for_each(|address| addresses.push(address.parse().unwrap()));
            Ok(addresses)
        }
    }

    #[test]
    fn one_private_address_among_the_answers_refuses_the_name() {
        let resolves = |answers| {
            let timeout = NextTimeout {
                after: Duration::NotHappening,
                reason: ureq::Timeout::Resolve,
                per_read: None,
                per_write: None,
            };
            let checked = Checked { resolver: Fake(answers), reach: Reach::Public };
            checked.resolve(&Uri::from_static("http://api.example/"), &Config::default(), timeout).is_ok()
        };
        assert!(resolves(&["93.184.216.34:80"]));
        assert!(!resolves(&["93.184.216.34:80", "10.0.0.1:80"]));
    }
}
