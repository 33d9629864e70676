//! The files and values that the operator names on the command line.

use std::io::{self, Read};
use std::path::Path;

use tidegate::internal::read_json;
use tidegate::{Limits, Policy, RunOptions};

use crate::arguments::Run;
use crate::failure::Failure;

pub struct Source {
    /// For tracebacks and the list of runs.
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn of(options: &Run, limits: &Limits) -> Result<Self, Failure> {
        match (&options.code, &options.file) {
            (Some(code), _) => Ok(Self { name: "<code>".to_owned(), text: code.clone() }),
            (None, file) => Self::read(file.as_deref().unwrap_or(Path::new("-")), limits),
        }
    }

    pub fn read(path: &Path, limits: &Limits) -> Result<Self, Failure> {
        // Enough to be over the limit, which the runtime then reports as it does for any host.
        let most = limits.source_size.saturating_add(8);
        let (name, bytes) = match path == Path::new("-") {
            true => ("<stdin>".to_owned(), read_up_to(io::stdin().lock(), most)),
            false => (path.display().to_string(), open(path).and_then(|file| read_up_to(file, most))),
        };
        let bytes = bytes.map_err(|error| unreadable(&name, &error))?;
        let text = match bytes.len() == most {
            true => String::from_utf8_lossy(&bytes).into_owned(),
            false => decode(bytes, &name)?,
        };
        Ok(Self { name, text })
    }
}

/// A configuration file, such as the mock tools.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    const LARGEST: usize = 256 << 20;
    let name = path.display().to_string();
    let bytes = open(path)
        .and_then(|file| read_up_to(file, LARGEST + 1))
        .map_err(|error| unreadable(&name, &error))?;
    if bytes.len() > LARGEST {
        return Err(Failure::usage(format!("{name} is larger than {} MiB", LARGEST >> 20)));
    }
    decode(bytes, &name)
}

#[expect(clippy::disallowed_methods, reason = "the operator names these files, and no script does")]
fn open(path: &Path) -> io::Result<std::fs::File> {
    std::fs::File::open(path)
}

fn read_up_to(reader: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(8192);
    reader.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(name: &str, error: &io::Error) -> Failure {
    Failure::usage(format!("can't read {name}: {error}"))
}

fn decode(bytes: Vec<u8>, name: &str) -> Result<String, Failure> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|byte| **byte == b'\n').count();
        Failure::usage(format!("{name}, line {line}: this is not UTF-8 text; save the file as UTF-8"))
    })
}

/// Splits `NAME=VALUE`.
pub fn assignment<'a>(option: &str, text: &'a str) -> Result<(&'a str, &'a str), Failure> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    parts.ok_or_else(|| Failure::usage(format!("{option} {text}: write a name, `=` and a value")))
}

/// Adds each `--input NAME=JSON`.
pub fn with_inputs(mut options: RunOptions, inputs: &[String]) -> Result<RunOptions, Failure> {
    let mut names = Vec::new();
    for input in inputs {
        let (name, json) = assignment("--input", input)?;
        if name.starts_with(char::is_numeric) || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return Err(Failure::usage(format!("--input {name}: that can't be the name of a variable")));
        }
        if names.contains(&name) {
            return Err(Failure::usage(format!("--input {name} is given twice")));
        }
        names.push(name);
        let value = read_json(json.trim_start_matches('\u{feff}')).map_err(|error| {
            Failure::usage(format!(
                "--input {name}: {error}\nhelp: the value is JSON; text needs quotes, as in '{name}=\"text\"'"
            ))
        })?;
        options = options.labelled_input(name, value.into());
    }
    Ok(options)
}

/// Adds each `--author LABEL`. A misspelt label would guard nothing, so it is refused.
pub fn with_author(options: RunOptions, labels: &[String], policy: &Policy) -> Result<RunOptions, Failure> {
    labels.iter().try_fold(options, |options, label| {
        policy.check_label(label).map_err(|error| Failure::usage(format!("--author: {error}")))?;
        Ok(options.author(label))
    })
}

/// Each `--user-said`.
pub fn with_words(options: RunOptions, said: &[String]) -> RunOptions {
    said.iter().fold(options, |options, words| options.user_said(words))
}
