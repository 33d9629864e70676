//! A key makes a run happen once.

use std::process::Stdio;
use std::time::Duration;

use tidegate::{Report, RunOptions, Status};

use super::{Site, suspending};
use crate::embedding::{assert_says, ended, printed};
use crate::support::Workspace;

fn keyed(key: &str) -> RunOptions {
    RunOptions::new().key(key)
}

fn json(report: &Report) -> serde_json::Value {
    serde_json::to_value(report).unwrap()
}

#[test]
fn a_retry_gets_the_same_report_and_repeats_nothing() {
    for script in ["print(note(to='a'))\n7", "note(to='a')\n1 / 0", "note(to='a')\nnote(to=fetch())"] {
        let site = Site::new();
        let [first, second] = [(); 2].map(|()| site.runtime().run_with(script, keyed("k")));
        assert_eq!(json(&first), json(&second));
        assert_eq!(site.log.entries().iter().filter(|entry| *entry == "note a").count(), 1);
        assert_ne!(site.runtime().for_tenant("t").run_with(script, keyed("k")).run_id(), first.run_id());
    }
}

#[test]
fn a_report_is_given_as_it_now_stands() {
    let site = Site::new();
    let again = || site.chat().run_with("n = 1\nprint(send(to='ada'))", suspending().key("k"));
    let waiting = ended(again(), Status::Suspended);
    assert_eq!(json(&again()), json(&waiting));
    let finished = site.approve(waiting.run_id());
    assert_eq!(json(&again()), json(&finished));
    assert_eq!((site.log.entries().len(), site.runtime().sessions().unwrap()[0].entries()), (1, 1));
}

#[test]
fn a_key_is_for_one_script_with_its_inputs_in_one_session() {
    let site = Site::new();
    let given = |n: f64| keyed("k").input("n", n);
    printed(site.chat().run_with("note()", given(1.0)));
    for (report, what) in [
        (site.chat().run_with("note() ", given(1.0)), "another script"),
        (site.chat().run_with("note()", given(2.0)), "other inputs"),
        (site.runtime().run_with("note()", given(1.0)), "another session"),
        (site.runtime().open_session("other").unwrap().run_with("note()", given(1.0)), "another session"),
        (site.runtime().session().run_with("note()", keyed("new")), "a session that has a name"),
        (site.stateless("").build().unwrap().run_with("note()", keyed("new")), "needs a state folder"),
        (site.runtime().run_with("note()", keyed("")), "from 1 to 1024 bytes"),
    ] {
        assert_says(report.error().unwrap(), what);
    }
    assert_eq!(site.log.entries().len(), 1);
}

#[test]
fn a_pruned_key_that_is_used_again_brings_no_variables_into_its_old_session() {
    let site = Site::new();
    printed(site.chat().run_with("n = 1", keyed("k")));
    site.runtime().prune(Duration::ZERO).unwrap();
    printed(site.runtime().open_session("other").unwrap().run_with("n = fetch()", keyed("k")));
    assert_says(site.chat().run("n").shown(), "NameError");
}

#[test]
fn processes_that_race_with_a_key_all_get_the_one_result() {
    for session in [&[][..], &["--session=chat"]] {
        let workspace = Workspace::new().policy("[[allow]]\ncapability = 'fs.write'").state();
        let script = "import random\nappend_file('log', 'x')\nprint(random.random())";
        let arguments = [&["run", "-c", script, "--key=k"], session].concat();
        let racers = [(); 6].map(|()| workspace.command(&arguments).stdout(Stdio::piped()).spawn().unwrap());
        let outputs = racers.map(|racer| racer.wait_with_output().unwrap());
        assert!(outputs[0].status.success() && outputs[0].stdout.starts_with(b"0."));
        assert!(outputs.iter().all(|output| *output == outputs[0]));
        assert_eq!(workspace.read("log").unwrap(), "x");
        assert_says(workspace.run_with("1", &["--key=k"]).exits(2).stderr, "was used for another script");
    }
}
