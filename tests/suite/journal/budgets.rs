//! Budgets, and the time that a person has to answer.

use std::time::Duration;

use tidegate::{
    Answer, Cancellation, Error, Judge, Policy, Probe, Question, Report, RunOptions, Runtime, Status, Verdict,
};

use super::{Site, suspending};
use crate::embedding::{Log, assert_says, ended, printed, under};
use crate::support::Workspace;

const PAYING: &str = "[[allow]]\ncapability = 'tool.invoke'\ntarget = 'pay'\naccepts_untrusted = ['*']\n";

fn rules(budget: &str) -> String {
    format!(
        "{PAYING}[[budget]]\nname = 'payments'\ncapability = 'tool.invoke'\ntarget = ['pay', 'send']\n{budget}\n"
    )
}

impl Site {
    fn paying(&self, budget: &str) -> Runtime {
        self.builder(&rules(budget)).tool(self.log.tool("pay")).build().unwrap()
    }
}

#[track_caller]
fn assert_refused(report: Report, words: &str) {
    let report = ended(report, Status::Denied);
    assert_says(report.error().unwrap().message(), "\"payments\"");
    assert_says(report.error().unwrap().message(), words);
    assert_eq!(report.requests().last().unwrap().by(), Some(Judge::Budget));
}

#[test]
fn each_period_adds_up_over_its_own_span() {
    for (per, in_session, elsewhere) in [("run", true, true), ("session", false, true), ("day", false, false)]
    {
        let site = Site::new();
        let runtime = || site.paying(&format!("per = '{per}'\ncalls = 2"));
        assert_refused(
            runtime().open_session("chat").unwrap().run("for _ in range(3): pay()"),
            "no call is left",
        );
        assert_eq!(site.log.entries().len(), 2);
        let pays = |report: Report| report.status() == Status::Completed;
        let afresh = runtime().open_session("chat").unwrap().run_with("pay()", RunOptions::new().fresh(true));
        assert_eq!((pays(afresh), pays(runtime().run("pay()"))), (in_session, elsewhere), "{per}");
        printed(runtime().for_tenant("other").run("pay()"));
    }
}

#[test]
fn sums_are_exact_and_take_only_finite_numbers_that_are_not_negative() {
    let site = Site::new();
    let runtime = site.paying("per = 'run'\nsum = { amount = 0.3 }");
    printed(runtime.run("pay(amount=0.1)\npay(amount=0.2)\npay(amount=0)\npay(amount=-0.0)"));
    for amount in ["0.30000000000000004", "1", "10**40", "1e300"] {
        assert_refused(runtime.run(format!("pay(amount={amount})")), "is more than is left");
    }
    assert_refused(runtime.run("pay(amount=0.3)\npay(amount=1e-300)"), "is more than is left");
    for arguments in
        ["", "amount=-1", "amount=-10**40", "amount='0.1'", "amount=False", "amount=[0.1]", "amount=None"]
    {
        assert_refused(runtime.run(format!("pay({arguments})")), "must be a finite number");
    }
}

#[test]
fn calls_that_start_together_are_weighed_together() {
    let site = Site::new();
    let script = "import asyncio\nall = await asyncio.gather(*[pay(amount=40) for _ in range(30)], return_exceptions=True)";
    let report = ended(site.paying("per = 'day'\nsum = { amount = 100 }").run(script), Status::Completed);
    let by_budget = report.requests().iter().filter(|request| request.by() == Some(Judge::Budget));
    assert_eq!((site.log.entries().len(), by_budget.count()), (2, 28));
}

#[test]
fn a_failed_call_stays_charged_and_a_refused_or_supposed_one_costs_nothing() {
    let site = Site::new();
    let failing = tidegate::Tool::new("pay", |_| Err::<(), _>(tidegate::ToolError::new("declined")));
    let runtime = site.builder(&rules("per = 'day'\ncalls = 1")).tool(failing).build().unwrap();
    let _ = ended(runtime.run("send(to='nobody approves')"), Status::Denied);
    let check = || runtime.check("pay()", &RunOptions::new()).requests()[0].decision();
    assert_eq!([check(), check()], [Verdict::Allow; 2]);
    let failed = ended(runtime.run("pay()"), Status::Failed);
    assert_refused(runtime.run("pay()"), "no call is left");
    assert_eq!((check(), runtime.replay(failed.run_id()).unwrap().status()), (Verdict::Deny, Status::Failed));
    assert_eq!(runtime.explain(&Probe::new("tool.invoke", "pay").unwrap()).unwrap().by(), Judge::Budget);
}

#[test]
fn a_resumed_run_has_spent_what_it_spent_and_no_more() {
    for (per, name) in [("run", None), ("session", None), ("session", Some("chat")), ("day", None)] {
        let site = Site::new();
        let runtime = || site.paying(&format!("per = '{per}'\ncalls = 3"));
        let mut session =
            name.map_or_else(|| runtime().session(), |name| runtime().open_session(name).unwrap());
        let waiting = session.run_with("pay()\nsend(to='a')\npay()\npay()", suspending());
        assert_refused(
            runtime().resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap(),
            "no call",
        );
        assert_eq!(site.log.entries(), ["pay", "send a", "pay"], "{per}");
    }
}

#[test]
fn a_session_with_no_name_keeps_its_budget_through_fresh_and_a_resume_elsewhere() {
    let site = Site::new();
    let runtime = || site.paying("per = 'session'\ncalls = 2");
    let mut session = runtime().session();
    printed(session.run("pay()\nNone"));
    let waiting = session.run_with("send(to='a')\npay()", suspending().fresh(true));
    assert_refused(
        runtime().resume(waiting.run_id(), Answer::Approve, RunOptions::new()).unwrap(),
        "no call",
    );
}

#[test]
fn an_approval_does_not_beat_a_budget_that_was_added_or_spent_meanwhile() {
    let site = Site::new();
    let (first, second) = (site.suspend("send(to='a')"), site.suspend("send(to='b')"));
    let approve =
        |run| site.paying("per = 'day'\ncalls = 1").resume(run, Answer::Approve, RunOptions::new()).unwrap();
    printed(approve(&first));
    assert_says(ended(approve(&second), Status::Denied).error().unwrap(), "payments");
}

#[test]
fn past_a_budget_that_asks_no_answer_extends_to_the_next_call() {
    for answer in [Answer::ApproveAlike, Answer::ApproveAndRemember] {
        let (site, asked) = (Site::new(), Log::default());
        let log = asked.clone();
        let approver = move |question: &Question, _: &Cancellation| {
            log.add(question);
            answer
        };
        let runtime = site.paying("per = 'day'\ncalls = 1\nthen = 'ask'");
        printed(runtime.run_with("for _ in range(3): pay(to='a')", RunOptions::new().approver(approver)));
        assert_eq!((site.log.entries().len(), asked.entries().len()), (3, 2));
        assert_says(&asked.entries()[0], "the budget \"payments\" allows 1 call in any 24 hours");
    }
}

#[test]
fn a_day_is_the_last_24_hours_and_a_stored_tally_of_format_1_is_read() {
    let site = Site::new();
    let runtime = site.paying("per = 'day'\nsum = { amount = 100 }");
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis();
    let minute = |hours: u128| {
        format!(r#"[{},{{"calls":1,"sums":{{"amount":60000000000}}}}]"#, now - hours * 3_600_000)
    };
    let tally = format!(
        r#"{{"format":1,"budgets":{{"payments":{{"minutes":[{},{}],"recent":[]}}}}}}"#,
        minute(25),
        minute(23)
    );
    site.sql(&format!("INSERT INTO entries VALUES ('', 'budgets', 'day', '{tally}')"));
    assert_refused(runtime.run("pay(amount=41)"), "is more than is left");
    printed(runtime.run("pay(amount=40)"));
    site.sql("UPDATE entries SET value = 'x' WHERE table_name = 'budgets'");
    assert_says(ended(runtime.run("pay(amount=0)"), Status::Denied).error().unwrap(), "could not be kept");
}

#[test]
fn processes_that_race_never_overdraw() {
    let budget = "[[budget]]\nname = 'writes'\ncapability = 'fs.write'\nper = 'day'\ncalls = 25";
    let workspace = Workspace::new().policy(&format!("[[allow]]\ncapability = 'fs.write'\n{budget}"));
    assert_says(workspace.run("1").stderr, "with no state it starts anew");
    let workspace = workspace.state();
    let start = |n| {
        let script = format!("while True:\n    with open('log{n}', 'a') as log: log.write('x')");
        workspace.command(&["run", "-c", &script]).stderr(std::process::Stdio::null()).spawn().unwrap()
    };
    assert_eq!([0, 1, 2, 3].map(start).map(|mut racer| racer.wait().unwrap().code()), [Some(3); 4]);
    assert_eq!((0..4).filter_map(|n| workspace.read(&format!("log{n}"))).collect::<String>().len(), 25);
}

#[test]
fn a_budget_that_could_protect_nothing_is_an_error_or_is_warned_of() {
    for (budget, words) in [
        ("per = 'day'", "caps nothing"),
        ("calls = 1", "has no `per`"),
        ("per = 'week'\ncalls = 1", "unknown setting `week`"),
        ("per = 'day'\nsum = { amount = -1 }", "0 or more"),
        ("per = 'day'\nsum = { amount = nan }", "0 or more"),
        ("per = 'day'\ncalls = 1\nthen = 'allow'", "unknown setting `allow`"),
        (&format!("per = 'day'\ncalls = 1\n{}", rules("per = 'run'\ncalls = 1")), "a name of its own"),
    ] {
        assert_says(Policy::from_toml(&format!("version = 1\n{}", rules(budget))).unwrap_err(), words);
    }
    let runtime = under(&rules("per = 'run'\ncalls = 1")).tool(Log::default().tool("pay")).build().unwrap();
    assert_says(runtime.warnings().concat(), "\"send\" matches no tool");
    assert_says(runtime.prompt(), "a budget for pay, send (\"payments\": at most 1 call in a run)");
}

#[test]
fn approval_time_stops_the_clock_and_bounds_the_wait() {
    let site = Site::new();
    let runtime = |approval: &str| {
        site.builder(&format!("[limits]\ntime = '2s'\napproval_time = '{approval}'")).build()
    };
    let slow = |_: &Question, _: &Cancellation| {
        std::thread::sleep(Duration::from_millis(2500));
        Answer::Approve
    };
    printed(runtime("1m").unwrap().run_with("send(to='a')\nfetch()", RunOptions::new().approver(slow)));
    let hasty = runtime("1ms").unwrap();
    let unanswered = hasty.run_with("send(to='b')", RunOptions::new().approver(slow));
    assert_says(unanswered.error().unwrap(), "nobody answered in time");
    let waiting = hasty.run_with("send(to='c')", suspending());
    std::thread::sleep(Duration::from_millis(5));
    let late: Result<_, Error> = site.runtime().resume(waiting.run_id(), Answer::Approve, RunOptions::new());
    assert_says(late.unwrap().error().unwrap(), "has expired");
    assert_eq!(site.log.entries(), ["send a", "fetch"]);
}
