//! Lists the prelude's modules for `src/prelude.rs`.

#![allow(clippy::disallowed_methods, reason = "a build script reads the source tree")]

use std::{collections::BTreeMap, env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=prelude");
    let mut modules = BTreeMap::new();
    // The paths are relative, since cargo reuses this output when the package has moved.
    collect(Path::new("prelude"), "", &mut modules)?;
    let row = |(name, path)| {
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), '/', {path:?}))),\n")
    };
    let rows: String = modules.iter().map(row).collect();
    let table = format!(
        "/// Each module's dotted name and source, sorted by name.\npub const MODULES: &[(&str, &str)] = &[\n{rows}];\n"
    );
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("prelude.rs"), table)?)
}

fn collect(
    folder: &Path,
    package: &str,
    modules: &mut BTreeMap<String, String>,
) -> Result<(), Box<dyn Error>> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let stem =
            path.file_stem().and_then(|stem| stem.to_str()).ok_or("a prelude file's name is not UTF-8")?;
        if path.is_dir() {
            collect(&path, &format!("{package}{stem}."), modules)?;
        } else if path.extension().is_some_and(|extension| extension == "py") {
            let name = if stem == "__init__" {
                package.trim_end_matches('.').into()
            } else {
                format!("{package}{stem}")
            };
            modules.insert(name, path.display().to_string());
        }
    }
    Ok(())
}
