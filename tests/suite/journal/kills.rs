//! Processes that are killed, and processes that race, through the real binary.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::Workspace;

const POLICY: &str = "
[[allow]]
capability = 'fs.write'
[[ask]]
capability = 'fs.write'
target = 'asked.txt'";

const STEPS: usize = 6;
const SCRIPT: &str = "
for step in range(6):
    print(step, flush=True)
    append_file('asked.txt' if step == 3 else 'free.txt', f'{step} ')
";

fn spawn(workspace: &Workspace, arguments: &[&str]) -> Child {
    workspace
        .command(arguments)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

/// Lets the process print `lines` lines, or end, and kills it `delay` later.
fn kill_after(mut child: Child, lines: usize, delay: Duration) {
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    output.by_ref().take(lines).for_each(drop);
    std::thread::sleep(delay);
    child.kill().unwrap();
    child.wait().unwrap();
}

fn steps_done(workspace: &Workspace) -> Vec<usize> {
    let text = ["free.txt", "asked.txt"].map(|name| workspace.read(name).unwrap_or_default()).concat();
    let mut steps: Vec<_> = text.split_whitespace().map(|step| step.parse().unwrap()).collect();
    steps.sort();
    steps
}

/// One kill, at a point chosen by `seed`. Gives what the run came to.
fn kill_once(seed: u64) -> &'static str {
    let workspace = Workspace::new().policy(POLICY).state().file("../script.py", SCRIPT);
    let runtime =
        || tidegate::Runtime::builder().state(workspace.path("../state")).build().expect("the store opens");
    let random = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24;
    // Anchored to the script's progress, the kills spread over the run on a machine of any speed.
    let (point, delay) = (seed as usize % 8, Duration::from_micros(random % (500 << (seed / 8 % 5))));
    if point <= 4 {
        kill_after(spawn(&workspace, &["run", "../script.py"]), point, delay);
    } else {
        let run = workspace.report(SCRIPT)["run_id"].as_str().unwrap().to_owned();
        kill_after(
            spawn(&workspace, &["resume", &run, "--approve"]),
            point - 5,
            delay * if point == 5 { 4 } else { 1 },
        );
    }

    let Some(run) = runtime().runs().unwrap().pop() else {
        assert_eq!(steps_done(&workspace), [0; 0]);
        return "never began";
    };
    let mut report = serde_json::json!({"status": run.status()});
    while report["status"].is_null() || report["status"] == "suspended" {
        report = workspace.tidegate(&["resume", run.run_id(), "--approve", "--json"]).json();
    }
    let done = steps_done(&workspace);
    assert_eq!(done, (0..done.len()).collect::<Vec<_>>(), "each step at most once, and in order");
    if report["status"] == "completed" {
        assert_eq!(done.len(), STEPS);
        return "completed";
    }
    assert_eq!(report["error"]["type"], "OutcomeUnknown", "{report}");
    let begun = report["output"].as_str().unwrap().lines().count();
    assert!(done.len() == begun || done.len() + 1 == begun, "only the last step is in doubt: {report}");
    assert!(report["error"]["message"].as_str().unwrap().contains(if begun == 4 {
        "asked.txt"
    } else {
        "free.txt"
    }));
    "unknown"
}

#[test]
fn killed_at_200_points_no_effect_happens_twice() {
    let endings: Vec<_> = std::thread::scope(|scope| {
        let workers = [0, 1, 2, 3].map(|worker| {
            scope.spawn(move || (worker * 50..worker * 50 + 50).map(kill_once).collect::<Vec<_>>())
        });
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let count = |ending| endings.iter().filter(|own| **own == ending).count();
    println!(
        "completed {}, outcome unknown {}, never began {}",
        count("completed"),
        count("unknown"),
        count("never began")
    );
    assert!(count("completed") > 0);
}

#[test]
fn of_processes_that_resume_at_once_exactly_one_does() {
    for _ in 0..5 {
        let workspace = Workspace::new().policy(POLICY).state();
        let run = workspace.report(SCRIPT)["run_id"].as_str().unwrap().to_owned();
        let racers = [(); 3].map(|()| spawn(&workspace, &["resume", &run, "--approve"]));
        let mut codes = racers.map(|racer| racer.wait_with_output().unwrap().status.code().unwrap());
        codes.sort();
        assert_eq!((codes, steps_done(&workspace)), ([0, 2, 2], (0..STEPS).collect()));
    }
}

#[test]
fn processes_that_start_at_once_share_a_new_store() {
    let workspace =
        Workspace::new().policy("[[allow]]\ncapability = ['memory.read', 'memory.write']").state();
    let writers =
        ["a", "b", "c", "d"].map(|key| spawn(&workspace, &["run", "-c", &format!("memory_put('{key}', 1)")]));
    assert_eq!(writers.map(|writer| writer.wait_with_output().unwrap().status.code()), [Some(0); 4]);
    assert_eq!(workspace.run("print(memory_keys())").stdout, "['a', 'b', 'c', 'd']\n");
}
