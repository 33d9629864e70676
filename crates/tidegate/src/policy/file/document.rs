//! The text of one policy file, and where it came from.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::policy::error::printable;
use crate::policy::{FileText, PolicyError};

const LARGEST_FILE: usize = 8 << 20;

pub(in crate::policy) struct Document {
    pub(super) file: FileText,
    /// As the operator wrote it.
    given: Option<PathBuf>,
    pub(super) absolute: Option<PathBuf>,
}

impl Document {
    pub fn of_text(name: Option<&str>, text: &str) -> Result<Self, PolicyError> {
        if text.len() > LARGEST_FILE {
            return Err(too_large());
        }
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        Ok(Self { file: FileText { name: name.map(str::to_owned), text }, given: None, absolute: None })
    }

    /// Several files are each given a name: the file's own, or its whole path where two have the same.
    pub fn of_files(paths: &[PathBuf]) -> Result<Vec<Self>, PolicyError> {
        let mut documents: Vec<Self> = Vec::new();
        for path in paths {
            let mut document = Self::load(path).map_err(|error| error.in_file(path))?;
            if documents.iter().any(|earlier| earlier.absolute == document.absolute) {
                return Err(PolicyError::new("this policy file is given twice").in_file(path));
            }
            let is_alone = paths.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
            let name = path.file_name().filter(|_| is_alone).unwrap_or(path.as_os_str());
            document.file.name = (paths.len() > 1).then(|| printable(&name.to_string_lossy()));
            documents.push(document);
        }
        Ok(documents)
    }

    fn load(path: &Path) -> Result<Self, PolicyError> {
        let unreadable = |error: std::io::Error| PolicyError::new(format!("can't read the policy: {error}"));
        let mut bytes = Vec::new();
        #[expect(
            clippy::disallowed_methods,
            reason = "the operator names this file, and no script is running"
        )]
        let file = std::fs::File::open(path).map_err(unreadable)?;
        file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() > LARGEST_FILE {
            return Err(too_large());
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| PolicyError::new("the policy is not UTF-8 text").with_help("save it as UTF-8"))?;
        let absolute = Some(std::path::absolute(path).map_err(unreadable)?);
        Ok(Self { given: Some(path.to_owned()), absolute, ..Self::of_text(None, &text)? })
    }

    /// Does some of the reading, and gives any fault its line and its file.
    pub(super) fn blaming<T>(&self, work: impl FnOnce() -> Result<T, PolicyError>) -> Result<T, PolicyError> {
        work().map_err(|error| {
            self.given.iter().fold(error.quoting(&self.file.text), |error, path| error.in_file(path))
        })
    }
}

fn too_large() -> PolicyError {
    PolicyError::new(format!("a policy may be at most {} MiB", LARGEST_FILE >> 20))
}
