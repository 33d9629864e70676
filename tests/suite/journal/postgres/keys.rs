//! The journal key, and changing it.

use tidegate::{Answer, Error, RunOptions, Status};

use super::{Site, suspending};
use crate::embedding::{assert_says, ended, printed};
use crate::support::{JOURNAL_KEY, Postgres, Workspace};

const NEW_KEY: &str = "the key that takes the first one's place";

#[test]
fn a_missing_short_or_different_key_is_refused() {
    let Some(server) = Postgres::start() else { return };
    let with_key =
        |key: &str| Workspace::new().database(&server.url()).env("TIDEGATE_JOURNAL_KEY", key).run("1");
    assert_says(with_key("").exits(2), "TIDEGATE_JOURNAL_KEY is not set");
    assert_says(with_key("secret").exits(2), "shorter than 32 bytes");
    with_key(JOURNAL_KEY).exits(0);
    with_key(&format!("{JOURNAL_KEY}\r\n")).exits(0);
    assert_says(with_key(NEW_KEY).exits(2), "not the one that this database is signed with");
}

#[test]
fn after_a_rotation_all_goes_on_under_the_new_key_and_the_old_one_is_worthless() {
    let Some(server) = Postgres::start() else { return };
    let site = Site::new();
    let on = || site.on(&server.url(), "[fs]\nwrites = 'reviewed'").environment([("TOKEN", "t0ps3cret")]);
    let old = on().tenant("acme").build().unwrap();
    let mut session = old.open_session("chat").unwrap();
    let script = "n = 41\nwrite_file('draft', 'x')\nsend(to='ada')";
    let _ = ended(session.run_with(script, suspending()), Status::Suspended);
    printed(session.resume(Answer::ApproveAndRemember, RunOptions::new()).unwrap());
    let twice =
        ended(old.run_with("env_get('TOKEN')\nsend(to='b')\nsend(to='c')", suspending()), Status::Suspended);

    let both = on().tenant("acme").journal_key(NEW_KEY).old_journal_key(JOURNAL_KEY).build().unwrap();
    let _ = ended(both.resume(twice.run_id(), Answer::Approve, suspending()).unwrap(), Status::Suspended);
    // This one stays in memory while its journal, which is under both keys, is signed again.
    let mut held = old.open_session("held").unwrap();
    let _ = ended(held.run_with("send(to='d')\nsend(to='e')", suspending()), Status::Suspended);
    let mut held = both.open_session("held").unwrap();
    let in_memory = ended(held.resume(Answer::Approve, suspending()).unwrap(), Status::Suspended);

    let ws = Workspace::new().database(&server.url()).env("TIDEGATE_JOURNAL_KEY", NEW_KEY);
    let ws = ws.env("TIDEGATE_OLD_JOURNAL_KEYS", &format!("another, {JOURNAL_KEY}"));
    let driven = both.store().claim("acme", twice.run_id()).unwrap();
    assert_says(ws.tidegate(&["state", "rekey"]).exits(1), &format!("run {} is in use", twice.run_id()));
    drop(driven);
    assert_eq!(ws.tidegate(&["state", "rekey"]).exits(0).stdout, "signed 1 run and 0 other records\n");
    printed(held.resume(Answer::Approve, RunOptions::new()).unwrap());

    let new = on().tenant("acme").journal_key(NEW_KEY).build().unwrap();
    let mut session = new.open_session("chat").unwrap();
    assert_eq!(printed(session.run("send(to='ada')\nprint(n, read_file('draft'))")), "41 x\n");
    printed(new.resume(twice.run_id(), Answer::Approve, RunOptions::new()).unwrap());
    assert_eq!(new.replay(in_memory.run_id()).unwrap().status(), Status::Completed);
    assert_eq!(site.log.entries(), ["send ada", "send b", "send d", "send e", "send ada", "send c"]);

    assert_says(on().build().unwrap_err(), "not the one that this database is signed with");
    let forged = old.run("1");
    assert!(matches!(new.journal(forged.run_id()), Err(Error::Tampered { .. })));
}

#[test]
fn a_rotation_does_not_sign_an_edited_journal() {
    let Some(server) = Postgres::start() else { return };
    let ws = Workspace::new().database(&server.url());
    let id = ws.report("print('honest')")["run_id"].as_str().unwrap().to_owned();
    server.sql("UPDATE tidegate.records SET record = replace(record, 'honest', 'edited')");
    let ws = ws.env("TIDEGATE_JOURNAL_KEY", NEW_KEY).env("TIDEGATE_OLD_JOURNAL_KEYS", JOURNAL_KEY);
    assert_says(ws.tidegate(&["state", "rekey"]).exits(1), "has been edited");
    assert_says(ws.tidegate(&["show", &id]).exits(2), "has been edited");
}
