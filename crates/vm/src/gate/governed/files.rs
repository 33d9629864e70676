//! `fs.read` and `fs.write`.

use alloc::vec::Vec;

use tidegate_capability::{Extent, Limits, NormalPath, Operation, WriteMode};

use super::{draft::Draft, scratch};
use crate::{
    boundary::Keys,
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value},
    gate::ResultForm,
};

/// How much of a large file one request is for, at most.
const PIECE: usize = 4 << 20;
/// A piece is read with this much of what precedes it, so that the rest of a private key is seen with its heading.
const LOOK_BACK: usize = 64 << 10;

pub(super) const NATIVES: &[Native] = &[
    Native::new("read_file", "path", |cx, args| {
        on_path(cx, args, "read_file", ResultForm::Text, |path| Operation::ReadFile {
            path,
            extent: Extent::Whole,
        })
    }),
    Native::new("read_bytes", "path, *, _start=, _unless_large=", read_bytes),
    Native::new("list_dir", "path=", |cx, args| {
        on_path(cx, args, "list_dir", ResultForm::AsItIs, |path| Operation::ListDir { path, kinds: false })
    }),
    Native::new("_host.scan_dir", "path=", |cx, args| {
        on_path(cx, args, "_host.scan_dir", ResultForm::AsItIs, |path| Operation::ListDir {
            path,
            kinds: true,
        })
    }),
    Native::new("path_exists", "path", |cx, args| {
        on_path(cx, args, "path_exists", ResultForm::AsItIs, |path| Operation::PathExists { path })
    }),
    Native::new("hash_file", "path", |cx, args| {
        on_path(cx, args, "hash_file", ResultForm::AsItIs, |path| Operation::HashFile { path })
    }),
    Native::new("stat_file", "path, follow_symlinks=", stat_file),
    Native::new("write_file", "path, content", |cx, args| write(cx, args, "write_file", WriteMode::Replace)),
    Native::new("append_file", "path, content", |cx, args| write(cx, args, "append_file", WriteMode::Append)),
    Native::new("_host.open_write", "path, mode", open_write),
    Native::new("make_dir", "path, parents=, exist_ok=", make_dir),
    Native::new("remove_file", "path", |cx, args| {
        on_path(cx, args, "remove_file", ResultForm::AsItIs, |path| Operation::RemoveFile { path })
    }),
    Native::new("remove_dir", "path", |cx, args| {
        on_path(cx, args, "remove_dir", ResultForm::AsItIs, |path| Operation::RemoveDir { path })
    }),
    Native::new("rename_file", "path, destination", rename_file),
];

/// Parses a call with `parse`, and performs it, unless it is about a temporary file.
fn govern(
    cx: &mut Heap,
    args: &Args,
    builtin: &'static str,
    parse: impl FnOnce(&mut Draft<'_>) -> Res<(Operation, ResultForm)>,
) -> Res<Value> {
    let mut draft = Draft::new(cx, builtin, Keys::AsInJson);
    let (operation, form) = parse(&mut draft)?;
    let call = draft.finish(operation, form);
    scratch::divert(cx, args, &call.0)?;
    call.perform(cx)
}

/// A builtin whose only argument is a path, by default the workspace.
fn on_path(
    cx: &mut Heap,
    args: &Args,
    builtin: &'static str,
    form: ResultForm,
    operation: fn(NormalPath) -> Operation,
) -> Res<Value> {
    govern(cx, args, builtin, |draft| {
        let path =
            draft.target(|draft| args.get(0).map_or(Ok(NormalPath::workspace()), |path| draft.path(path)))?;
        Ok((operation(path), form))
    })
}

/// The size above which a file object works in pieces. It leaves room for what a value takes beside its bytes.
pub(crate) fn largest_small_file(limits: &Limits) -> usize {
    limits.value_size.saturating_sub(64).min(limits.memory / 8).max(1)
}

/// A file object gives the options. It gets a small file whole, and for a large one the size and then pieces.
fn read_bytes(cx: &mut Heap, args: &Args) -> Res<Value> {
    let small = largest_small_file(cx.limits());
    govern(cx, args, "read_bytes", |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        let start = draft.option(|draft| args.get(1).map(|start| draft.cx.int(start)).transpose())?;
        let (extent, form) = match start.map(u64::try_from) {
            None if draft.flag(args.get(2), false)? => (Extent::UnlessOver(small), ResultForm::Bytes),
            None => (Extent::Whole, ResultForm::Bytes),
            Some(Ok(start)) => {
                let before = start.min(LOOK_BACK as u64) as usize;
                let length = before + (small / 8).clamp(LOOK_BACK, PIECE);
                (Extent::Piece(start - before as u64, length), ResultForm::BytesFrom(before))
            }
            Some(Err(_)) => return Err(Signal::value_error("a piece of a file can't start before it")),
        };
        Ok((Operation::ReadFile { path, extent }, form))
    })
}

fn stat_file(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, args, "stat_file", |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        Ok((Operation::Stat { path, follow_symlinks: draft.flag(args.get(1), true)? }, ResultForm::AsItIs))
    })
}

fn write(cx: &mut Heap, args: &Args, builtin: &'static str, mode: WriteMode) -> Res<Value> {
    govern(cx, args, builtin, |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        let content = draft.argument(|draft| draft.content(args[1]))?;
        Ok((Operation::WriteFile { path, content, mode }, ResultForm::AsItIs))
    })
}

fn open_write(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, args, "_host.open_write", |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        let mode = match draft.option(|draft| draft.cx.str(args[1]))? {
            "w" => WriteMode::Replace,
            "a" => WriteMode::Append,
            "x" => WriteMode::CreateNew,
            _ => return Err(Signal::value_error("the mode must be 'w', 'a' or 'x'")),
        };
        Ok((Operation::OpenForWrite { path, mode }, ResultForm::AsItIs))
    })
}

fn make_dir(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, args, "make_dir", |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        let (parents, exist_ok) = (draft.flag(args.get(1), true)?, draft.flag(args.get(2), true)?);
        Ok((Operation::MakeDir { path, parents, exist_ok }, ResultForm::AsItIs))
    })
}

fn rename_file(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, args, "rename_file", |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        let destination = draft.target(|draft| draft.path(args[1]))?;
        Ok((Operation::Rename { path, destination, below: Vec::new() }, ResultForm::AsItIs))
    })
}
