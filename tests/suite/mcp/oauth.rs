//! `tidegate login`, against an authorisation server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::web::{message_in, serve};
use super::{CONFIG, assert_says, unguarded};
use crate::boundary::server::{Server, response};
use crate::support::Workspace;

/// Both the MCP server and its authorisation server. Only the tokens with the number in `valid` are good.
fn site(valid: Arc<AtomicUsize>) -> Server {
    Server::start(move |path, request| {
        let host = request.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
        let at = |path: &str| format!("http://{host}{path}");
        let json = |body: Value| response("200 OK\r\nContent-Type: application/json", body.to_string());
        let number = valid.load(Ordering::Relaxed);
        match path {
            "/resource" => json(json!({"resource": at("/mcp"), "authorization_servers": [at("")]})),
            "/.well-known/oauth-authorization-server" => json(json!({
                "issuer": at(""), "authorization_endpoint": at("/authorize"), "token_endpoint": at("/token"),
                "registration_endpoint": at("/register"), "response_types_supported": ["code"],
                "code_challenge_methods_supported": ["S256"],
            })),
            "/register" => {
                json(json!({"client_id": "c1", "redirect_uris": message_in(request)["redirect_uris"]}))
            }
            "/token"
                if request.contains("code=granted")
                    || request.contains(&format!("=again-{}", number - 1)) =>
            {
                json(json!({
                    "access_token": format!("token-{number}"), "refresh_token": format!("again-{number}"),
                    "token_type": "Bearer", "expires_in": 3600,
                }))
            }
            "/token" => {
                response("400 Bad Request\r\nContent-Type: application/json", r#"{"error":"invalid_grant"}"#)
            }
            "/mcp" if request.contains(&format!("Bearer token-{number}")) => serve(request, ""),
            "/mcp" => {
                let challenge = format!("WWW-Authenticate: Bearer resource_metadata=\"{}\"", at("/resource"));
                response(&format!("401 Unauthorized\r\n{challenge}"), "")
            }
            _ => response("404 Not Found", ""),
        }
    })
}

fn workspace(site: &Server) -> Workspace {
    unguarded()
        .file(CONFIG, json!({"mcpServers": {"web": {"url": format!("{}/mcp", site.origin)}}}).to_string())
}

/// Plays the browser, which comes back with `reply`. Gives the command's last words.
fn log_in(ws: &Workspace, reply: &str) -> String {
    let mut login =
        ws.command(&["login", "web", "--mcp-config", CONFIG]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(login.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address =
        lines.by_ref().inspect(|line| println!("{line}")).find(|line| line.starts_with("http")).unwrap();
    assert_says(&address, "code_challenge_method=S256");
    let after =
        |start: &str, end: char| address.split_once(start).unwrap().1.split(end).next().unwrap().to_owned();
    let port: u16 = after("redirect_uri=http%3A%2F%2F127.0.0.1%3A", '%').parse().unwrap();
    let visit = |query: String| {
        let (mut browser, mut page) =
            (std::net::TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
        write!(browser, "GET /callback?{query} HTTP/1.1\r\n\r\n").unwrap();
        browser.read_to_string(&mut page).unwrap();
        page
    };
    assert_says(&visit("code=granted&state=another".to_owned()), "404");
    visit(format!("{reply}&state={}", after("state=", '&')));
    let words = lines.collect();
    login.wait().unwrap();
    words
}

#[test]
fn a_login_is_used_renewed_closed_to_scripts_and_forgotten() {
    let valid = Arc::new(AtomicUsize::new(1));
    let site = site(Arc::clone(&valid));
    let ws = workspace(&site);
    let ping = || ws.run_with("print(tools.web.ping())", &["--mcp-config", CONFIG]);
    assert_says(&log_in(&ws, "error=access_denied"), "access_denied");
    assert_says(&ping().stderr, "tidegate login web");
    assert_eq!(log_in(&ws, "code=granted"), "Logged in.");
    for _ in 0..3 {
        assert_eq!(ping().exits(0).stdout, "pong\n");
        valid.fetch_add(1, Ordering::Relaxed);
    }

    let folder = ".local/state/tidegate/logins";
    let files = std::fs::read_dir(ws.path("..").join(folder)).unwrap().map(Result::unwrap);
    let file = files.into_iter().find(|file| file.path().extension().unwrap() == "key").unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let read = format!("read_file('{folder}/{}')", file.file_name().display());
    assert_says(&ws.run_with(&read, &["--workspace", "..", "--allow", "fs.read"]).exits(3).stderr, "floor");

    valid.fetch_add(5, Ordering::Relaxed);
    assert_says(&ping().stderr, "tidegate login web");

    let stored = json!({"version": 1, "client_secret": null, "credentials": {"client_id": "c1", "issuer": site.origin,
        "token_response": {"access_token": "token-9", "token_type": "bearer"}}});
    std::fs::write(file.path(), stored.to_string()).unwrap();
    assert_eq!(ping().exits(0).stdout, "pong\n");
    ws.tidegate(&["login", "web", "--forget", "--mcp-config", CONFIG]).exits(0);
    assert!(!file.path().exists());
}
