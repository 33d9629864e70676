//! Two processes on one PostgreSQL are killed, paused and cut off from it, while sessions go on. What the agents were
//! told is then held against each tenant's tool server's own ledger. `TIDEGATE_THOROUGH=1` runs it at full size.

mod sessions;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize, Ordering};

use rustix::process::Signal;
use sessions::{Conversation, Heard};

use super::http::Message;
use super::process::{Process, keyed};
use super::{POLICY, assert_says, ledger, team, until};
use crate::support::{Postgres, Workspace};

const TENANTS: [&str; 2] = ["north", "south"];
const TICKS_A_SESSION: usize = 3;

#[derive(Default)]
pub struct Cluster {
    ports: [AtomicU16; 2],
    /// How many scripts have come to an outcome.
    outcomes: AtomicUsize,
    /// How many requests were sent and never answered.
    cut_off: AtomicUsize,
    is_over: AtomicBool,
}

/// Ends the conversations even if the test fails.
struct Ending<'a>(&'a Cluster);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, Ordering::Relaxed);
    }
}

fn next_random(state: &mut u64) -> u64 {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    *state >> 33
}

#[test]
fn kills_a_pause_and_a_database_restart_repeat_nothing_and_lose_nothing() {
    let Some(database) = Postgres::start() else { return };
    let is_thorough = std::env::var_os("TIDEGATE_THOROUGH").is_some();
    let (sessions, kills, outcomes_between) = if is_thorough { (200, 100, 20) } else { (8, 4, 8) };
    let payments = sessions * 5 / 4;
    let budget = |name: &str, per: &str, calls: usize| {
        format!(
            "[[budget]]\nname = '{name}'\ncapability = 'tool.invoke'\ntarget = 'desk.{name}'\nper = '{per}'\ncalls = {calls}\n"
        )
    };
    let ws = team("[limits]\nruns = 256\nruns_per_principal = 128\nrequests_per_second = 10000")
        .policy(
            &[POLICY, &budget("pay", "day", payments), &budget("tick", "session", TICKS_A_SESSION)].concat(),
        )
        .database(&format!("{}?lease={}", database.url(), if is_thorough { "2s" } else { "1s" }));
    let (cluster, mut processes) = (Cluster::default(), [Process::start(&ws), Process::start(&ws)]);
    cluster
        .ports
        .iter()
        .zip(&processes)
        .for_each(|(port, process)| port.store(process.port, Ordering::Relaxed));

    let heard = std::thread::scope(|scope| {
        let cluster = &cluster;
        let talks = TENANTS.map(|tenant| {
            let talk = |number| scope.spawn(move || Conversation::new(cluster, tenant, number).hold());
            (0..sessions / 2).map(talk).collect::<Vec<_>>()
        });
        let (ending, mut random) = (Ending(cluster), 24);
        let let_work = || {
            let wanted = cluster.outcomes.load(Ordering::Relaxed) + outcomes_between;
            until("the sessions to get on", || {
                (cluster.outcomes.load(Ordering::Relaxed) >= wanted).then_some(())
            });
        };
        for kill in 0..kills {
            let_work();
            let which = next_random(&mut random) as usize % 2;
            // Once it is dead, its port may become anybody's.
            cluster.ports[which].store(processes[1 - which].port, Ordering::Relaxed);
            processes[which].signal(Signal::KILL);
            processes[which] = Process::start(&ws);
            cluster.ports[which].store(processes[which].port, Ordering::Relaxed);
            if kill == kills / 3 {
                let_work();
                pause_past_the_lease(&ws, &processes);
            } else if kill == kills * 2 / 3 {
                let_work();
                database.restart();
            }
        }
        drop(ending);
        talks.map(|talks| talks.into_iter().map(|talk| talk.join().unwrap()).collect::<Vec<_>>())
    });

    for (tenant, heard) in TENANTS.into_iter().zip(&heard) {
        check_ledger(tenant, &ledger(&ws, tenant), heard, payments);
    }
    check_tenants_apart(&processes[0]);
    let texts: Vec<_> = heard.iter().flatten().flat_map(|heard| &heard.texts).collect();
    let count = |words: &str| texts.iter().filter(|text| text.contains(words)).count();
    let cut_off = cluster.cut_off.into_inner();
    assert!(cut_off > 0, "no kill met a request");
    println!(
        "{sessions} sessions, {kills} kills: {} scripts, {} effects, {cut_off} requests cut off, {} outcomes unknown",
        cluster.outcomes.into_inner(),
        TENANTS.map(|tenant| ledger(&ws, tenant).len()).iter().sum::<usize>(),
        count("OutcomeUnknown"),
    );
    let is_fault = |text: &str| {
        ["variables were lost", "InternalError", "has been edited"].iter().any(|words| text.contains(words))
    };
    let faults: Vec<_> = texts.iter().filter(|text| is_fault(text)).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

/// One process stops just before an effect, the other takes the run over and has the effect, and the first wakes up.
fn pause_past_the_lease(ws: &Workspace, [paused, other]: &[Process; 2]) {
    let code = "tools.desk.hold(id='north')\ntools.desk.note(id='north/paused')\nprint('all', 'done')";
    let first_try = keyed("ben", code, "paused").begin(paused.port).unwrap();
    until("the run to be held", || ledger(ws, "north").contains(&"hold north".to_owned()).then_some(()));
    paused.signal(Signal::STOP);
    ws.write("../north.ledger.go", "");
    until("the other process to take over", || {
        other.call(keyed("ben", code, "paused")).contains("all done").then_some(())
    });
    paused.signal(Signal::CONT);
    let woken = Message::read(&first_try).unwrap().is(200);
    assert!(!woken.body.contains("all done"), "{woken:?}");
    assert!(ledger(ws, "north").contains(&"note north/paused".to_owned()));
}

fn check_ledger(tenant: &str, ledger: &[String], heard: &[Heard], payments: usize) {
    let mut lines = HashSet::new();
    for line in ledger {
        assert!(lines.insert(line), "an effect was repeated: {line}");
        assert!(
            line.split_once(' ').unwrap().1.starts_with(tenant),
            "{tenant}'s tool had another's call: {line}"
        );
    }
    for heard in heard {
        heard
            .done
            .iter()
            .for_each(|line| assert!(lines.contains(line), "it was reported and never happened: {line}"));
        heard
            .forbidden
            .iter()
            .for_each(|line| assert!(!lines.contains(line), "a label or a denial was lost: {line}"));
    }
    let of_tool = |name: &'static str| ledger.iter().filter(move |line| line.starts_with(name));
    assert!((1..=payments).contains(&of_tool("pay").count()), "{} payments", of_tool("pay").count());
    let mut ticks = HashMap::<_, usize>::new();
    of_tool("tick").for_each(|line| *ticks.entry(line.split('/').nth(1)).or_default() += 1);
    assert!(ticks.values().all(|count| *count <= TICKS_A_SESSION), "{ticks:?}");

    let texts: String = heard.iter().flat_map(|heard| &heard.texts).map(String::as_str).collect();
    TENANTS
        .iter()
        .filter(|other| **other != tenant)
        .for_each(|other| assert!(!texts.contains(other), "{tenant} heard of {other}"));
    // Each guard was met, and honest work got done.
    for words in ["budget \"pay\"", "budget \"tick\"", "has read untrusted text"] {
        assert!(texts.contains(words), "{words:?} is not in {:.4000}", texts);
    }
    assert!(["mail", "ship", "tick"].iter().all(|name| of_tool(name).count() > 0), "{ledger:?}");
}

fn check_tenants_apart(service: &Process) {
    for (auditor, stranger, own) in
        [("ines", "zed", ["bot/", "ben"].as_slice()), ("zed", "ines", &["far-bot/"])]
    {
        let mut after = Some(String::new());
        while let Some(cursor) = after {
            let page = service.get(auditor, &format!("/api/runs?after={cursor}")).is(200).json();
            let runs = page["runs"].as_array().unwrap();
            for run in runs {
                assert!(own.iter().any(|own| run["session"].as_str().unwrap().starts_with(own)), "{run}");
            }
            service.get(stranger, &format!("/api/runs/{}", runs[0]["run_id"].as_str().unwrap())).is(404);
            after = page["next"].as_str().map(str::to_owned);
        }
    }
}

#[test]
fn a_process_is_not_ready_while_the_database_is_away_and_runs_nothing() {
    let Some(database) = Postgres::start() else { return };
    let ws = team("").database(&format!("{}?wait=100ms", database.url()));
    let service = Process::start(&ws);
    let probe = |path| Message::request("GET", path).send(service.port).status();
    service.run("bot", "total = 40");
    database.stop();
    assert_says(&service.run("bot", "tools.desk.note(id='unrecorded')"), "JournalError");
    service.get("ada", "/api/questions").is(503);
    until("it to say that it is not ready", || (probe("/readyz") == 503).then_some(()));
    assert_eq!(probe("/healthz"), 200);
    database.resume();
    until("it to be ready", || (probe("/readyz") == 200).then_some(()));
    assert_eq!(service.run("bot", "total + 2"), "42\n");
    assert!(ledger(&ws, "north").is_empty());
}

#[test]
fn an_entry_whose_labels_could_not_be_stored_shows_nothing_and_costs_no_variables() {
    let ws = team("").state();
    let service = Process::start(&ws);
    service.run("bot", "total = 40");
    let database = rusqlite::Connection::open(ws.path("../state/state.db")).unwrap();
    let fault = "CREATE TRIGGER fault BEFORE INSERT ON entries WHEN new.table_name = 'sessions' AND new.value LIKE '%untrusted%'
                 BEGIN SELECT raise(ABORT, 'away'); END";
    database.execute_batch(fault).unwrap();
    let text = service.run("bot", "print(tools.desk.inbox(id=''))");
    assert!(text.contains("JournalError") && !text.contains("a letter"), "{text}");
    database.execute_batch("DROP TRIGGER fault").unwrap();
    assert_says(&Process::start(&ws).run("bot", "total + 2"), "42\n");
}
