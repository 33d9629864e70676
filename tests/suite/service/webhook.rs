//! The webhook, with a receiver of the test's own.

use std::sync::mpsc;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};

use super::process::Process;
use super::{assert_says, hex, http, team};

#[test]
fn a_question_is_announced_until_the_receiver_takes_it_even_if_its_process_has_died() {
    let (sender, received) = mpsc::channel();
    let mut statuses = [500].into_iter();
    let port = http::listen(move |request| {
        let _ = sender.send(request);
        (statuses.next().unwrap_or(200), String::new())
    });
    let next = || received.recv_timeout(Duration::from_secs(120)).unwrap();
    let ws = team("").state().file("../secret", "hush\n");
    let run = Process::start(&ws).ask("bot", "tools.desk.ship(id='from the script')");
    let hook = format!(
        "[tenant.north.webhook]\nurl = 'http://127.0.0.1:{port}/private-path'\nsecret_file = 'secret'\n"
    );
    ws.write("../service.toml", ws.read("../service.toml").unwrap() + &hook);
    let (one, other) = (Process::start(&ws), Process::start(&ws));
    let (refused, taken) = (next(), next());
    assert_eq!([&refused, &taken].map(|request| request.json()["run_id"].take()), [run.as_str(); 2]);
    let message = taken.json();
    assert_eq!(
        [&message["principal"], &message["tenant"], &message["question"]],
        ["bot", "north", &one.question(&run)]
    );
    assert_says(message["text"].as_str().unwrap(), &format!("/runs/{run}"));
    assert!(!taken.body.contains("from the script"));
    let signature =
        Hmac::<sha2::Sha256>::new_from_slice(b"hush").unwrap().chain_update(&taken.body).finalize();
    assert_eq!(
        taken.header("tidegate-signature").unwrap(),
        format!("sha256={}", hex(&signature.into_bytes()))
    );
    let logs = one.log() + &other.log();
    assert!(logs.contains("it answered 500") && !logs.contains("private-path"), "{logs}");

    // Neither the first question again, nor the other tenant's, comes before these.
    one.ask("far-bot", "tools.desk.ship(id='b')");
    for service in [&one, &other] {
        let later = service.ask("ben", "tools.desk.ship(id='c')");
        assert_eq!(next().json()["run_id"], later);
    }
}
