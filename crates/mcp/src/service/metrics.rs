//! One process's figures, in Prometheus's text format. They name no tenant, principal or tool.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use tidegate::internal::lock;

use super::Service;

#[derive(Clone, Copy)]
pub(super) struct Counter {
    name: &'static str,
    label: &'static str,
    help: &'static str,
    /// The label's values that are given from the start, so that the first rise shows.
    known: &'static [&'static str],
}

pub(super) const REQUESTS: Counter = Counter {
    name: "http_requests_total",
    label: "code",
    help: "Responses, by HTTP status.",
    known: &["200"],
};
pub(super) const RUNS: Counter = Counter {
    name: "runs_total",
    label: "status",
    help: "Times that a run ended or was suspended.",
    known: &["completed", "failed", "denied", "limit", "suspended"],
};
pub(super) const LIMITED: Counter = Counter {
    name: "refusals_total",
    label: "limit",
    help: "Refusals for being past a limit.",
    known: &["connections", "requests_per_second", "runs"],
};
pub(super) const ANSWERS: Counter = Counter {
    name: "answers_total",
    label: "answer",
    help: "Answers recorded.",
    known: &["approved", "denied"],
};
pub(super) const WEBHOOKS: Counter = Counter {
    name: "webhooks_total",
    label: "outcome",
    help: "Calls of a webhook.",
    known: &["sent", "failed"],
};

const BUCKETS: [f64; 12] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, f64::INFINITY];

#[derive(Default)]
pub(super) struct Metrics {
    counts: Mutex<BTreeMap<(&'static str, String), u64>>,
    /// How many runs fell in each bucket or an earlier one, and the sum of their seconds.
    times: Mutex<([u64; BUCKETS.len()], f64)>,
}

impl Metrics {
    pub fn count(&self, counter: Counter, value: &str) {
        *lock(&self.counts).entry((counter.name, value.to_owned())).or_default() += 1;
    }

    pub fn time_run(&self, time: Duration) {
        let ((counts, sum), seconds) = (&mut *lock(&self.times), time.as_secs_f64());
        counts.iter_mut().zip(BUCKETS).for_each(|(count, bound)| *count += u64::from(seconds <= bound));
        *sum += seconds;
    }
}

fn heading(name: &str, kind: &str, help: &str) -> String {
    format!("# HELP tidegate_{name} {help}\n# TYPE tidegate_{name} {kind}\n")
}

pub(super) fn page(service: &Service) -> String {
    let (mut page, mut counts) = (String::new(), lock(&service.metrics.counts).clone());
    for Counter { name, label, help, known } in [REQUESTS, RUNS, LIMITED, ANSWERS, WEBHOOKS] {
        page += &heading(name, "counter", help);
        for value in known {
            counts.entry((name, (*value).to_owned())).or_default();
        }
        for ((_, value), count) in counts.iter().filter(|((own, _), _)| *own == name) {
            page += &format!("tidegate_{name}{{{label}=\"{value}\"}} {count}\n");
        }
    }
    let gauges = [
        ("runs_in_flight", "Runs that this process has now.", service.slots.in_use()),
        ("open_sessions", "Sessions whose variables it holds.", service.sessions.count()),
        ("state_up", "1 if it can reach the state.", service.carrier.has_reached_store().into()),
    ];
    for (name, help, value) in gauges {
        page += &format!("{}tidegate_{name} {value}\n", heading(name, "gauge", help));
    }
    let (counts, sum) = *lock(&service.metrics.times);
    page += &heading("run_seconds", "histogram", "From a call of run_script to its report.");
    for (count, bound) in counts.iter().zip(BUCKETS) {
        let bound = if bound.is_finite() { bound.to_string() } else { "+Inf".to_owned() };
        page += &format!("tidegate_run_seconds_bucket{{le=\"{bound}\"}} {count}\n");
    }
    page + &format!(
        "tidegate_run_seconds_sum {sum}\ntidegate_run_seconds_count {}\n",
        counts[BUCKETS.len() - 1]
    )
}
