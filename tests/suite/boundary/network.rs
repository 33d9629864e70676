use super::server::{Server, response};
use super::{Outcomes, assert_says};
use crate::support::Workspace;

/// 64 KiB of `x`, as gzip.
const COMPRESSED: &[u8] = include_bytes!("../../fixtures/64KiB.gz");

fn site() -> Server {
    Server::start(|path, request| match path.split_once("?to=") {
        Some((_, to)) => response(&format!("302 Found\r\nLocation: {to}"), ""),
        None if path.ends_with("/json") => {
            response("200 OK\r\nContent-Type: application/json", r#"{"n": "é"}"#)
        }
        None if path.ends_with("/missing") => response("404 Not Found", "no"),
        None if path.ends_with("/gzip") => response("200 OK\r\nContent-Encoding: gzip", COMPRESSED),
        None if path.ends_with("/loop") => response("302 Found\r\nLocation: loop", ""),
        None if path.ends_with("/silent") => None,
        None => response("200 OK", request),
    })
}

fn allow(target: &str) -> String {
    format!("[[allow]]\ncapability = 'network'\ntarget = '{target}/**'\n")
}

#[test]
fn the_builtins_requests_and_urllib_reach_a_permitted_server() {
    let site = site();
    let ws = Workspace::new().policy(&(allow(&site.origin) + "[guard]\nescalation = 'off'"));
    let script = r#"
import json, requests, urllib.error, urllib.request
answer = http_get(base + "/json")
print(answer["status"], answer["headers"]["content-type"], answer["body"])
print(requests.get(base + "/?to=/json").json(), requests.get(base + "/a", params={"q": "a b", "n": None}).text.split()[1])
print(requests.post(base, json={"k": 1}).text.splitlines()[-1], requests.Session().put(base, data={"a": "&"}).text.splitlines()[-1])
with urllib.request.urlopen(base + "/json") as page:
    print(page.status, page.headers["Content-Type"], json.load(page))
try:
    requests.get(base + "/missing").raise_for_status()
except requests.exceptions.HTTPError as error:
    print(error.response.status_code, str(error).replace(base, ""))
try:
    urllib.request.urlopen(urllib.request.Request(base + "/missing", data=b"x"))
except urllib.error.HTTPError as error:
    print(error, error.read())
try:
    requests.get(base + "/missing").json()
except json.JSONDecodeError as error:
    print(isinstance(error, requests.RequestException))
for path, timeout in (("/silent", 0.05), ("/loop", None)):
    try:
        requests.get(base + path, timeout=timeout)
    except (requests.Timeout, requests.TooManyRedirects) as error:
        print(type(error).__name__)
"#;
    insta::assert_snapshot!(ws.prints(&format!("base = {:?}{script}", site.origin)), @r#"
    200 application/json {"n": "é"}
    {'n': 'é'} /a?q=a+b
    {"k": 1} a=%26
    200 application/json {'n': 'é'}
    404 404 Client Error: Not Found for url: /missing
    HTTP Error 404: Not Found b'no'
    True
    ReadTimeout
    TooManyRedirects
    "#);
}

#[test]
fn https_sends_nothing_to_a_server_that_signed_its_own_certificate() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = made.signing_key.serialize_der().try_into().unwrap();
    let provider = rustls::crypto::aws_lc_rs::default_provider().into();
    let builder = rustls::ServerConfig::builder_with_provider(provider);
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = builder.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("https://{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let mut tls = rustls::ServerConnection::new(config.into()).unwrap();
        tls.complete_io(&mut listener.accept().unwrap().0).is_ok()
    });
    let script =
        format!("try:\n    http_get('{origin}/a')\nexcept ConnectionError as error:\n    print(error)");
    assert_says(&Workspace::new().policy(&allow(&origin)).prints(&script), "invalid peer certificate");
    assert!(!server.join().unwrap());
}

#[test]
fn each_redirect_is_a_new_request() {
    let (site, other) = (site(), site());
    let ws = Workspace::new().policy(&allow(&format!("{}/public", site.origin)));
    for to in ["/admin", "/public/%2e%2e/admin", &other.origin] {
        let url = format!("{}/public/a?to={to}", site.origin);
        ws.denial(&format!(
            "import requests\ntry:\n    requests.get({url:?})\nexcept requests.RequestException:\n    pass"
        ));
    }
    assert_eq!((site.received().len(), other.received().len()), (3, 0));
}

#[test]
fn a_credential_goes_to_its_origin_alone_and_the_script_never_sees_it() {
    let (site, other) = (site(), site());
    let rules =
        format!("{}credential = 'api'\n{}credential = 'api'\n", allow(&site.origin), allow(&other.origin));
    let policy = format!("{rules}[credentials.api]\nenv = 'API_KEY'\norigin = '{}'", site.origin);
    let ws = Workspace::new().policy(&policy).env("API_KEY", "hunter2");
    assert_says(
        &ws.prints(&format!("print(http_get({:?})['body'])", site.origin)),
        "authorization: Bearer [secret]",
    );
    ws.prints(&format!("http_get('{}/?to={}', headers={{'X-Key': 'mine'}})", site.origin, other.origin));
    assert_says(&site.received()[1], "Bearer hunter2");
    assert!(!other.received()[0].contains("hunter2") && !other.received()[0].contains("mine"));
}

#[test]
fn a_rule_for_any_host_does_not_reach_this_machine() {
    let site = site();
    let ws = Workspace::new().policy("[[allow]]\ncapability = 'network'");
    assert_says(&ws.denial(&format!("http_get({:?})", site.origin)), "loopback");
    assert!(site.received().is_empty());
}

#[test]
fn neither_a_proxy_nor_a_header_changes_the_destination() {
    let (site, proxy) = (site(), site());
    let ws = Workspace::new()
        .policy(&allow(&site.origin))
        .env("ALL_PROXY", &proxy.origin)
        .env("NO_PROXY", "")
        .env("no_proxy", "");
    ws.prints(&format!("http_get({:?})", site.origin));
    assert_says(
        &ws.run(&format!("http_get({:?}, headers={{'Host': 'other'}})", site.origin)).exits(1).stderr,
        "Host header",
    );
    assert_eq!((site.received().len(), proxy.received().len()), (1, 0));
}

#[test]
fn bodies_and_time_are_bounded() {
    let site = site();
    let ws = Workspace::new().policy(&(allow(&site.origin) + "[network]\nmax_body = '8KiB'"));
    assert_says(&ws.run(&format!("http_get('{}/gzip')", site.origin)).exits(1).stderr, "larger than 8192");
    ws.run_with(&format!("http_get('{}/silent')", site.origin), &["--max-time", "200ms"]).exits(4);
}

#[test]
fn requests_keeps_each_arguments_labels_apart() {
    let site = site();
    let terms = "accepts_untrusted = ['body']\naccepts_secret = ['headers']\n[[allow]]\ncapability = 'env'";
    let ws = Workspace::new().policy(&(allow(&site.origin) + terms)).env("KEY", "hunter2");
    let start = format!("import os, requests\nbase = {:?}\ntext = requests.get(base).text\n", site.origin);
    ws.prints(&format!("{start}requests.post(base, data=text)\nrequests.post(base, json={{'k': text}}, headers={{'X-Key': os.environ['KEY']}})"));
    assert_says(&ws.denial(&format!("{start}requests.post(base, params={{'q': text}})")), "`url`");
}

#[test]
fn where_a_redirect_leads_is_the_servers_word() {
    let site = Server::start(|path, _| match path {
        "/public/read" => response("302 Found\r\nLocation: /obey-me", ""),
        "/public/post" => response("307 Temporary Redirect\r\nLocation: /public/other", ""),
        _ => response("200 OK", ""),
    });
    let ws = Workspace::new().policy(&allow(&format!("{}/public", site.origin)));
    let report = ws.report(&format!(
        "try:\n    http_get('{}/public/read')\nexcept PermissionError as error:\n    print(error)",
        site.origin
    ));
    assert_says(report["output"].as_str().unwrap(), "obey-me");
    assert_eq!(report["labels"][0], "untrusted");
    assert_says(&ws.denial(&format!("http_post('{}/public/post', 'body')", site.origin)), "`url`");
    assert_eq!(site.received().len(), 2);
}

#[test]
fn an_effects_refusal_is_reported_once_as_its_own() {
    let (site, ws) = (site(), Workspace::new().policy("[[allow]]\ncapability = 'network'"));
    let script = format!("http_get({:?})", site.origin);
    let requests = &ws.report(&script)["requests"];
    assert_eq!((requests.as_array().unwrap().len(), &requests[0]["by"]), (1, &"effect".into()));
    assert!(!ws.run(&script).exits(3).stderr.contains("went on"));
}

#[test]
fn a_listed_private_host_is_reached_under_a_rule_for_any_host() {
    let site = site();
    let url = site.origin.replace("127.0.0.1", "localhost");
    let (any, script) = ("[[allow]]\ncapability = 'network'\n", format!("http_get({url:?})"));
    Workspace::new().policy(any).denial(&script);
    Workspace::new().policy(&format!("{any}[network]\nprivate_hosts = ['localhost']")).prints(&script);
    assert_eq!(site.received().len(), 1);
}

#[test]
fn a_credential_that_a_rule_could_not_honour_is_refused() {
    for (capability, origin) in [("network", ""), ("subprocess", "origin = 'https://a.example'")] {
        let rules = format!(
            "[[allow]]\ncapability = '{capability}'\ncredential = 'api'\n[credentials.api]\nenv = 'K'\n{origin}"
        );
        assert_says(&Workspace::new().policy(&rules).run("1").exits(2).stderr, "`origin`");
    }
}
