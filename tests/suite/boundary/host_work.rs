//! The limits bind what the host does for a script: journalling, staging and renaming.

use super::{FILES, Outcomes, assert_says};
use crate::support::Workspace;

const SMALL: &str = "[[allow]]\ncapability = 'memory.write'\n[limits]\nmemory = '8MiB'\n";

#[track_caller]
fn limit_of(ws: &Workspace, script: &str) -> String {
    let report = ws.report(script);
    report["error"]["limit"].as_str().unwrap_or("none").to_owned()
}

#[test]
fn what_would_swell_in_the_store_counts_at_its_stored_size() {
    let ws = Workspace::new().policy(&format!("{FILES}{SMALL}")).state();
    let ws = ws.file("zeros", vec![0; 1_000_000]).file("letters", vec![b'a'; 1_000_000]);
    for script in ["len(read_file('@'))", "'#' * 1_000_000", "memory_put('k', '#' * 1_000_000)"] {
        assert_eq!(limit_of(&ws, &script.replace('@', "zeros").replace('#', "\\0")), "memory", "{script}");
        assert_eq!(limit_of(&ws, &script.replace('@', "letters")), "none", "{script}");
    }
}

#[test]
fn staged_writes_count_against_memory() {
    let ws = Workspace::new().policy(&format!("{FILES}{SMALL}[fs]\nwrites = 'staged'"));
    assert_eq!(limit_of(&ws, "for n in range(5): write_file(str(n), 'x' * 1_000_000)"), "memory");
    assert_eq!(limit_of(&ws, "for n in range(5): write_file('same', 'x' * 1_000_000)"), "none");
    let ws = ws.file("large", vec![b'a'; 5_000_000]);
    assert_eq!(limit_of(&ws, "append_file('large', 'x')"), "memory");
}

#[test]
fn staging_gives_up_hashing_at_the_deadline() {
    let ws = Workspace::new().policy(&format!("{FILES}[fs]\nwrites = 'staged'\n[limits]\ntime = '300ms'"));
    std::fs::File::create(ws.path("sparse")).unwrap().set_len(1 << 40).unwrap();
    assert_eq!(limit_of(&ws, "remove_file('sparse')"), "time");
}

#[test]
fn renaming_a_folder_is_one_call() {
    let ws = Workspace::new().policy(&format!("{FILES}[limits]\ncalls = 1")).state();
    (0..300).for_each(|n| ws.write(&format!("many/{n}"), ""));
    let report = ws.report("rename_file('many', 'moved')");
    assert_eq!((report["status"].as_str(), ws.path("moved/299").exists()), (Some("completed"), true));
    ws.tidegate(&["replay", report["run_id"].as_str().unwrap()]).exits(0);
    let ws = ws.policy(&format!("{FILES}[[deny]]\ncapability = 'fs.read'\ntarget = 'moved/77'"));
    assert_says(&ws.denial("rename_file('moved', 'again')"), "moved/77");
}
