//! The pages' cookie and forms, as a browser would never send them.

use super::http::Message;
use super::process::Process;
use super::{assert_says, ledger, team, token_of};

const FORM: &str = "application/x-www-form-urlencoded";

fn signing_in(token: &str) -> Message {
    Message::request("POST", "/sign-in").with_body(FORM, format!("token={token}&run=//other.example"))
}

/// Gives the cookie.
pub fn sign_in(service: &Process, token: &str) -> String {
    let response = signing_in(token).with("origin", &service.origin()).send(service.port).is(303);
    assert_eq!(response.header("location"), Some("/"));
    response.header("set-cookie").unwrap().split(';').next().unwrap().to_owned()
}

pub fn visit(service: &Process, cookie: &str, path: &str) -> Message {
    Message::request("GET", path).with("cookie", &format!("other=é; {cookie}")).send(service.port)
}

#[test]
fn a_form_needs_its_origin_and_its_own_token() {
    let ws = team("").state();
    let (service, other) = (Process::start(&ws), Process::start(&ws));
    let run = service.ask("bot", "tools.desk.ship(id='a')\nprint('sent')");
    let [ada, ben] = ["ada", "ben"].map(|who| sign_in(&service, &token_of(who)));
    let csrf_of = |cookie| {
        visit(&service, cookie, &format!("/runs/{run}")).body.split_once("\"csrf\" value=\"").unwrap().1[..64]
            .to_owned()
    };
    let post = |csrf: &str, origin: Option<&str>| {
        let fields = format!("question={}&csrf={csrf}&answer=approve", service.question(&run));
        let request = Message::request("POST", &format!("/runs/{run}/answer"))
            .with("cookie", &ada)
            .with_body(FORM, fields);
        origin.into_iter().fold(request, |request, origin| request.with("origin", origin)).send(other.port)
    };
    let (own, csrf) = (other.origin(), csrf_of(&ada));
    post(&csrf, None).is(403);
    post(&csrf, Some("https://other.example")).is(403);
    post(&csrf, Some(&service.origin())).is(403);
    post("", Some(&own)).is(403);
    post(&csrf_of(&ben), Some(&own)).is(403);
    assert!(ledger(&ws, "north").is_empty());
    post(&csrf, Some(&own)).is(303);
    assert_eq!(service.result("bot", &run), "sent\n");
}

#[test]
fn a_cookie_opens_only_the_pages_and_ends_with_its_token() {
    let ws = team("").state();
    let service = Process::start(&ws);
    signing_in(&token_of("ada")).send(service.port).is(403);
    for who in ["nobody", "bot"] {
        let refused = signing_in(&token_of(who)).with("origin", &service.origin()).send(service.port).is(401);
        assert_eq!(refused.header("set-cookie"), None);
    }
    let [ada, ines] = ["ada", "ines"].map(|who| sign_in(&service, &token_of(who)));
    let page = visit(&service, &ada, "/").is(200);
    assert_says(page.header("content-security-policy").unwrap(), "default-src 'none'");
    assert_says(page.header("content-security-policy").unwrap(), "frame-ancestors 'none'");
    visit(&service, &ada, "/api/questions").is(401);
    let spliced = format!("{}.{}", ines.split_once('.').unwrap().0, ada.split_once('.').unwrap().1);
    visit(&service, &spliced, "/").is(401);

    let old_hash = super::principal("ada", "north", &["approver"]);
    let new_hash = super::principal("anew", "north", &["approver"]).replace("'anew'", "'ada'");
    let settings = ws.read("../service.toml").unwrap().replace(&old_hash, &new_hash);
    ws.write(
        "../service.toml",
        settings.replace("version = 1", "version = 1\nurl = 'https://gate.acme.example'"),
    );
    let later = Process::start(&ws);
    assert_eq!(
        [ada, ines].map(|cookie| visit(&later, &format!("__Host-{cookie}"), "/").status()),
        [401, 200]
    );
    let entered =
        signing_in(&token_of("anew")).with("origin", "https://gate.acme.example").send(later.port).is(303);
    assert_says(entered.header("set-cookie").unwrap(), "; Path=/; HttpOnly; SameSite=Lax; Secure");
}

#[test]
fn the_marked_line_is_the_calls_whatever_comes_before_it() {
    let ws = team("").state();
    let service = Process::start(&ws);
    let key = [
        "-----BEGIN RSA PRIVATE ",
        "KEY-----\n",
        &"MIIEowIBAAKCAQEA7\n".repeat(8),
        "-----END RSA PRIVATE ",
        "KEY-----",
    ]
    .concat();
    let run = service
        .ask("bot", &format!("a = 1\rkey = '''{key}'''\r\ntools.desk.ship(id='x' * 300_000)\nb = 2\n"));
    let page = service.get("ada", &format!("/runs/{run}")).body;
    assert_says(&page, "data-line=\"12\"><span>tools.desk.ship(");
    assert_says(&page, "aria-current=\"true\" data-line=\"12\"");
    assert_says(&page, "37856 more bytes are NOT shown");
}
