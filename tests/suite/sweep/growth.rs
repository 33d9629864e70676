//! Cost grows with the job. It is counted in fuel, at two sizes.

use super::bench::Bench;
use crate::support::repository;

const SIZES: [u64; 2] = [300, 4800];

/// The paragraphs of a file of cases, without comments.
fn paragraphs(name: &str) -> Vec<String> {
    let text = std::fs::read_to_string(repository().join("tests/suite/sweep").join(name)).unwrap();
    let lines: Vec<_> = text.lines().filter(|line| !line.starts_with('#')).collect();
    lines.join("\n").trim().split("\n\n").map(String::from).collect()
}

#[test]
fn a_step_costs_no_more_in_a_large_container() {
    let mut growing = Vec::new();
    for paragraph in paragraphs("single_steps.txt") {
        let (setup, steps) = paragraph.split_once("\n> ").unwrap();
        let mut benches = SIZES.map(|size| {
            let mut bench = Bench::empty();
            bench.value(&format!("N = {size}\n{setup}\nNone"));
            bench
        });
        for step in steps.split("\n> ") {
            let [small, large] = benches.each_mut().map(|bench| {
                // The cheapest round counts, as one may build an index, at first or after a collection.
                let round = |first| bench.fuel(&format!("for i in range({first}, {first} + 7): {step}"));
                [0, 7, 14].map(round).into_iter().min().unwrap()
            });
            if large > 2 * small {
                growing.push(format!("{step}: {small}, then {large}"));
            }
        }
    }
    assert!(growing.is_empty(), "{}", growing.join("\n"));
}

#[test]
fn a_whole_job_costs_in_proportion_to_its_size() {
    for job in paragraphs("whole_jobs.txt") {
        let mut bench = Bench::empty();
        // The first run imports what the job needs.
        let [_, small, large] =
            [1, SIZES[0], SIZES[1]].map(|size| bench.fuel(&format!("N = {size}\n{job}\nNone")));
        assert!(large * SIZES[0] < 2 * small * SIZES[1], "{job}\n{small}, then {large}");
    }
}
