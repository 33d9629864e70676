#![expect(clippy::disallowed_methods, reason = "the tests lay out their own folders")]

use std::fs;
use std::path::Path;

use tidegate_capability::{NormalPath, WriteMode};

use super::StageError;
use crate::boundary::effects::Boundary;
use crate::boundary::effects::files::{Fault, Kind, Tree, child, read_all};
use crate::boundary::settings::BoundarySettings;

fn boundary(folder: &Path) -> Boundary {
    fs::write(folder.join("a.txt"), "alpha").unwrap();
    fs::create_dir(folder.join("old")).unwrap();
    Boundary::open(Some(folder), &BoundarySettings::default().stage_writes(), &[], &[], None).unwrap()
}

/// Each path below `folder`, with a file's content.
fn contents(tree: &dyn Tree, folder: &NormalPath) -> Vec<(NormalPath, Option<Vec<u8>>)> {
    let mut found = Vec::new();
    for (name, kind) in tree.list(folder).unwrap_or_default() {
        let path = child(folder, &name).unwrap();
        found.extend(contents(tree, &path));
        let content =
            (kind == Kind::File).then(|| read_all(&mut *tree.open(&path).unwrap(), 1 << 20).unwrap());
        found.push((path, content));
    }
    found.sort();
    found
}

#[test]
fn version_1_is_still_read_and_a_later_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("a.txt", folder.path().join("link")).unwrap();
    let boundary = boundary(folder.path());
    let records: Vec<_> = include_str!("version-1.jsonl").lines().map(String::from).collect();
    assert_eq!(
        boundary.resume(&records).unwrap().apply(&Default::default(), true).unwrap(),
        ["a.txt", "link", "new", "old"]
    );
    let path = |text| NormalPath::parse(text).unwrap();
    assert_eq!(
        contents(&boundary.0.disk, &path(".")),
        [(path("a.txt"), Some(b"alpha beta".into())), (path("new"), None)]
    );
    assert!(matches!(boundary.resume(&[r#"{"version":3}"#.to_owned()]), Err(StageError::Newer(3))));
    assert!(matches!(boundary.resume(&["{".to_owned()]), Err(StageError::Damaged(_))));
}

#[test]
fn version_2_is_read() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let (boundary, file) = (boundary(folder.path()), folder.path().join("a.txt"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    let records: Vec<_> = include_str!("version-2.jsonl").lines().map(String::from).collect();
    boundary.resume(&records).unwrap().apply(&Default::default(), true).unwrap();
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o755);
    assert_eq!(fs::read_link(folder.path().join("old")).unwrap(), Path::new("a.txt"));
}

fn change(tree: &mut dyn Tree, choice: usize, path: &NormalPath, other: &NormalPath) -> Result<(), Fault> {
    match choice {
        0..3 => tree.write(
            path,
            other.as_str().as_bytes(),
            [WriteMode::Replace, WriteMode::Append, WriteMode::CreateNew][choice],
        ),
        3 | 4 => tree.make_folder(path),
        5 => tree.remove_file(path),
        6 => tree.remove_folder(path),
        _ if path == other => Ok(()),
        _ => {
            let below: Vec<_> =
                contents(tree, path).iter().map(|(found, _)| found.below(path).unwrap().to_owned()).collect();
            tree.rename(path, other, &below)
        }
    }
}

#[test]
fn the_overlay_behaves_as_the_disk_does_and_applying_twice_is_harmless() {
    let paths = ["a.txt", "old", "b", "old/b", "b/b", "a.txt/b", "old/b/c", "old-b"]
        .map(|text| NormalPath::parse(text).unwrap());
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let top = NormalPath::workspace();
    for round in 0..40 {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let [staged, direct] = folders.each_ref().map(|folder| boundary(folder.path()));
        let (mut overlay, mut disk) = (super::Overlay::new(staged.0.disk.clone()), direct.0.disk.clone());
        for _ in 0..25 {
            let (choice, path, other) = (below(9), &paths[below(paths.len())], &paths[below(paths.len())]);
            let results = (change(&mut overlay, choice, path, other), change(&mut disk, choice, path, other));
            assert_eq!(
                results.0.is_ok(),
                results.1.is_ok(),
                "round {round}: {choice} {path} {other}: {results:?}"
            );
            assert_eq!(contents(&overlay, &top), contents(&disk, &top), "round {round}");
        }
        let records = overlay.take_records();
        for _ in 0..2 {
            staged.resume(&records).unwrap().apply(&Default::default(), true).unwrap();
            assert_eq!(contents(&staged.0.disk, &top), contents(&disk, &top), "round {round}");
        }
    }
}
