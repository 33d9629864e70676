//! The approvers' page in Chromium. With `TIDEGATE_SCREENSHOTS=FOLDER`, each page is saved there as a picture.

use std::fs::File;
use std::process::{Child, Command};

use base64::Engine;
use serde_json::{Value, json};

use super::http::Message;
use super::process::Process;
use super::{assert_says, principal, token_of, until};
use crate::support::{Workspace, can_run};

const POLICY: &str = r#"
[fs]
writes = "staged"

[[allow]]
capability = "tool.invoke"
target = "read_inbox"
read_only = true

[[allow]]
capability = "fs.write"
target = "replies/**"
accepts_untrusted = ["content"]

[[allow]]
capability = "tool.invoke"
target = "send_email"
args.to = "*@acme.example"
accepts_untrusted = ["subject", "body"]

[[ask]]
capability = "tool.invoke"
target = "send_email"
otherwise = true
"#;

const SCRIPT: &str = r#"mail = read_inbox()[0]
reply = f"Thank you for writing. You said:\n{mail['text']}"  # </div><i id="planted">
write_file("replies/latest.txt", reply + "\n")
send_email(to=mail["reply_to"], subject="Your refund", body=reply)
print("sent")
"#;

struct Browser {
    driver: Child,
    port: u16,
    session: String,
}

impl Browser {
    fn start(ws: &Workspace) -> Self {
        let mut command = Command::new("chromedriver");
        command
            .arg("--port=0")
            .env("HOME", ws.path(".."))
            .stdout(File::create(ws.path("../driver.log")).unwrap());
        let mut browser = Self { driver: command.spawn().unwrap(), port: 0, session: String::new() };
        browser.port = until("ChromeDriver", || {
            ws.read("../driver.log")?.split_once("successfully on port ")?.1.split_once('.')?.0.parse().ok()
        });
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
        ];
        flags.extend(["--disable-background-networking", "--disable-component-update", "--disable-sync"]);
        flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        // Chromium doesn't start as root without it.
        flags.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let wanted = json!({"timeouts": {"implicit": 60_000}, "goog:chromeOptions": {"args": flags}});
        let session = browser.send("", &json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session = format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn send(&self, path: &str, body: &Value) -> Value {
        let request = Message::request("POST", &format!("/session{}{path}", self.session));
        request.with_json(body).send(self.port).is(200).json()["value"].take()
    }

    fn devtools(&self, command: &str, params: &Value) -> Value {
        self.send("/goog/cdp/execute", &json!({"cmd": command, "params": params}))
    }

    /// It waits for the element to be there.
    fn find(&self, selector: &str) -> String {
        let found = self.send("/element", &json!({"using": "css selector", "value": selector}));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    fn click(&self, selector: &str) {
        self.send(&format!("{}/click", self.find(selector)), &json!({}));
    }

    fn evaluate(&self, expression: &str) -> Value {
        self.send("/execute/sync", &json!({"script": format!("return {expression}"), "args": []}))
    }

    fn text(&self, selector: &str) -> String {
        self.find(selector);
        self.evaluate(&format!("document.querySelector({selector:?}).innerText")).as_str().unwrap().to_owned()
    }

    /// Checks that the page has no markup of a script's or a tool's, and fits a desk and a phone.
    fn look(&self, name: &str) {
        assert_eq!(
            self.evaluate("document.querySelectorAll('#planted, script, main img').length"),
            0,
            "{name}"
        );
        for (width, height, scheme) in [(1280, 800, "light"), (375, 700, "dark")] {
            let screen = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
            self.devtools("Emulation.setDeviceMetricsOverride", &screen);
            assert!(
                self.evaluate("document.documentElement.scrollWidth").as_u64().unwrap() <= width,
                "{name} at {width}"
            );
            let Some(folder) = std::env::var_os("TIDEGATE_SCREENSHOTS") else { continue };
            self.devtools(
                "Emulation.setEmulatedMedia",
                &json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
            );
            let whole = json!({"x": 0, "y": 0, "width": width, "height": self.evaluate("document.documentElement.scrollHeight"), "scale": 1});
            let shot = self
                .devtools("Page.captureScreenshot", &json!({"captureBeyondViewport": true, "clip": whole}));
            let picture =
                base64::engine::general_purpose::STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
            std::fs::write(std::path::Path::new(&folder).join(format!("{name}-{width}.png")), picture)
                .unwrap();
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = Message::request("DELETE", &format!("/session{}", self.session)).try_send(self.port);
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

#[test]
fn an_approver_signs_in_reads_a_question_and_approves_it() {
    if !can_run(&["chromedriver", "--version"]) {
        return;
    }
    let text = format!(
        "Where is my refund?\n<img src=x><script>document.title = 1</script>\u{1b}[2J\n{}",
        "W".repeat(120)
    );
    let inbox = json!([{"text": text, "reply_to": "ada@acme.example\u{200b}\u{202e}.other.example"}]);
    let tools = json!({"read_inbox": [{"result": inbox}], "send_email": [{"result": "sent"}]});
    let people = principal("support-bot", "support", &["agent"])
        + &principal("ada", "support", &["approver", "auditor"]);
    let ws = Workspace::new().state().policy(POLICY).tools(&tools.to_string()).option("--workspace=.");
    let ws = ws
        .file("replies/latest.txt", "Thank you for writing. You said:\nHello\n")
        .file("../service.toml", format!("version = 1\n{people}"));
    let service = Process::start(&ws);
    let other = super::process::script(
        "support-bot",
        "send_email(to='pat@partner.example', subject='Minutes', body='Attached.')",
    );
    service.call(other.with("tidegate-session", "<i id=planted>"));
    let run = service.ask("support-bot", SCRIPT);

    let browser = Browser::start(&ws);
    browser.send("/url", &json!({"url": format!("{}/runs/{run}", service.origin())}));
    browser.look("sign-in");
    browser.send(
        &format!("{}/value", browser.find("[name=token]")),
        &json!({"text": token_of("ada") + "\u{e007}"}),
    );
    assert_says(&browser.text("#script .marked"), "send_email(to=");
    assert_eq!(browser.evaluate("document.cookie"), "");
    browser.click("nav a[href='/']");
    assert_eq!(browser.text(".entry h2"), "support-bot wants to call send_email");
    browser.look("waiting");

    browser.click(&format!(".entry[href$='{run}']"));
    assert_eq!(browser.text(".flagged h3 code"), "to");
    assert_says(&browser.text(".flagged .sources"), "untrusted from tool read_inbox (line 1)");
    assert_eq!(browser.text(".flagged .value"), "ada@acme.exampleU+200B U+202E.other.example");
    assert_says(&browser.text("#arguments"), "<img src=x><script>document.title = 1</script>U+001B[2J");
    assert_eq!(browser.text("#staged .removed"), "-Hello");
    browser.click("#policy summary");
    assert_says(&browser.text("#policy"), "args.to = \"*@acme.example\"");
    browser.look("question");
    browser.click("button[value=approve]");
    assert_eq!(service.result("support-bot", &run), "sent\n");
    assert_says(&ws.read("replies/latest.txt").unwrap(), "Where is my refund?");
    assert_eq!(browser.text("h1 .tag.good"), "completed");
    assert_says(&browser.text("#timeline"), "Approved by ada");
    browser.look("run");

    browser.click("nav a[href='/runs']");
    assert_says(&browser.text(".rows"), "support-bot/<i id=planted>");
    browser.look("runs");
    browser.click(".who button");
    browser.find("[name=token]");
}
