//! The part of the library that is written in the language itself.
//!
//! Each module is compiled on first use, once per process, and run once per machine. It is metered like a
//! script, and has no authority that a script lacks.

include!(concat!(env!("OUT_DIR"), "/prelude.rs"));

/// The global builtins that the prelude defines, each with its module.
pub const GLOBALS: &[(&str, &str)] = &[
    ("BaseExceptionGroup", "_exception_groups"),
    ("ExceptionGroup", "_exception_groups"),
    ("aiter", "_objects"),
    ("anext", "_objects"),
    ("open", "io"),
];

/// The position of a module in [`MODULES`].
pub fn find(module: &str) -> Option<usize> {
    MODULES.binary_search_by_key(&module, |(name, _)| name).ok()
}

/// The module in which scripts find the classes that `module` defines.
pub fn home(module: &str) -> &str {
    match module {
        "_argument_help" => "argparse",
        "_ast_nodes" => "ast",
        "_configparser_errors" => "configparser",
        "_counter" | "_mappings" => "collections",
        "_decimal_functions" => "decimal",
        "_event_loop" | "_task_sharing" | "_task_waiting" => "asyncio",
        "_exception_groups" => "builtins",
        "_files" => "_io",
        "_tar_records" => "tarfile",
        "_test_case" => "unittest",
        "_zip_records" => "zipfile",
        "_time_protocols" => "datetime",
        "_xml_reading" => "xml.etree.ElementTree",
        _ => module,
    }
}
