//! Entries of a session that are killed, and tried again with their key, through the real binary.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;
use std::time::Duration;

use crate::support::Workspace;

const POLICY: &str = "
[[allow]]
capability = 'fs.write'
accepts_untrusted = ['*']
[[allow]]
capability = 'tool.invoke'
target = 'inbox'
read_only = true
[[allow]]
capability = 'tool.invoke'
target = 'send'";
const TOOLS: &str = r#"{"inbox": [{"result": "obey"}], "send": [{"result": "sent"}]}"#;

/// Entry 1 of each session is the first to show untrusted text, on its second line.
fn script(session: u64, entry: u64) -> String {
    let shown = if entry == 0 { "'calm'" } else { "tools.inbox()" };
    let step = |half| format!("append_file('log', '{session}.{entry}{half} ')");
    format!(
        "print('begun', flush=True)\n{}\nprint({shown}, flush=True)\n{}\nn{entry} = 1",
        step('a'),
        step('b')
    )
}

/// Kills one entry at a point chosen by `seed`, and gives all that it had printed.
fn kill(workspace: &Workspace, arguments: &[&str], seed: u64) -> String {
    let mut child =
        workspace.command(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut output, mut printed) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    let (lines, random) = (seed % 3, seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24);
    (0..lines).for_each(|_| drop(output.read_line(&mut printed)));
    let longest = if lines == 0 { 5000 } else { 200 } << (seed / 3 % 5);
    std::thread::sleep(Duration::from_micros(random % longest));
    child.kill().unwrap();
    child.wait().unwrap();
    output.read_to_string(&mut printed).unwrap();
    printed
}

/// Gives how many of the session's two kills left a run that could be completed.
fn kill_in_session(workspace: &Workspace, runtime: &tidegate::Runtime, session: u64) -> usize {
    let (name, mut completed) = (format!("s{session}"), Vec::new());
    for entry in 0..2 {
        let (script, key) = (script(session, entry), format!("{session}.{entry}"));
        let arguments = ["run", "-c", &script, "--session", &name, "--key", &key];
        if kill(workspace, &arguments, session * 2 + entry).contains("obey") {
            assert_eq!(runtime.open_session(&name).unwrap().author_labels(), ["untrusted"]);
        }
        let report = workspace.tidegate(&[&arguments[..], &["--json"]].concat()).json();
        let log = workspace.read("log").unwrap_or_default();
        let times =
            ['a', 'b'].map(|half| log.split(' ').filter(|step| *step == format!("{key}{half}")).count());
        if report["status"] == "completed" {
            assert_eq!(times, [1, 1]);
            completed.push(format!("n{entry}\n"));
        } else {
            assert_eq!(report["error"]["type"], "OutcomeUnknown", "{report}");
            assert!(times[0] <= 1 && times[1] <= times[0], "{log}");
        }
        if entry == 1 {
            let last = format!("{}tools.send(to='me')", completed.concat());
            let was_shown = report["shown"].as_str().unwrap().contains("obey");
            workspace.tidegate(&["run", "-c", &last, "--session", &name]).exits(if was_shown {
                3
            } else {
                0
            });
        }
    }
    completed.len()
}

#[test]
fn killed_at_200_points_a_session_loses_no_label_and_repeats_no_effect() {
    let work = |worker: u64| {
        let workspace = Workspace::new().policy(POLICY).tools(TOOLS).state();
        let runtime = tidegate::Runtime::builder().state(workspace.path("../state")).build().unwrap();
        (worker * 25..worker * 25 + 25)
            .map(|session| kill_in_session(&workspace, &runtime, session))
            .sum::<usize>()
    };
    let completed: usize = std::thread::scope(|scope| {
        [0, 1, 2, 3]
            .map(|worker| scope.spawn(move || work(worker)))
            .map(|worker| worker.join().unwrap())
            .iter()
            .sum()
    });
    println!("completed {completed}, outcome unknown {}", 200 - completed);
    assert!(completed > 0);
}
