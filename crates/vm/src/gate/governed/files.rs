//! `fs.read` and `fs.write`.

use alloc::vec::Vec;

use tidegate_capability::{NormalPath, Operation, WriteMode};

use super::draft::govern;
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value},
    gate::ResultForm,
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("read_file", "path", |cx, args| {
        on_path(cx, args, "read_file", ResultForm::Text, |path| Operation::ReadFile { path })
    }),
    Native::new("read_bytes", "path", |cx, args| {
        on_path(cx, args, "read_bytes", ResultForm::Bytes, |path| Operation::ReadFile { path })
    }),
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

/// A builtin whose only argument is a path, by default the workspace.
fn on_path(
    cx: &mut Heap,
    args: &Args,
    builtin: &'static str,
    form: ResultForm,
    operation: fn(NormalPath) -> Operation,
) -> Res<Value> {
    govern(cx, builtin, |draft| {
        let path =
            draft.target(|draft| args.get(0).map_or(Ok(NormalPath::workspace()), |path| draft.path(path)))?;
        Ok((operation(path), form))
    })
}

fn stat_file(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "stat_file", |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        Ok((Operation::Stat { path, follow_symlinks: draft.flag(args.get(1), true)? }, ResultForm::AsItIs))
    })
}

fn write(cx: &mut Heap, args: &Args, builtin: &'static str, mode: WriteMode) -> Res<Value> {
    govern(cx, builtin, |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        let content = draft.argument(|draft| draft.content(args[1]))?;
        Ok((Operation::WriteFile { path, content, mode }, ResultForm::AsItIs))
    })
}

fn open_write(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "_host.open_write", |draft| {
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
    govern(cx, "make_dir", |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        let (parents, exist_ok) = (draft.flag(args.get(1), true)?, draft.flag(args.get(2), true)?);
        Ok((Operation::MakeDir { path, parents, exist_ok }, ResultForm::AsItIs))
    })
}

fn rename_file(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "rename_file", |draft| {
        let path = draft.target(|draft| draft.path(args[0]))?;
        let destination = draft.target(|draft| draft.path(args[1]))?;
        Ok((Operation::Rename { path, destination, below: Vec::new() }, ResultForm::AsItIs))
    })
}
