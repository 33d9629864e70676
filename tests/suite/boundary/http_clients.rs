//! `requests` and `urllib` beside the real ones, and the host's choice of CA roots and proxy.

use std::io::{Read, Write};
use std::process::Command;

use super::assert_says;
use super::server::{Server, response};
use crate::support::{Workspace, can_run};

const COMPRESSED: &[u8] = include_bytes!("../../fixtures/64KiB.gz");

fn can_runpace(origin: &str, settings: &str) -> Workspace {
    Workspace::new().policy(&format!("[[allow]]\ncapability = 'network'\ntarget = '{origin}/**'\n{settings}"))
}

#[test]
fn one_script_prints_the_same_with_the_real_libraries() {
    if !can_run(&["python3", "-c", "import requests"]) {
        return;
    }
    let site = Server::start(|path, request| match (path, path.split_once("?to=")) {
        (_, Some(("/typed", kind))) => response(&format!("200 OK\r\nContent-Type: {kind}"), "é"),
        (_, Some((status, to))) => response(&format!("{} Moved\r\nLocation: {to}", &status[1..]), ""),
        ("/gzip", _) if request.starts_with("HEAD") => Some(
            b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Encoding: gzip\r\nContent-Length: 99\r\n\r\n"
                .to_vec(),
        ),
        ("/gzip", _) => response("200 OK\r\nContent-Encoding: gzip", COMPRESSED),
        ("/odd", _) => response("420 Calm Down", "no"),
        ("/silent", _) => None,
        _ => response("200 OK\r\nContent-Type: text/plain; charset=utf-8", request),
    });
    let script = format!("base = {:?}\n{}", site.origin, include_str!("../../fixtures/http_libraries.py"));
    let real = Command::new("python3").args(["-c", &script]).env("no_proxy", "*").output().unwrap();
    assert!(real.status.success(), "{}", String::from_utf8_lossy(&real.stderr));
    let ours = can_runpace(&site.origin, "[guard]\nescalation = 'off'").run(&script).exits(0);
    assert_eq!(ours.stdout, String::from_utf8_lossy(&real.stdout));
}

#[test]
fn a_named_proxy_carries_requests_and_is_stamped() {
    let (site, proxy) = (
        Server::start(|_, _| response("200 OK", "direct")),
        Server::start(|path, _| response("200 OK", path)),
    );
    let (script, settings) =
        (format!("http_get('{}/a')['body']", site.origin), format!("[network]\nproxy = '{}'", proxy.origin));
    let report = can_runpace(&site.origin, &settings).report(&script);
    assert_eq!(report["value"], format!("{}/a", site.origin));
    assert_says(&report["unprotected"].to_string(), "proxy");

    let unnamed = Workspace::new().policy(&format!("[[allow]]\ncapability = 'network'\n{settings}"));
    assert_says(&unnamed.run(&script).exits(3).stderr, "loopback");
    let apart = can_runpace(&site.origin, &format!("{settings}\nprivate_hosts = ['127.0.0.1']"));
    assert_eq!((apart.report(&script)["value"].as_str(), proxy.received().len()), (Some("direct"), 1));
    assert_says(
        &can_runpace(&site.origin, "[network]\nproxy = 'proxy:3128'").run("1").exits(2).stderr,
        "http://",
    );
}

#[test]
fn the_systems_roots_count_only_where_the_host_says_so() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = made.signing_key.serialize_der().try_into().unwrap();
    let builder =
        rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = std::sync::Arc::new(builder.with_single_cert(vec![made.cert.der().clone()], key).unwrap());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming() {
            let tls = rustls::ServerConnection::new(config.clone()).unwrap();
            let mut stream = rustls::StreamOwned::new(tls, socket.unwrap());
            if stream.read(&mut [0; 4096]).is_ok() {
                stream.write_all(&response("200 OK", "safe").unwrap()).unwrap();
            }
        }
    });
    let fetch = |settings, roots| {
        let ws = can_runpace(&origin, settings).env("SSL_CERT_FILE", roots).env("SSL_CERT_DIR", "none");
        ws.write("ca.der", made.cert.der());
        let encoded = Command::new("base64").arg(ws.path("ca.der")).output().unwrap().stdout;
        ws.write(
            "ca.pem",
            [b"-----BEGIN CERTIFICATE-----\n", &*encoded, b"-----END CERTIFICATE-----\n"].concat(),
        );
        ws.run(&format!("import requests\nprint(requests.get('{origin}/').text)"))
    };
    assert_says(&fetch("", "ca.pem").exits(1).stderr, "SSLError");
    assert_eq!(fetch("[network]\nroots = 'system'", "ca.pem").exits(0).stdout, "safe\n");
    assert_says(&fetch("[network]\nroots = 'system'", "none").stderr, "has none");
}
