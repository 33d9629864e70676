//! The fast paths join labels by hand. Each must give the values and labels that the general implementation does.

use std::fs;

use tidegate::Labelled;

use super::{
    Dice,
    bench::{Bench, Ran, compile},
    is_thorough, programs,
};

/// How many different labels are spread over a script.
const LABELS: usize = 40;

/// The script, in which each assignment or loop that fits a line passes its value through a labelled index.
/// Those are the inputs `_zero0`, `_zero1` and so on.
fn with_labelled_variables(source: &str) -> String {
    let (mut in_text, mut labelled) = (false, 0);
    let mut rewrite = |line: &str| {
        in_text ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
        let is_name = |name: &str| name.trim_start().chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let (head, value, tail) = match line.split_once(" = ") {
            Some((name, value)) if is_name(name) && !name.contains("__") => (format!("{name} = "), value, ""),
            _ if line.trim_start().starts_with("for ") => {
                let (names, items) = line.strip_suffix(':')?.split_once(" in ")?;
                (format!("{names} in "), items, ":")
            }
            _ => return None,
        };
        let is_balanced = value.matches(['(', '[', '{']).count() == value.matches([')', ']', '}']).count();
        let is_whole =
            is_balanced && !value.contains(['#', ';']) && !value.contains(" = ") && !value.ends_with('\\');
        (is_whole && !in_text).then(|| {
            labelled += 1;
            format!("{head}[({value})][_zero{}]{tail}", labelled % LABELS)
        })
    };
    source.lines().map(|line| rewrite(line).unwrap_or_else(|| line.into()) + "\n").collect()
}

/// The first thing that two runs of one program disagree on.
fn difference(fast: &Ran, general: &Ran) -> Option<String> {
    if let Some((fast, general)) =
        fast.output.iter().zip(&general.output).find(|(fast, general)| fast != general)
    {
        return Some(format!(
            "  fast    {:.200?} {:?}\n  general {:.200?} {:?}",
            fast.0, fast.1, general.0, general.1
        ));
    }
    let [fast, general] = [fast, general].map(|ran| match &ran.ending {
        Ok(completion) => format!("{} {:?}", ran.output.len(), completion.value),
        Err(failure) => format!("{} {} {:?}", ran.output.len(), failure.message, failure.labels),
    });
    (fast != general).then(|| format!("  fast    {fast}\n  general {general}"))
}

/// Effects get the bench's stock answers, so a script that needs its tools or files may end early.
#[test]
fn scripts_print_the_same_labels_without_them() {
    let zero = |number| (format!("_zero{number}"), Labelled::new(0).label(&format!("label{number}")));
    let (scripts, mut faults, mut labelled) = (crate::scripts::all(), Vec::new(), 0);
    for script in &scripts {
        let program = compile(&with_labelled_variables(&fs::read_to_string(script).unwrap()));
        let [fast, general] = [Bench::empty(), Bench::empty().without_fast_paths()]
            .map(|mut bench| bench.drive(&program, (0..LABELS).map(zero).collect()));
        labelled += fast.output.iter().filter(|(_, labels)| !labels.is_empty()).count();
        faults.extend(difference(&fast, &general).map(|fault| format!("{}:\n{fault}", script.display())));
    }
    assert!(faults.is_empty(), "{} of {} differ:\n{}", faults.len(), scripts.len(), faults.join("\n"));
    assert!(labelled > scripts.len(), "much of what is printed should be labelled");
}

#[test]
fn generated_programs_give_the_same_labels_without_them() {
    let mut benches = [Bench::new(0), Bench::new(0).without_fast_paths()];
    benches.iter_mut().for_each(|bench| drop(bench.value(programs::PREAMBLE)));
    let (mut dice, mut faults) = (Dice::named("fast paths"), Vec::new());
    for _ in 0..if is_thorough() { 20_000 } else { 1000 } {
        let (body, source) = programs::generate(&mut dice);
        let program = compile(&source);
        let [fast, general] = benches.each_mut().map(|bench| bench.run(&program));
        faults.extend(difference(&fast, &general).map(|fault| format!("{body}\n{fault}")));
    }
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} programs differ:\n{}",
        faults.len(),
        faults[..faults.len().min(10)].join("\n")
    );
}
