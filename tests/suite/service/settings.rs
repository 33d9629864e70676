//! The settings file, and what the manual says of it.

use sha2::{Digest, Sha256};

use super::process::Process;
use super::{assert_says, hex, principal};
use crate::support::{Workspace, repository};

const MANUAL: &str = include_str!("../../../docs/service.md");

#[test]
fn settings_that_would_not_do_what_they_say_are_refused() {
    let bot = principal("bot", "a", &["agent"]);
    let jwt = |keys: &str| format!("[jwt]\nissuer = 'i'\naudience = 'a'\n{keys}\n");
    let group = "[[group]]\nname = 'g'\nroles = ['agent']\n";
    let cases = [
        (String::new(), "nobody could use the service"),
        (format!("{bot}role = 'x'"), "line 7: unknown field `role`"),
        (bot.replace("agent", "admin"), "unknown variant `admin`"),
        (principal("bot", "a", &[]), "at least one of the roles"),
        (
            "[[principal]]\nname = 'bot'\nroles = ['agent']\ntoken_sha256 = 'tg_1'".into(),
            "must be a token's hash",
        ),
        (bot.clone() + &bot.replace("'bot'", "'BOT'"), "it is listed twice"),
        (bot.clone() + &bot.replace("'bot'", "'twin'"), "its token is listed twice"),
        (format!("{bot}owner = 'adda'"), "its owner \"adda\" is not a principal"),
        (principal("ada", "a", &["approver"]) + "policy = 'p.toml'", "apply only with the role agent"),
        (format!("{bot}policy = 'absent.toml'"), "absent.toml"),
        (format!("{bot}author = ['untrustd']"), "bot: author: "),
        (format!("{bot}[tenant.b]"), "no principal or group has the tenant \"b\""),
        (
            format!(
                "{bot}{}[tenant.a]\nworkspace = '.'\n[tenant.b]\nworkspace = 'ws'",
                principal("b", "b", &["agent"])
            ),
            "each other's files",
        ),
        (format!("{bot}{}[tenant.a]", principal("b", "aa", &["agent"])), "which is not among those listed"),
        (format!("{bot}[limits]\nruns = 0"), "nonzero"),
        (format!("{bot}[limits]\nwait = 'soon'"), "not a duration"),
        (format!("url = 'https://acme.example/gate'\n{bot}"), "with nothing after"),
        (format!("{bot}[webhook]\nurl = 'mailto:private'"), "must be an address"),
        (group.into(), "needs [jwt]"),
        (jwt("keys_file = 'k'"), "needs a [[group]]"),
        (jwt("") + group, "either `keys_url` or `keys_file`"),
        (jwt("keys_file = 'absent.json'") + group, "can't read"),
    ];
    for (settings, why) in cases {
        let ws = Workspace::new().state().file("../service.toml", format!("version = 1\n{settings}"));
        let said =
            ws.tidegate(&["serve", "--config=../service.toml", "--listen=127.0.0.1:0"]).exits(2).stderr;
        assert_says(&said, why);
        assert!(!said.contains("private"), "{said}");
    }
    assert_says(&Workspace::new().tidegate(&["serve", "--config=x"]).exits(2).stderr, "needs --state");
}

#[test]
fn the_manuals_first_settings_work_with_new_tokens_and_any_line_ending() {
    let mut settings = MANUAL.split("```toml\n").nth(1).unwrap().split_once("```").unwrap().0.to_owned();
    let ws = Workspace::new().state();
    let [bot, ada] = ["FIRST HASH", "SECOND HASH"].map(|place| {
        let made = Workspace::new().tidegate(&["serve", "token", "--json"]).exits(0).json();
        let token = made["token"].as_str().unwrap();
        assert_eq!(made["token_sha256"], hex(&Sha256::digest(token)));
        settings = settings.replace(place, made["token_sha256"].as_str().unwrap());
        format!("Bearer {token}")
    });
    assert_ne!(bot, ada);
    ws.write("../service.toml", format!("\u{feff}{}", settings.replace('\n', "\r\n")));
    ws.write("../policy.toml", std::fs::read(repository().join("examples/triage/policy.toml")).unwrap());
    let service = Process::start(&ws);
    let roles = [bot, ada].map(|token| {
        super::http::Message::request("GET", "/api/me")
            .with("authorization", &token)
            .send(service.port)
            .json()["roles"][0]
            .take()
    });
    assert_eq!(roles, ["agent", "approver"]);
}
