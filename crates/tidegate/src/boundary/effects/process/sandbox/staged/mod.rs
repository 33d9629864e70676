//! Showing a child the staged writes, and staging its own.
//!
//! The child sees each root through an overlayfs mount. The lower layer is the real folder, which is
//! never written. The upper layer is a temporary folder: the staged writes are copied into it before
//! the child starts, and what differs there afterwards is what the child wrote.

mod harvest;
mod layer;
mod scratch;

use std::path::Path;
use std::sync::Arc;

pub(in crate::boundary::effects) use layer::Layer;
use rustix::process::{getgid, getuid};
pub(super) use scratch::scratch_folders;

use super::layout::Options;
use super::mounts::{Mount, mounts};
use super::survey::{DEEPEST, Judge, Node, Survey};
use super::{End, Job, Sandbox, unplanned};
use crate::boundary::effects::files::{Fault, Kind, Tree};
use crate::boundary::effects::staging::Overlay;
use crate::boundary::effects::{Outcome, Shared, Staging};
use crate::threads::lock;

/// `volatile` spares the sync of a whole file system as the mount goes.
const MOUNT_OPTIONS: &str = "userxattr,volatile,index=off";

pub(super) fn run(bubblewrap: &Path, staging: &Staging, job: Job<'_>) -> Result<End, Outcome> {
    let (effects, context, boundary) = (job.effects, job.context, &*job.effects.boundary);
    // The children of one overlay take turns. Its layer is put back only if all goes well.
    let mut kept = lock(&staging.layer);
    let mut layer = kept.take().map_or_else(|| Layer::new(boundary), Ok).map_err(unplanned)?;
    let mut survey = lock(&boundary.surveyor).survey(boundary, context).map_err(unplanned)?;
    let hidden = survey.restrict_hard_links(boundary.settings.fs.hard_links, true);
    let overlay = lock(&staging.overlay);
    add_staged(&mut survey, &overlay, &Judge::of_staged(&*overlay, boundary, context)).map_err(unplanned)?;
    let mounts = mounts(&survey, &hidden).map_err(unplanned)?;
    layer.prepare(&overlay, &survey, &mounts, boundary, context).map_err(unplanned)?;
    drop(overlay);

    let sandbox =
        Sandbox { bubblewrap, survey: &survey, hidden: &hidden, mounts: &mounts, layer: Some(&layer) };
    let end = sandbox.run(job)?;
    if !matches!(end, End::Limit(_)) {
        harvest::stage(&mut layer, &survey, &mut lock(&staging.overlay), effects, context)
            .map_err(not_staged)?;
        // A cache has no labels, and the next child's output would not be secret.
        *kept = (!context.carries_secret()).then_some(layer);
    }
    Ok(end)
}

fn not_staged(fault: Fault) -> Outcome {
    match fault {
        Fault::Limit(limit) => Outcome::Limit(limit),
        other => Outcome::Refused(format!("nothing that the command wrote was staged: {other}")),
    }
}

/// Changes a survey of the disk into one of the workspace as the run sees it.
fn add_staged(survey: &mut Survey, overlay: &Overlay, judge: &Judge<'_>) -> Result<(), Fault> {
    for (path, _) in overlay.staged() {
        let Some((root, rest)) = survey.roots.iter_mut().find_map(|(at, root)| Some((root, path.below(at)?)))
        else {
            continue;
        };
        let mut names: Vec<_> = rest.split('/').collect();
        let name = names.pop().unwrap_or_default();
        if names.len() >= DEEPEST {
            return Err(Fault::Refused(format!("a staged path is nested in over {DEEPEST} folders")));
        }
        root.is_staged = true;
        let folder = names.into_iter().try_fold(root, |folder, name| {
            let node = folder.entries_mut()?.get_mut(name)?;
            node.is_staged = true;
            Some(node)
        });
        let Some(entries) = folder.and_then(Node::entries_mut) else { continue };
        let old = entries.remove(name);
        let Some(status) = overlay.find(path)? else { continue };
        let mut node = match old {
            Some(old) if old.status.kind == Kind::Folder && status.kind == Kind::Folder => old,
            _ => {
                let mut node = judge.node(path, status, None);
                node.below = (status.kind == Kind::Folder).then(Arc::default);
                node
            }
        };
        node.is_staged = true;
        entries.insert(name.into(), node);
    }
    Ok(())
}

/// The arguments that make bubblewrap mount the overlays and then run whatever follows.
///
/// Bubblewrap can mount one itself only from 0.11. So a first one makes a user namespace in which
/// `mount` may, and the sandbox proper is made inside that, where `options` give it the user's own id back.
pub(super) fn mounting(
    layer: &Layer,
    mounts: &[Mount<'_>],
    options: &mut Options,
    boundary: &Shared,
) -> Result<Vec<String>, Fault> {
    let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let mut arguments =
        words("--unshare-user --uid 0 --gid 0 --cap-add ALL --die-with-parent --dev-bind / /");
    let (scratch, mut script) = (layer.folder().to_string_lossy(), "PATH=/usr/bin:/bin".to_owned());
    for (number, root) in boundary.roots.iter().enumerate() {
        if mounts.iter().any(|mount| Layer::serves(mount) && mount.path.below(&root.at).is_some()) {
            let handle = options.pass(boundary.disk.handle(&root.at, &boundary.disk.status(&root.at)?)?);
            arguments.extend(["--ro-bind-fd".to_owned(), handle, format!("{scratch}/{number}/lower")]);
            let layers = format!("lowerdir={number}/lower,upperdir={number}/upper,workdir={number}/work");
            script +=
                &format!(" && mount -n -i -t overlay -o {MOUNT_OPTIONS},{layers} overlay {number}/merged");
        }
    }
    script += " && exec \"$@\"";
    arguments.extend(["--chdir", &scratch, "--", "/bin/sh", "-c", &script, "sh"].map(str::to_owned));
    options.add(["--uid", &getuid().as_raw().to_string(), "--gid", &getgid().as_raw().to_string()]);
    Ok(arguments)
}
