//! The runbook's remedies: pruning a full disk, reading a read-only copy, and taking a backup.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use tidegate::{InMemoryStore, Runtime};

use super::Site;
use crate::embedding::{assert_says, printed};
use crate::support::{binary, can_run, repository};

/// Runs shell commands where `disk` is a file system of 2 MiB, and gives what they print.
fn on_a_small_disk(commands: &str) -> Option<String> {
    can_run(&["unshare", "-Urm", "true"]).then(|| {
        let (site, script) = (Site::new(), format!("mount -t tmpfs -o size=2m tmpfs ../disk\n{commands}"));
        std::fs::create_dir(site.path("disk")).unwrap();
        let mut shell = Command::new("unshare");
        shell.args(["-Urm", "sh", "-ec", &script]).current_dir(site.path("ws")).env("TIDEGATE", binary());
        let done = shell.output().unwrap();
        assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8(done.stdout).unwrap()
    })
}

#[test]
fn pruning_works_on_a_full_disk_and_gives_space_back() {
    let commands = r#"
        t() { "$TIDEGATE" "$@" --state ../disk/state; }
        for n in 1 2 3; do t run -c '"b" * 200000'; done
        cat /dev/zero > ../disk/other || true
        t run -c 'print("ran")' 2>&1 | grep -o 'disk is full'
        t runs --jsonl | wc -l
        sleep 0.01
        t prune --older-than 1ms
        t run -c 'print("ran"); "b" * 200000'
    "#;
    let Some(output) = on_a_small_disk(commands) else { return };
    assert_eq!(output, "disk is full\n3\ndeleted 3 runs\nran\n");
}

#[test]
fn a_read_only_copy_can_be_read_with_or_without_its_log() {
    let commands = r#"
        "$TIDEGATE" run -c 'print("first")' --state ../state
        rm ../state/reserve
        cp -r ../state ../disk/closed
        "$TIDEGATE" run -c 'import time; time.sleep(60)' --state ../state &
        until [ "$("$TIDEGATE" runs --jsonl --state ../state | wc -l)" = 2 ]; do sleep 0.05; done
        kill -KILL $!; wait
        for copy in logged unindexed; do mkdir ../disk/$copy; cp ../state/key ../state/state.db* ../disk/$copy; done
        rm ../disk/unindexed/state.db-shm
        mount -o remount,ro ../disk
        for copy in closed logged unindexed; do
            "$TIDEGATE" runs --state ../disk/$copy > list
            for command in show diff; do
                "$TIDEGATE" $command $(tail -1 list | cut -d' ' -f1) --state ../disk/$copy > /dev/null 2>&1 || echo $command fails
            done
            echo $(($(wc -l < list) - 1)) $("$TIDEGATE" replay $(tail -1 list | cut -d' ' -f1) --state ../disk/$copy)
        done
        "$TIDEGATE" run -c 'print("ran")' --state ../disk/closed 2>&1 | grep -o 'is read-only'
    "#;
    let Some(output) = on_a_small_disk(commands) else { return };
    assert_eq!(output, "first\n1 first\n2 first\n2 first\nis read-only\n");
}

#[test]
fn the_runbooks_backup_works_under_load_and_is_private() {
    if !can_run(&["sqlite3", "-version"]) {
        return;
    }
    let runbook = std::fs::read_to_string(repository().join("RUNBOOK.md")).unwrap();
    let line = runbook.lines().find(|line| line.contains("sqlite3 ")).unwrap();
    let (site, done) = (Site::new(), AtomicBool::new(false));
    let runtime = site.runtime();
    let run = runtime.run("print('kept')\n'x' * 2_000_000").run_id().to_owned();
    let status = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(SeqCst) {
                printed(runtime.run("1"));
            }
        });
        let command = line.replace("STATE", "state").replace("BACKUP", "backup");
        let status = Command::new("sh").args(["-c", &command]).current_dir(site.path("")).status();
        done.store(true, SeqCst);
        status.unwrap()
    });
    assert!(status.success());
    for name in ["backup", "backup/state.db", "backup/key"] {
        assert_eq!(site.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
    let restored = site.stateless("").state(site.path("backup")).build().unwrap();
    assert_eq!(printed(restored.replay(&run).unwrap()), "kept\n");
}

#[test]
fn a_hosts_store_with_no_key_works_and_is_stamped() {
    let builder = Runtime::builder().store(InMemoryStore::new());
    let unkeyed = builder.clone().build().unwrap().with_policy(Default::default()).unwrap();
    assert_says(unkeyed.warnings().concat(), "journal_key");
    assert_says(unkeyed.run("1").unprotected().concat(), "signed with no key");
    assert!(builder.journal_key("key").build().unwrap().run("1").unprotected().is_empty());
}
