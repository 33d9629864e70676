//! The VM's modules import each other in one direction only.

use std::{fs, path::Path};

use crate::support::repository;

/// Each may name only itself and those before it.
const LAYERS: [&str; 13] = [
    "bytecode",
    "prelude",
    "engine",
    "builtins",
    "registry",
    "run_state",
    "boundary",
    "gate",
    "host_builtins",
    "natives",
    "compiler",
    "check",
    "machine",
];

/// The top-level modules that the paths in a file start with. The file is `depth` modules below the crate.
fn named_modules(source: &str, depth: usize) -> Vec<&str> {
    let code = source.split("#[cfg(test)]").next().unwrap();
    let from_the_root = "super::".repeat(depth);
    let starts = code.match_indices("crate::").chain(code.match_indices(&from_the_root));
    let is_in_comment = |at: usize| code[..at].rsplit('\n').next().unwrap().contains("//");
    let mut names = Vec::new();
    for (at, start) in starts.filter(|(at, _)| !is_in_comment(*at)) {
        let (mut rest, mut braces) = (&code[at + start.len()..], 0);
        // A name counts at the start of the path, and at the start of each branch of its first braces.
        let mut counts = true;
        while let Some(next) = rest.chars().next() {
            let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap();
            match next {
                _ if length > 0 => names.extend(std::mem::take(&mut counts).then_some(&rest[..length])),
                '{' => braces += 1,
                '}' => braces -= 1,
                ',' => counts = braces == 1,
                _ => {}
            }
            if braces == 0 {
                break;
            }
            rest = &rest[length.max(next.len_utf8())..];
        }
    }
    names
}

fn check(path: &Path, layer: usize, depth: usize, faults: &mut Vec<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
            check(&entry, layer, depth + usize::from(!entry.ends_with("mod.rs")), faults);
        }
        return;
    }
    let source = fs::read_to_string(path).unwrap();
    let upwards = named_modules(&source, depth).into_iter().filter(|name| LAYERS[layer + 1..].contains(name));
    faults.extend(upwards.map(|name| format!("{} names {name}", path.display())));
}

#[test]
fn no_module_of_the_vm_names_one_above_it() {
    let mut faults = Vec::new();
    for entry in fs::read_dir(repository().join("crates/vm/src")).unwrap().map(|entry| entry.unwrap().path())
    {
        let name = entry.file_stem().unwrap().to_str().unwrap();
        match LAYERS.iter().position(|layer| *layer == name) {
            Some(layer) => check(&entry, layer, 1, &mut faults),
            None => assert_eq!(name, "lib", "give this module its place among the layers"),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_way_to_name_a_module_is_seen() {
    let source = "use crate::{engine::{gate, b}, check};\n// crate::prelude\nfn f() { crate::gate::a(super::super::machine::B) }\n";
    assert_eq!(named_modules(source, 2), ["engine", "check", "gate", "machine"]);
}
