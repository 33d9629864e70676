//! Addresses, passwords and TLS.

use std::process::Command;

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};

use crate::embedding::assert_says;
use crate::support::{JOURNAL_KEY, Postgres, Workspace};

#[test]
fn a_bad_address_is_explained_without_its_password_and_makes_no_folder() {
    let Some(server) = Postgres::start() else { return };
    let (url, ws) = (server.url(), Workspace::new().env("TIDEGATE_JOURNAL_KEY", JOURNAL_KEY));
    let with_password = |password: &str| url.replace(Postgres::PASSWORD, password);
    let bad = [
        (with_password("hunter2x"), "password authentication failed"),
        (with_password("x@hunter2"), "as %40"),
        (with_password("hunter2/x"), "as %40"),
        (format!("{}?password=hunter2x", url.replace(":hunter2", "")), "password authentication failed"),
        (url.replace(":hunter2", ""), "PGPASSWORD"),
        (format!("{url}x"), "does not exist"),
        (url.replace("postgres:", "postgress:"), "must start with postgres://"),
        (url.replace("://", ":/"), "must start with postgres://"),
        (format!(" {url}"), "must start with postgres://"),
        (format!("\"{url}\""), "must start with postgres://"),
        ("host=127.0.0.1 password=hunter2".to_owned(), "must start with postgres://"),
        (format!("{url}?leese=1s"), "leese"),
        (format!("{url}?lease=0s"), "lease must be from"),
        (format!("{url}?wait=soon"), "not a duration"),
        (format!("{url}?pool=0"), "pool must be from"),
        (format!("{url}?sslmode=prefer"), "never falls back"),
        (format!("{url}?sslrootcert=missing.pem"), "missing.pem"),
    ];
    for (address, words) in bad {
        let done = ws.tidegate(&["run", "-c", "1", "--state", &address]).exits(2);
        assert_says(&done, words);
        assert!(!done.to_string().contains("hunter2"), "{done}");
    }
    for misplaced in
        [&["runs", &url][..], &["state", "copy", &url, "--state", &url], &["runs", "--status", &url]]
    {
        assert!(!ws.tidegate(misplaced).exits(2).to_string().contains("hunter2"));
    }
    assert_eq!(std::fs::read_dir(ws.path("")).unwrap().count(), 0);
}

#[test]
fn the_password_may_come_from_the_environment_where_scripts_see_neither_it_nor_the_key() {
    let Some(server) = Postgres::start() else { return };
    let ws = Workspace::new().database(&server.url().replace(":hunter2", "")).env("PGPASSWORD", "hunter2");
    let script = "import os\nnames = ['USER', 'PGPASSWORD', 'TIDEGATE_JOURNAL_KEY']\n\
                  print([name in list(os.environ) or env_get(name) is not None for name in names])";
    assert_eq!(ws.run_with(script, &["--allow=env=*"]).exits(0).stdout, "[True, False, False]\n");
}

fn pem(kind: &str, der: &[u8]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, der).unwrap();
    let encoded =
        String::from_utf8(Command::new("base64").arg(file.path()).output().unwrap().stdout).unwrap();
    format!("-----BEGIN {kind}-----\n{encoded}-----END {kind}-----\n")
}

/// A new authority's certificate, and a certificate and key that it has issued for 127.0.0.1.
fn certificates(name: &str) -> [String; 3] {
    let (mut authority, own_key) = (CertificateParams::default(), KeyPair::generate().unwrap());
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, name);
    let (root, key) = (authority.self_signed(&own_key).unwrap(), KeyPair::generate().unwrap());
    let issued = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let issued = issued.signed_by(&key, &Issuer::new(authority, own_key)).unwrap();
    [
        pem("CERTIFICATE", root.der()),
        pem("CERTIFICATE", issued.der()),
        pem("PRIVATE KEY", &key.serialize_der()),
    ]
}

#[test]
fn tls_checks_the_servers_authority_and_name_and_never_falls_back() {
    let ([root, certificate, key], [other_root, ..]) = (certificates("ours"), certificates("theirs"));
    let only_tls = "hostssl all all 127.0.0.1/32 scram-sha-256";
    let files = [("server.crt", &*certificate), ("server.key", &key), ("pg_hba.conf", only_tls)];
    let (Some(server), Some(plain)) = (Postgres::start_with(&["ssl=on"], &files), Postgres::start()) else {
        return;
    };
    let run = |system: &str, address: String| {
        let ws = Workspace::new().file("ours.pem", &root).file("theirs.pem", &other_root).database(&address);
        ws.env("SSL_CERT_FILE", system).env("SSL_CERT_DIR", "none").run("print(1)")
    };
    let url = server.url();
    run("theirs.pem", format!("{url}?sslrootcert=ours.pem&channel_binding=require")).exits(0);
    run("ours.pem", format!("{url}?sslmode=verify-full")).exits(0);
    for (address, words) in [
        (format!("{url}?sslmode=require"), "name its CA with sslrootcert"),
        (format!("{url}?sslrootcert=theirs.pem"), "UnknownIssuer"),
        (format!("{}?sslrootcert=ours.pem", url.replace("127.0.0.1", "localhost")), "not valid for name"),
        (format!("{url}?sslmode=disable"), "no encryption"),
        (format!("{}?sslrootcert=ours.pem", plain.url()), "does not support TLS"),
    ] {
        assert_says(run("theirs.pem", address).exits(2), words);
    }
}
