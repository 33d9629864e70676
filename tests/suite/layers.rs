//! The modules of the VM, and those of the host crate, import each other in one direction only.

use std::{fs, path::Path};

use crate::support::repository;

/// Each may name only itself and those before it.
const VM: [&str; 13] = [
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

const HOST: [&str; 10] =
    ["threads", "store", "boundary", "tools", "report", "policy", "journal", "run", "telemetry", "runtime"];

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

fn check(path: &Path, is_above: &dyn Fn(&str) -> bool, depth: usize, faults: &mut Vec<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
            check(&entry, is_above, depth + usize::from(!entry.ends_with("mod.rs")), faults);
        }
    } else if !path.ends_with("tests.rs") {
        let source = fs::read_to_string(path).unwrap();
        let upwards = named_modules(&source, depth).into_iter().filter(|name| is_above(name));
        faults.extend(upwards.map(|name| format!("{} names {name}", path.display())));
    }
}

fn assert_layered(folder: &str, layers: &[&str]) {
    let (folder, mut faults) = (repository().join(folder), Vec::new());
    let root = fs::read_to_string(folder.join("lib.rs")).unwrap();
    // A type can also be named through the crate's own export of it.
    let exports =
        root.split("\npub use ").skip(1).filter_map(|export| export.split(';').next()?.split_once("::"));
    let exports: Vec<_> =
        exports.map(|(module, names)| (module, names.rsplit("::").next().unwrap())).collect();
    let layer_of = |name: &str| {
        let is_among =
            |names: &str| names.split(|c: char| !c.is_alphanumeric() && c != '_').any(|own| own == name);
        let module = exports.iter().find(|(_, names)| is_among(names)).map_or(name, |(module, _)| module);
        layers.iter().position(|layer| *layer == module)
    };
    for entry in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = entry.file_stem().unwrap().to_str().unwrap();
        match layer_of(name) {
            Some(own) => check(&entry, &|other| layer_of(other) > Some(own), 1, &mut faults),
            None => assert_eq!(name, "lib", "give this module its place among the layers"),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_module_of_the_vm_names_one_above_it() {
    assert_layered("crates/vm/src", &VM);
}

#[test]
fn no_module_of_the_host_crate_names_one_above_it() {
    assert_layered("crates/tidegate/src", &HOST);
}

#[test]
fn every_way_to_name_a_module_is_seen() {
    let source = "use crate::{engine::{gate, b}, check};\n// crate::prelude\nfn f() { crate::gate::a(super::super::machine::B) }\n";
    assert_eq!(named_modules(source, 2), ["engine", "check", "gate", "machine"]);
}
