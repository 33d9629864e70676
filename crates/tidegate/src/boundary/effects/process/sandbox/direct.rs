//! A child whose writes go straight to the disk.

use std::path::Path;

use tidegate_capability::NormalPath;

use super::audit::{Audit, audit};
use super::mounts::mounts;
use super::survey::{Access, Node};
use super::{End, Job, Sandbox, unplanned};
use crate::boundary::effects::files::child;
use crate::boundary::effects::{Outcome, Reach, Shared};
use crate::threads::lock;

pub(super) fn run(bubblewrap: &Path, job: Job<'_>) -> Result<End, Outcome> {
    let (effects, context, boundary) = (job.effects, job.context, &*job.effects.boundary);
    let mut reach = Reach::new();
    let mut survey = lock(&boundary.surveyor).survey(boundary, context).map_err(unplanned)?;
    let hidden = survey.restrict_hard_links(boundary.settings.fs.hard_links, false);
    let mounts = mounts(&survey, &hidden).map_err(unplanned)?;
    for (path, root) in &survey.roots {
        describe_reach(path, root, false, boundary, &mut reach);
    }
    if !reach.is_empty() {
        context.child_starts(reach)?;
    }

    let end = Sandbox { bubblewrap, survey: &survey, hidden: &hidden, mounts: &mounts, layer: None }.run(job);

    let is_untouched = !context.carries_secret() && lock(&boundary.surveyor).is_current(&survey);
    let Audit { written, bytes, breaches } =
        if is_untouched { Audit::default() } else { audit(&survey, boundary, context) };
    // What was set aside, or could not be checked, is not on the audit's list.
    context.child_ended(breaches.is_empty().then_some(written));
    if let [first, rest @ ..] = &breaches[..] {
        let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
        return Err(Outcome::Breach(format!(
            "a child process wrote where the run may not: it {first}{more}"
        )));
    }
    effects.spend_written(bytes, context).map_err(Outcome::Limit)?;
    end
}

/// Adds each writable path that has none above it as an area, and takes down what the areas hold.
fn describe_reach(path: &NormalPath, node: &Node, in_area: bool, boundary: &Shared, reach: &mut Reach) {
    if !in_area && node.access == Access::Write {
        reach.add_area(boundary, path);
    }
    let in_area = in_area || node.access == Access::Write;
    if in_area {
        reach.note(boundary, path, &node.status);
    }
    for (name, entry) in node.entries() {
        if (reach.notes(&entry.status) || !in_area && entry.access == Access::Write)
            && let Ok(path) = child(path, name)
        {
            describe_reach(&path, entry, in_area, boundary, reach);
        }
    }
}
