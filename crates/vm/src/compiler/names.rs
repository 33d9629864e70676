//! Which modules and globals a script can reach, and what to write in place of those that it can't.

use alloc::{format, string::String, vec::Vec};

use crate::{engine::Ty, natives::NATIVES, prelude};

/// Importable, and holding whatever the host registers.
const HANDLES: [&str; 2] = ["agents", "tools"];

/// Modules that scripts often want, each group with what to use instead.
const INSTEAD_OF_MODULES: &[(&[&str], &str)] = &[
    (&["pandas", "polars"], "use lists of dicts, with csv, collections, itertools and statistics"),
    (&["numpy", "scipy", "sklearn", "sympy"], "use lists, with math, statistics and fractions"),
    (&["yaml", "ruamel"], "use json or tomllib, or read simple YAML line by line"),
    (&["toml", "tomli", "tomlkit"], "read TOML with tomllib"),
    (
        &["dateutil", "arrow", "pendulum"],
        "use datetime.fromisoformat, datetime.strptime, timedelta and calendar",
    ),
    (&["pytz", "tzdata"], "use zoneinfo.ZoneInfo"),
    (
        &["httpx", "aiohttp", "urllib3", "socket", "ssl", "http"],
        "use requests or http_request(), if the policy allows the URL",
    ),
    (&["bs4", "lxml", "xml", "html5lib"], "use html.parser or xml.etree.ElementTree"),
    (&["email", "smtplib", "imaplib"], "mail can be parsed and composed; to send or fetch it, call a tool"),
    (&["pydantic", "attr", "attrs"], "use dataclasses"),
    (
        &["multiprocessing", "concurrent"],
        "overlap calls with concurrent.futures.ThreadPoolExecutor or asyncio.gather",
    ),
    (
        &["tabulate", "rich", "prettytable", "tqdm", "colorama"],
        "print with f-strings, such as f\"{name:<20}\"",
    ),
    (&["matplotlib", "seaborn", "plotly", "PIL"], "print a table, or write SVG as text"),
    (&["jinja2", "mako"], "use f-strings or string.Template"),
    (&["pickle", "marshal", "shelve"], "use json, and memory_put() for what must last"),
    (
        &["sqlite3", "duckdb", "sqlalchemy"],
        "keep rows as a list of dicts: join through a dict by key, and group with collections.defaultdict; \
         for a database file, call a tool",
    ),
    (&["click", "typer", "getopt"], "a script has no command line: the host gives inputs as globals"),
    (&["fuzzywuzzy", "thefuzz", "rapidfuzz", "Levenshtein"], "use difflib"),
    (&["regex"], "use re"),
    (&["simplejson", "ujson", "orjson"], "use json"),
    (&["typing_extensions"], "use typing"),
    (
        &["openpyxl", "xlrd", "xlsxwriter", "docx"],
        "use csv; an .xlsx or .docx is XML in a zip, for zipfile and xml.etree.ElementTree",
    ),
    (&["networkx"], "use dicts, with graphlib and heapq"),
    (&["dotenv"], "use os.environ.get()"),
    (&["bz2", "lzma", "zstandard", "py7zr"], "use gzip, zipfile or tarfile, or have a tool unpack it"),
    (&["pytest", "doctest", "mock"], "use assert or unittest"),
    (&["unittest"], "for a mock, pass in an object of your own"),
    (&["ctypes", "cffi", "importlib", "inspect", "gc", "pdb"], "scripts have no way into the interpreter"),
];

/// Python's globals that we leave out, and other languages'.
const INSTEAD_OF_GLOBALS: &[(&[&str], &str)] = &[
    (&["eval", "exec"], "scripts can't run text as code; read data with json.loads or ast.literal_eval"),
    (&["compile"], "scripts can't run text as code; to check that a source is valid Python, use ast.parse"),
    (&["globals", "locals"], "keep values that are looked up by name in a dict"),
    (&["__import__"], "use an import statement"),
    (&["input"], "the host gives inputs as globals"),
    (&["complex"], "keep the real and imaginary parts in two floats"),
    (&["true"], "write True"),
    (&["false"], "write False"),
    (&["null", "nil", "undefined"], "write None"),
];

fn advice(table: &[(&[&str], &str)], name: &str) -> Option<String> {
    table.iter().find(|(names, _)| names.contains(&name)).map(|(_, advice)| String::from(*advice))
}

/// Whether a script can import this module.
pub(crate) fn is_module(name: &str) -> bool {
    let is_private = name != "__future__" && name.split('.').any(|part| part.starts_with('_'));
    !is_private && (prelude::find(name).is_some() || HANDLES.contains(&name) || NATIVES.is_module(name))
}

/// The modules that a script can import, sorted.
pub fn modules() -> Vec<&'static str> {
    let written = prelude::MODULES.iter().map(|(name, _)| *name);
    let owners = NATIVES.all.iter().filter_map(|native| Some(native.name.rsplit_once('.')?.0));
    let mut all: Vec<_> =
        written.chain(owners).chain(Ty::ALL.iter().map(|ty| ty.module())).chain(HANDLES).collect();
    all.sort_unstable();
    all.dedup();
    all.retain(|name| is_module(name));
    all
}

/// The names in a prelude module's `__all__`. It is always a plain list, so the module need not be parsed.
pub(crate) fn prelude_exports(module: &str) -> impl Iterator<Item = &'static str> + use<> {
    let source = prelude::find(module).map_or("", |index| prelude::MODULES[index].1);
    let start = memchr::memmem::find(source.as_bytes(), b"\n__all__").unwrap_or(source.len());
    let list =
        source[start..].split_once('=').and_then(|(_, list)| list.split(']').next()).unwrap_or_default();
    list.split('"').skip(1).step_by(2)
}

/// The names that a script can read from a module, apart from submodules.
pub(crate) fn exports(module: &str) -> impl Iterator<Item = &'static str> {
    let types = Ty::ALL.iter().filter(move |ty| ty.module() == module).map(|ty| ty.name());
    prelude_exports(module).chain(NATIVES.names_in(module)).chain(types)
}

pub(crate) fn has_export(module: &str, name: &str) -> bool {
    HANDLES.contains(&module)
        || exports(module).any(|own| own == name)
        || is_module(&format!("{module}.{name}"))
        || (module == "builtins" && is_global(name))
}

/// The names that every script can use without defining them.
pub(crate) fn globals() -> impl Iterator<Item = &'static str> {
    exports("builtins").filter(|name| is_global(name)).chain(other_globals())
}

fn other_globals() -> impl Iterator<Item = &'static str> {
    prelude::GLOBALS.iter().map(|(name, _)| *name).chain(HANDLES).chain(["__name__", "__doc__"])
}

pub(crate) fn is_global(name: &str) -> bool {
    let is_native = NATIVES.find("builtins", name).is_some() && Ty::from_path(name).is_none();
    is_native || Ty::global(name).is_some() || other_globals().any(|own| own == name)
}

/// "Did you mean ...?", if one of `known` is close.
pub(crate) fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    crate::engine::closest(name, known.into_iter()).map(|near| format!("did you mean '{near}'?"))
}

pub(crate) fn instead_of_module(name: &str) -> String {
    let package = name.split('.').next().unwrap_or(name);
    let modules = modules();
    advice(INSTEAD_OF_MODULES, package).or_else(|| suggestion(name, modules.iter().copied())).unwrap_or_else(
        || format!("nothing can be installed, and a file in the workspace can't be imported: copy what you need into the script. The modules are {}", modules[..].join(", ")),
    )
}

pub(crate) fn instead_of_export(module: &str, name: &str) -> Option<String> {
    let elsewhere = modules().into_iter().find(|other| exports(other).any(|own| own == name));
    elsewhere.map(|other| format!("there is one in {other}")).or_else(|| suggestion(name, exports(module)))
}

pub(crate) fn instead_of_global(name: &str) -> Option<String> {
    advice(INSTEAD_OF_GLOBALS, name)
        .or_else(|| is_module(name).then(|| format!("write `import {name}` first")))
}
