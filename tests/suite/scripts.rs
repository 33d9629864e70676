//! Every `tests/scripts/AREA/NAME.py` must print `NAME.out`, which CPython produced.
//!
//! `NAME.tools.json` holds mock tools, and `NAME.files.json` the workspace. Each script runs on a small stack,
//! plainly, with a collection at every safe point that follows an allocation, and without the fast paths.
//! `TIDEGATE_SCRIPT` picks scripts by a part of their path.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tidegate::{Policy, Report, Runtime, Status};

use crate::support::repository;

const STACK_BYTES: usize = 512 << 10;

const POLICY: &str = r#"
version = 1

[[allow]]
capability = ["fs.read", "fs.write", "tool.invoke", "clock", "random"]

[guard]
escalation = "off"

[limits]
time = "10m"
"#;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    CollectingConstantly,
    WithoutFastPaths,
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn beside(script: &Path, extension: &str) -> Option<String> {
    fs::read_to_string(script.with_extension(extension)).ok()
}

fn run(script: &Path, mode: Mode) -> Report {
    let workspace = tempfile::tempdir().unwrap();
    let files: BTreeMap<String, String> =
        beside(script, "files.json").map(|json| serde_json::from_str(&json).unwrap()).unwrap_or_default();
    for (name, text) in files {
        let path = workspace.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let runtime = Runtime::builder()
        .policy(Policy::from_toml(POLICY).unwrap())
        .workspace(workspace.path())
        .mock_tools(&beside(script, "tools.json").unwrap_or("{}".into()))
        .unwrap()
        .stress_collector(mode == Mode::CollectingConstantly)
        .avoid_fast_paths(mode == Mode::WithoutFastPaths)
        .build()
        .unwrap();
    let source = beside(script, "py").unwrap();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || runtime.run(source.as_str())).unwrap().join().unwrap()
}

fn fault(script: &Path, mode: Mode) -> Option<String> {
    let (report, expected) = (run(script, mode), beside(script, "out").unwrap());
    if report.status() != Status::Completed {
        return Some(report.error().map_or_else(|| report.status().to_string(), ToString::to_string));
    }
    if mode == Mode::WithoutFastPaths {
        let usual = run(script, Mode::Plain);
        if usual.sources() != report.sources() {
            return Some(format!("sources {:?}\n usually {:?}", report.sources(), usual.sources()));
        }
    }
    let (mut printed, mut expected) = (report.output().split('\n'), expected.split('\n'));
    (1..)
        .map(|line| (line, printed.next(), expected.next()))
        .take_while(|(_, printed, expected)| printed.or(*expected).is_some())
        .find(|(_, printed, expected)| printed != expected)
        .map(|(line, printed, expected)| {
            format!("line {line}\n printed  {printed:?}\n expected {expected:?}")
        })
}

pub fn all() -> Vec<PathBuf> {
    let wanted = std::env::var("TIDEGATE_SCRIPT").unwrap_or_default();
    let scripts: Vec<_> = (entries(&repository().join("tests/scripts")).iter())
        .flat_map(|area| entries(area))
        .filter(|path| path.extension().is_some_and(|extension| extension == "py"))
        .filter(|path| path.to_string_lossy().contains(&wanted))
        .collect();
    assert!(!scripts.is_empty(), "no script's path holds {wanted:?}");
    scripts
}

fn all_match(mode: Mode) {
    let scripts = all();
    let faults: Vec<_> = (scripts.iter())
        .filter_map(|script| Some(format!("{}: {}", script.display(), fault(script, mode)?)))
        .collect();
    assert!(faults.is_empty(), "{} of {} differ:\n\n{}", faults.len(), scripts.len(), faults.join("\n\n"));
}

#[test]
fn print_what_cpython_prints() {
    all_match(Mode::Plain);
}

#[test]
fn print_the_same_with_a_collection_at_every_safe_point() {
    all_match(Mode::CollectingConstantly);
}

#[test]
fn print_the_same_without_the_fast_paths() {
    all_match(Mode::WithoutFastPaths);
}
