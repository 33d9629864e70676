//! Drivers that are paused past their leases, or killed.

use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tidegate::internal::open_database;
use tidegate::{Answer, Status, Store, Tool};

use super::Site;
use crate::embedding::assert_says;
use crate::support::{Postgres, Workspace};

const SCRIPT: &str = "
import os, time
def log(text):
    with open('log', 'a') as file:
        file.write(text)
log('one ')
os.mkdir('waiting')
time.sleep(2)
log('two')
";

fn workspace(server: &Postgres) -> Workspace {
    let rules = "[limits]\ntime = '2m'\n[[allow]]\ncapability = ['fs.read', 'fs.write']";
    Workspace::new().policy(rules).database(&format!("{}?lease=500ms", server.url()))
}

fn wait_until(mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A process that gets a signal between its two writes.
struct Driver(Child);

impl Driver {
    fn stopped_by(signal: Signal, ws: &Workspace, server: &Postgres, option: &str) -> Self {
        let mut command = ws.command(&["run", "-c", SCRIPT, option]);
        let driver = Self(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        let store = open_database(server.url().as_ref()).unwrap();
        wait_until(|| ws.path("waiting").exists());
        // A write with no recorded outcome could not be taken up.
        let head = store.heads("").unwrap().pop().unwrap();
        let run = &head.split_once(r#""run_id":""#).unwrap().1[..16];
        wait_until(|| {
            let records = store.load("", run).unwrap().unwrap().1;
            let attempt = records.iter().position(|record| record.contains(r#""what":"fs.write waiting"#));
            attempt.is_some_and(|at| at + 1 < records.len())
        });
        kill_process(Pid::from_child(&driver.0), signal).unwrap();
        driver
    }

    fn wake(mut self) -> (bool, String) {
        kill_process(Pid::from_child(&self.0), Signal::CONT).unwrap();
        let said = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        (self.0.wait().unwrap().success(), said)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn a_killed_drivers_run_is_finished_by_another_once_its_lease_is_out() {
    let Some(server) = Postgres::start() else { return };
    let ws = workspace(&server);
    drop(Driver::stopped_by(Signal::KILL, &ws, &server, "--key=k"));
    ws.tidegate(&["run", "-c", SCRIPT, "--key=k"]).exits(0);
    assert_eq!(ws.read("log").unwrap(), "one two");
}

/// The other process writes nothing to the run, so its journal's length can't be what stops the first.
#[test]
fn a_driver_that_wakes_to_find_its_session_taken_does_nothing_more() {
    let Some(server) = Postgres::start() else { return };
    let ws = workspace(&server);
    let paused = Driver::stopped_by(Signal::STOP, &ws, &server, "--session=chat");
    ws.run_with("n = 1", &["--session=chat", "--author=untrusted"]).exits(0);
    let everything = "SELECT head FROM tidegate.runs UNION ALL SELECT value FROM tidegate.entries ORDER BY 1";
    let (before, (succeeded, said)) = (server.sql(everything), paused.wake());
    assert_says(said, "another process has continued this run");
    assert_eq!((succeeded, ws.read("log").unwrap().as_str()), (false, "one "));
    assert_eq!(server.sql(everything), before);
}

#[test]
fn a_driver_whose_lease_ran_out_and_was_not_taken_goes_on() {
    let Some(server) = Postgres::start() else { return };
    let ws = workspace(&server);
    let paused = Driver::stopped_by(Signal::STOP, &ws, &server, "--session=chat");
    wait_until(|| server.sql("SELECT count(*) FROM tidegate.leases WHERE expires < now()") == "2");
    assert_eq!(paused.wake(), (true, String::new()));
    assert_eq!(ws.read("log").unwrap(), "one two");
}

#[test]
fn a_lease_is_renewed_for_as_long_as_it_is_held() {
    let Some(server) = Postgres::start() else { return };
    let store = open_database(format!("{}?lease=300ms", server.url()).as_ref()).unwrap();
    let _held = store.claim("", "00000000000000a1").unwrap().unwrap();
    let first = server.sql("SELECT expires FROM tidegate.leases");
    wait_until(|| {
        server.sql(&format!("SELECT expires > '{first}'::timestamptz + '600ms' FROM tidegate.leases")) == "t"
    });
}

/// One trigger takes the leases away at the last record before each write. Another takes the lock on the
/// labels of files, which is the only lease here with no tenant, as soon as it is given.
#[test]
fn no_write_to_a_budget_memory_labels_or_a_session_outlives_its_lease() {
    let Some(server) = Postgres::start() else { return };
    let (site, server) = (Site::new(), Arc::new(server));
    let rules = "[[budget]]\nname = 'notes'\ncapability = 'tool.invoke'\ntarget = 'note'\ncalls = 9\nper = 'day'\n\
                 [[allow]]\ncapability = 'tool.invoke'\ntarget = 'lose'";
    let far = server.clone();
    let lose = Tool::new("lose", move |_| Ok(far.sql("DELETE FROM tidegate.leases")));
    let builder =
        site.on(&server.url(), rules).tool(lose).async_approver(async |_| Answer::ApproveAndRemember);
    let runtime = builder.build().unwrap();
    server.sql(
        "CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN DELETE FROM tidegate.leases; RETURN NULL; END';
         CREATE TRIGGER lose AFTER INSERT ON tidegate.records FOR EACH ROW
         WHEN (new.record ~ '\"requested\".*\"target\":\"note\"|\"what\":\"memory.write|\"answered\"')
         EXECUTE FUNCTION lose();
         CREATE FUNCTION lose_lock() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN DELETE FROM tidegate.leases WHERE number = new.number; RETURN NULL; END';
         CREATE TRIGGER lose_lock AFTER INSERT ON tidegate.leases FOR EACH ROW
         WHEN (new.tenant = '') EXECUTE FUNCTION lose_lock();",
    );
    let acme = runtime.for_tenant("acme");
    for script in ["note()", "memory_put('k', 1)", "write_file('a', fetch())"] {
        let report = acme.run(script);
        assert_says(report.error().unwrap().message(), "another process has continued");
    }
    let tables = server.sql("SELECT DISTINCT table_name FROM tidegate.entries");
    assert!(["budgets", "memory", "file_labels"].iter().all(|table| !tables.contains(table)), "{tables}");
    for script in ["send(to='ada')", "print(lose())"] {
        let report = acme.open_session("chat").unwrap().run(script);
        assert_eq!((report.status() == Status::Completed, report.output()), (false, ""));
    }
    let record =
        server.sql("SELECT value FROM tidegate.entries WHERE tenant = 'acme' AND table_name = 'sessions'");
    assert!(!record.contains("approved") && !record.contains("untrusted"), "{record}");
    assert_eq!((site.log.entries(), site.path("ws/a").exists()), (vec!["fetch".to_owned()], false));
}
