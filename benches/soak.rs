//! 100,000 runs across 8 threads in one runtime. It fails if memory grows or a run sees another's data.
#![expect(clippy::unwrap_used, reason = "a benchmark that can't set itself up should stop")]

use std::time::Instant;

use tidegate::{Limits, Policy, RunOptions, Runtime, Status, Tool};

const THREADS: i64 = 8;
const ROUNDS: i64 = 10;
const RUNS_PER_THREAD_AND_ROUND: i64 = 1250;
/// Beyond the first round's, which includes threads, arenas and the compiled prelude.
const ALLOWED_GROWTH_KIB: u64 = 4096;

/// It leaves a global and a cycle behind, calls a tool, and ends in one of four ways.
const SCRIPT: &str = "
import json
try:
    left
except NameError:
    left = [n]
left.append(left)
print(json.dumps({'n': echo(n=left[0])}))
if n % 4 == 1:
    raise ValueError(n)
if n % 4 == 2:
    memory_keys()
while n % 4 == 3:
    left.append([n])
";

#[expect(clippy::disallowed_methods, reason = "the benchmark watches its own process")]
fn resident_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse().ok()
}

fn main() {
    let mut limits = Limits::default();
    limits.fuel = Some(5000);
    let echo = Tool::new("echo", |call| call.argument::<i64>("n"));
    let policy = Policy::default().allow("tool.invoke").unwrap();
    let runtime = Runtime::builder().policy(policy).tool(echo).limits(limits).build().unwrap();
    let check = |n: i64| {
        let report = runtime.run_with(SCRIPT, RunOptions::new().input("n", n));
        let expected = [Status::Completed, Status::Failed, Status::Denied, Status::Limit][n as usize % 4];
        assert_eq!((report.status(), report.output()), (expected, &*format!("{{\"n\": {n}}}\n")));
    };

    let (began, mut first) = (Instant::now(), None);
    for round in 0..ROUNDS {
        std::thread::scope(|scope| {
            for thread in 0..THREADS {
                let from = (round * THREADS + thread) * RUNS_PER_THREAD_AND_ROUND;
                scope.spawn(move || (from..from + RUNS_PER_THREAD_AND_ROUND).for_each(check));
            }
        });
        let (runs, resident) = ((round + 1) * THREADS * RUNS_PER_THREAD_AND_ROUND, resident_kib());
        let shown = resident.map_or_else(|| "an unknown amount".to_owned(), |kib| format!("{kib} KiB"));
        println!("{runs:>7} runs in {:>5.1} s, with {shown} resident", began.elapsed().as_secs_f64());
        if let Some(resident) = resident {
            assert!(resident <= *first.get_or_insert(resident) + ALLOWED_GROWTH_KIB, "memory is growing");
        }
    }
}
