//! Refuses a script whose imports can't succeed, so that it fails before it has done half of its work.

use alloc::{collections::BTreeSet, format};

use tidegate_grammar::ast::{Ident, Stmt, StmtKind};

use super::{CompileError, Res, names};

pub(super) fn verify(imports: &[&Stmt]) -> Res {
    // Looking a name up takes a search, and a script may repeat one import any number of times.
    let mut seen = BTreeSet::new();
    for statement in imports {
        match statement.kind {
            StmtKind::Import(modules) => {
                modules
                    .iter()
                    .filter(|alias| seen.insert((alias.name.text, "")))
                    .try_for_each(|alias| module(&alias.name))?;
            }
            StmtKind::ImportFrom { module: from, names } => {
                if seen.insert((from.text, "")) {
                    module(from)?;
                }
                let mut fresh = names.iter().filter(|alias| seen.insert((from.text, alias.name.text)));
                fresh.try_for_each(|alias| export(from.text, &alias.name))?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn module(name: &Ident) -> Res {
    if names::is_module(name.text) {
        return Ok(());
    }
    let error =
        CompileError::new("ModuleNotFoundError", name.span, format!("No module named '{}'", name.text));
    Err(error.help(names::instead_of_module(name.text)))
}

fn export(module: &str, name: &Ident) -> Res {
    if names::has_export(module, name.text) {
        return Ok(());
    }
    let error = CompileError::new(
        "ImportError",
        name.span,
        format!("cannot import name '{}' from '{module}'", name.text),
    );
    Err(names::instead_of_export(module, name.text).into_iter().fold(error, CompileError::help))
}
