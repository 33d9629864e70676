//! The answer to a request of which only parts are known.

use std::path::Path;

use tidegate_capability::{Capability, Data, Judge, NormalPath, Operation, Verdict};
use tidegate_vm::check::Request;

use super::{CheckedRequest, Explanation, Probe};
use crate::run::judges::JudgingContext;
use crate::{Failure, Policy, Runtime};

impl Runtime {
    pub(super) fn forecast(
        &self,
        mut request: Request,
        author: &[String],
        context: &JudgingContext,
    ) -> CheckedRequest {
        if matches!(request.capability, Capability::FsRead | Capability::FsWrite) {
            Self::normalise_paths(&mut request);
        }
        let (explanation, is_exact) = self.probe(&request, author, context);
        if let Some(explanation) = explanation.as_ref().filter(|_| request.target.is_some()) {
            request.target = Some(explanation.target.clone());
        }
        let bounds = self.shared.policy_file.as_ref().map(|policy| {
            policy.preview_in(
                Some(context),
                request.capability,
                request.target.as_deref(),
                &request.arguments,
                request.more_arguments,
            )
        });
        let probed = explanation.as_ref().map(Explanation::decision);
        let is_refused_outright = explanation
            .as_ref()
            .is_some_and(|explanation| matches!(explanation.by(), Judge::Floor | Judge::Scan));
        let (decision, certain) = match (probed, bounds) {
            (Some(Verdict::Deny), _) if is_exact || is_refused_outright => (Verdict::Deny, true),
            (Some(probed), Some((best, worst))) if is_exact => (probed, best == worst),
            // The guard, or another layer of the host's, is stricter than the file, at least for the probe.
            (Some(probed), Some((_, worst))) if probed > worst => (probed, false),
            (_, Some((best, worst))) => (best, best == worst),
            (Some(probed), None) => (probed, is_exact),
            (None, None) => (Verdict::Allow, false),
        };
        let given = explanation.as_ref().filter(|_| probed == Some(decision)).and_then(Explanation::reason);
        let reason = match decision {
            Verdict::Deny if given.is_none() => Some(format!("no rule allows {} here", request.capability)),
            _ => given.map(str::to_owned),
        };
        CheckedRequest {
            builtin: request.builtin,
            capability: request.capability,
            target: request.target,
            decision,
            reason,
            line: request.line,
            // A guess can't fail a check: the call may be to something else altogether.
            certain: certain && (request.is_named || decision == Verdict::Allow),
            guard: None,
            arguments: request.arguments,
            more_arguments: request.more_arguments,
        }
    }

    fn normalise_paths(request: &mut Request) {
        let normal = |path: &str| Some(NormalPath::from_script(path).ok()?.as_str().to_owned());
        request.target = request.target.as_deref().and_then(normal);
        for (_, value) in
            request.arguments.iter_mut().filter(|(name, _)| name == "path" || name == "destination")
        {
            *value = value.as_ref().and_then(Data::as_str).and_then(normal).map(Data::from);
        }
    }

    /// Puts what is known of a request to the real judges. Also gives whether that is all of it.
    fn probe(
        &self,
        request: &Request,
        author: &[String],
        context: &JudgingContext,
    ) -> (Option<Explanation>, bool) {
        let (probe, is_exact) = self.known_part(request, author, context);
        (probe.and_then(|probe| self.explain_one(&probe, None).ok()), is_exact)
    }

    pub(super) fn known_part(
        &self,
        request: &Request,
        author: &[String],
        context: &JudgingContext,
    ) -> (Option<Probe>, bool) {
        let (carried, implied): (Option<&[&str]>, &[&str]) = match request.capability {
            Capability::ToolInvoke | Capability::AgentCall | Capability::Syscall => (None, &[]),
            _ => (
                Some(&["content", "value", "method", "body", "argv", "input"]),
                &["path", "key", "name", "url"],
            ),
        };
        let Ok(mut probe) =
            Probe::new(request.capability.name(), request.target.as_deref().unwrap_or_default())
        else {
            return (None, false);
        };
        (probe.author, probe.context) = (author.to_vec(), Some(context.clone()));
        let may_change =
            |policy: &Policy| policy.rests_on_results(request.capability, request.target.as_deref());
        let mut is_exact =
            !request.more_arguments && !self.shared.policy_file.as_ref().is_some_and(may_change);
        for (name, value) in request.arguments.iter().filter(|(name, _)| !implied.contains(&name.as_str())) {
            match value.as_ref().filter(|_| carried.is_none_or(|carried| carried.contains(&name.as_str()))) {
                Some(value) => probe = probe.argument(name, value.clone()),
                None => is_exact = false,
            }
        }
        probe.context = probe.context.map(|context| context.partial(!is_exact));
        (Some(probe), is_exact)
    }

    /// Whether the floor and the policy file leave a script some way to write the host's `path`.
    #[doc(hidden)]
    pub fn may_write(&self, path: &Path) -> bool {
        self.shared.boundary.spellings(path).iter().any(|path| {
            let probe = Probe::new(Capability::FsWrite.name(), path.as_str());
            let by = probe.and_then(|probe| self.explain(&probe)).map(|explanation| explanation.by());
            let best =
                |policy: &Policy| policy.preview(Capability::FsWrite, Some(path.as_str()), &[], true).0;
            !matches!(by, Ok(Judge::Floor))
                && self.shared.policy_file.as_ref().map(best) != Some(Verdict::Deny)
        })
    }

    /// Why no run could make this call fit its tool's schema.
    pub(super) fn schema_mismatch(&self, request: &Request) -> Option<Failure> {
        let name = request.target.clone().filter(|_| !request.more_arguments)?;
        let callee = match request.capability {
            Capability::ToolInvoke => Operation::Tool { name, arguments: Data::Null },
            Capability::AgentCall => Operation::Agent { name, payload: Data::Null, schema: None },
            Capability::Syscall => Operation::Syscall { name, payload: Data::Null },
            _ => return None,
        };
        let tool = self.shared.toolbox.find(&callee)?;
        let unknown: Vec<&str> = request
            .arguments
            .iter()
            .filter(|(_, value)| value.is_none())
            .map(|(name, _)| name.as_str())
            .collect();
        let arguments = Data::map(
            request.arguments.iter().map(|(name, value)| (name.as_str(), value.clone().unwrap_or_default())),
        );
        let mismatch = tool.input.as_ref()?.validate_known(&arguments, &unknown).err()?;
        let message = format!("the arguments of {} don't fit its schema: {mismatch}", tool.spec.name);
        Some(Failure { line: Some(request.line), ..Failure::new("TypeError", message) })
    }
}
