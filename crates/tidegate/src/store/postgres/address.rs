//! Reading a `postgres://` address. No error here quotes it, since it may hold a password.

use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::errors::causes;
use crate::store::state_text::Parts;
use crate::store::{PASSWORD_VARIABLE, shown_state};

const LEASE: Duration = Duration::from_secs(15);
const SHORTEST_LEASE: Duration = Duration::from_millis(100);
const LONGEST_LEASE: Duration = Duration::from_secs(3600);
const WAIT: Duration = Duration::from_secs(10);
/// A mistyped host should be reported soon.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const POOL: usize = 8;
const LARGEST_POOL: usize = 1000;
/// How long a server that has vanished from the network takes to be noticed.
const SILENCE: Duration = Duration::from_secs(5);

/// How a duration is spelt, which a later layer knows.
pub(crate) type ParseDuration = fn(&str) -> Result<Duration, String>;

pub(super) struct Address {
    pub config: Config,
    pub tls: MakeRustlsConnect,
    /// For messages.
    pub shown: String,
    pub lease: Duration,
    pub pool: usize,
    /// How long to keep trying a database that is down.
    pub wait: Duration,
    /// Likewise, for one that has not answered yet.
    pub first_wait: Duration,
}

impl Address {
    pub fn parse(text: &str, parse_duration: ParseDuration) -> Result<Self, String> {
        if !text.starts_with("postgres://") && !text.starts_with("postgresql://") {
            return Err("it must start with postgres:// or postgresql://".into());
        }
        let parts = Parts::of(text).ok_or("write @, / and ? in a name or a password as %40, %2F and %3F")?;
        let (mut lease, mut wait, mut pool, mut encrypts, mut roots) = (LEASE, None, POOL, None, None);
        let mut standard = Vec::new();
        for option in parts.options {
            let (name, value) = option.split_once('=').ok_or("each of its options must be NAME=VALUE")?;
            let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
            let duration = || parse_duration(&value).map_err(|problem| format!("{name}: {problem}"));
            match name {
                "lease" => lease = duration()?,
                "wait" => wait = Some(duration()?),
                "pool" => pool = value.parse().unwrap_or_default(),
                "sslmode" => encrypts = Some(wants_tls(&value)?),
                "sslrootcert" => roots = Some(value.into_owned()),
                _ => standard.push(option),
            }
        }
        if !(SHORTEST_LEASE..=LONGEST_LEASE).contains(&lease) {
            return Err("lease must be from 100ms to 1h".into());
        }
        if !(1..=LARGEST_POOL).contains(&pool) {
            return Err(format!("pool must be from 1 to {LARGEST_POOL}"));
        }
        if encrypts == Some(false) && roots.is_some() {
            return Err("sslrootcert has no use with sslmode=disable".into());
        }
        let standard = format!("{}?{}", text.split('?').next().unwrap_or_default(), standard.join("&"));
        let mut config: Config = standard.parse().map_err(|error| causes(&error))?;
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            return Err("it names no host".into());
        }
        let encrypts = encrypts.unwrap_or_else(|| roots.is_some() || !is_local(&config));
        config.ssl_mode(if encrypts { SslMode::Require } else { SslMode::Disable });
        add_defaults(&mut config, &standard);
        let roots = if encrypts { trusted(roots.as_deref())? } else { RootCertStore::empty() };
        let tls = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?
            .with_root_certificates(roots)
            .with_no_client_auth();
        Ok(Self {
            config,
            tls: MakeRustlsConnect::new(tls),
            shown: shown_state(Path::new(text)).split('?').next().unwrap_or_default().to_owned(),
            lease,
            pool,
            wait: wait.unwrap_or(WAIT),
            first_wait: wait.unwrap_or(FIRST_WAIT),
        })
    }
}

/// Encryption with an unknown server protects nothing, so every mode that has it verifies in full.
fn wants_tls(mode: &str) -> Result<bool, String> {
    match mode {
        "disable" => Ok(false),
        "require" | "verify-ca" | "verify-full" => Ok(true),
        _ => {
            Err("sslmode must be verify-full or disable: a connection never falls back to plain text".into())
        }
    }
}

fn is_local(config: &Config) -> bool {
    let is_here = |host: &Host| match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()),
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_here) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

fn add_defaults(config: &mut Config, given: &str) {
    if let (None, Ok(password)) = (config.get_password(), std::env::var(PASSWORD_VARIABLE)) {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("tidegate");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(SILENCE);
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(SILENCE);
    }
    if !given.contains("keepalives") {
        config.keepalives_idle(SILENCE).keepalives_interval(SILENCE / 5);
    }
}

/// The certificates in `file`, or else the system's.
fn trusted(file: Option<&str>) -> Result<RootCertStore, String> {
    let mut roots = RootCertStore::empty();
    let Some(file) = file.filter(|file| *file != "system") else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let problem = "this system has no CA certificates: name the server's with sslrootcert=FILE";
        return if roots.is_empty() { Err(problem.into()) } else { Ok(roots) };
    };
    let read = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    roots.add_parsable_certificates(read.map_err(|error| format!("sslrootcert {file}: {error}"))?);
    if roots.is_empty() {
        Err(format!("sslrootcert {file} holds no certificate in PEM form"))
    } else {
        Ok(roots)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_spared_tls() {
        let is_spared = |address: &str| is_local(&format!("postgres://{address}").parse().unwrap());
        for here in ["localhost/t", "127.0.0.1:5/t", "[::1]/t", "%2Frun%2Fpostgresql/t"] {
            assert!(is_spared(here), "{here}");
        }
        for away in ["db.example/t", "localhost,db.example/t", "localhost/t?hostaddr=192.0.2.1"] {
            assert!(!is_spared(away), "{away}");
        }
    }
}
