//! Holding a call's arguments, and then its result, to their schemas.

use tidegate_capability::{Data, Labelled};
use tidegate_vm::machine::Attachment;

use super::{Tool, ToolError, ToolResult};
use crate::Cancellation;
use crate::threads::contain;
use crate::tools::schema::Schema;

pub(super) type Reader = std::sync::Arc<dyn Fn(&Data) -> Result<Reading, String> + Send + Sync>;

/// What a tool's reader made of a call's arguments.
pub struct Reading {
    /// The host's objects, for the tool.
    pub built: Attachment,
    /// The same as plain data, for the policy: the same names, in the same order.
    pub arguments: Data,
}

/// A call whose arguments fit.
#[derive(Default)]
pub(crate) struct Admission {
    pub(crate) built: Attachment,
    /// What the script wants the answer to fit.
    pub(crate) wanted: Option<Schema>,
}

impl Tool {
    /// Checks a call's arguments. Also gives them as the tool will get them, if that is another form.
    pub(crate) fn admit(
        &self,
        arguments: &Data,
        wanted: Option<&Data>,
        signal: &Cancellation,
    ) -> Result<(Admission, Option<Data>), String> {
        let admit = || {
            let wanted = wanted.map(Schema::whole).transpose();
            let wanted =
                wanted.map_err(|fault| format!("the schema for its answer can't be enforced: {fault}"))?;
            if let Some(schema) = &self.input {
                schema.validate(arguments, signal).map_err(|mismatch| mismatch.to_string())?;
            }
            let Some(read) = &self.reader else { return Ok((Admission { built: None, wanted }, None)) };
            let Reading { built, arguments: read } = read(arguments)?;
            // Labels go by an argument's place.
            if names(&read) != names(arguments) {
                return Err("its arguments can't be read in this form: pass each by name".to_owned());
            }
            Ok((Admission { built, wanted }, Some(read).filter(|read| read != arguments)))
        };
        let admitted =
            contain(admit).unwrap_or_else(|_| Err("its arguments could not be checked".to_owned()));
        admitted.map_err(|problem| format!("{}(): {problem}", self.spec.name))
    }

    /// Checks a result against the tool's schema and the script's, and labels it.
    pub(crate) fn conclude(
        &self,
        result: Labelled,
        wanted: Option<&Schema>,
        signal: &Cancellation,
    ) -> ToolResult {
        for schema in self.output.iter().chain(wanted) {
            schema.validate(result.data(), signal).map_err(|mismatch| {
                ToolError::new(format!("the result of {} doesn't fit its schema: {mismatch}", self.spec.name))
            })?;
        }
        let result = self.labels.iter().fold(result, |result, (path, label)| result.label_at(path, label));
        Ok(if self.vouched { result.vouched() } else { result })
    }
}

fn names(arguments: &Data) -> Option<Vec<&String>> {
    Some(arguments.as_map()?.iter().map(|(name, _)| name).collect())
}
