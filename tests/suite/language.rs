//! Holds the lists in `docs/language.md` to the catalogue and the prelude.
//!
//! `TIDEGATE_UPDATE_DOCS=1` writes them afresh.

use std::collections::BTreeSet;

use tidegate_vm::engine::Ty;
use tidegate_vm::prelude;
use tidegate_vm::{gate::BUILTIN_CAPABILITIES, natives::implemented};

use crate::support::{Workspace, repository};

const GENERATED: &str = "<!-- tests/suite/language.rs writes the rest of this page. -->\n";

fn is_public(path: &str) -> bool {
    path.split('.').all(|part| !part.starts_with('_'))
}

fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: BTreeSet<_> = names.into_iter().filter(|name| is_public(name)).collect();
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" ")
}

fn natives_of(owner: &str) -> impl Iterator<Item = &'static str> {
    implemented().filter_map(move |(path, _)| {
        let (found, name) = path.rsplit_once('.').unwrap_or(("builtins", path));
        (found == owner).then_some(name)
    })
}

fn globals() -> String {
    let is_governed = |name: &&str| BUILTIN_CAPABILITIES.iter().any(|(governed, _)| governed == name);
    let functions = natives_of("builtins").chain(prelude::GLOBALS.iter().map(|(name, _)| *name));
    let (governed, free): (Vec<_>, Vec<_>) = functions.partition(is_governed);
    let types = Ty::ALL.iter().map(|ty| ty.path()).filter(|path| Ty::global(path).is_some());
    let (exceptions, others): (Vec<_>, Vec<_>) =
        free.into_iter().chain(types).partition(|name| name.starts_with(char::is_uppercase));
    format!(
        "| kind | names |\n|---|---|\n| functions and types | {} |\n| exceptions | {} |\n| governed | {} |\n",
        listed(others),
        listed(exceptions),
        listed(governed),
    )
}

fn methods() -> String {
    let rows = Ty::ALL.iter().map(|ty| (ty.path(), listed(natives_of(ty.path()))));
    let rows =
        rows.filter(|(_, names)| !names.is_empty()).map(|(ty, names)| format!("| `{ty}` | {names} |\n"));
    format!("| type | methods and attributes |\n|---|---|\n{}", rows.collect::<String>())
}

/// Asks a script, which also shows that each module loads and that each listed name is there.
fn modules() -> String {
    let owners = implemented().filter_map(|(path, _)| Some(path.rsplit_once('.')?.0));
    let modules: BTreeSet<_> = (prelude::MODULES.iter().map(|(name, _)| *name))
        .chain(owners.filter(|owner| Ty::from_path(owner).is_none()))
        .filter(|name| is_public(name))
        .collect();
    let mut script = String::new();
    for module in &modules {
        script += &format!("import {module} as m\n");
        script += "print(*[name for name in dir(m) if getattr(m, name) is not m])\n";
    }
    let printed = Workspace::new().run(&script).exits(0).stdout;
    let rows = modules.iter().zip(printed.lines());
    let rows = rows.map(|(module, names)| format!("| `{module}` | {} |\n", listed(names.split_whitespace())));
    format!("| module | names |\n|---|---|\n{}", rows.collect::<String>())
}

#[test]
fn the_reference_lists_what_exists() {
    let path = repository().join("docs/language.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let (prose, lists) = page.split_once(GENERATED).unwrap();
    let expected = format!(
        "\n### Globals\n\n{}\n### Modules\n\n{}\n### Builtin types\n\n{}",
        globals(),
        modules(),
        methods()
    );
    if std::env::var_os("TIDEGATE_UPDATE_DOCS").is_some() {
        return std::fs::write(path, format!("{prose}{GENERATED}{expected}")).unwrap();
    }
    let missing = expected.lines().find(|line| !lists.lines().any(|present| present == *line));
    assert!(
        lists == expected,
        "docs/language.md is out of date; set TIDEGATE_UPDATE_DOCS=1. It lacks {missing:?}"
    );
}

#[test]
fn a_descriptor_is_refused_and_not_ignored() {
    let done = Workspace::new().run("class Lazy:\n    def __get__(self, instance, owner): return 1").exits(1);
    assert!(done.stderr.contains("class Lazy: __get__ is not supported; use `property`"), "{done}");
}
