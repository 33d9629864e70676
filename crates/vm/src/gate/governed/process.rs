//! `subprocess`.

use alloc::{boxed::Box, string::String, vec::Vec};

use tidegate_capability::{Command, Data, NormalPath, Operation};

use super::draft::{Draft, govern};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value, View},
    gate::ResultForm,
};

pub(super) const NATIVES: &[Native] = &[Native::new(
    "subprocess_run",
    "argv, *, input=, cwd=, env=, timeout=, text=, merge_stderr=",
    subprocess_run,
)];

fn subprocess_run(cx: &mut Heap, args: &Args) -> Res<Value> {
    govern(cx, "subprocess_run", |draft| {
        let argv = draft.argument(|draft| argv(draft, args[0]))?;
        let input = draft.optional(
            |draft| draft.given(args.get(1)).map_or(Ok(Data::Null), |input| draft.content(input)),
            |input| !input.is_null(),
        )?;
        let cwd = draft.optional(
            |draft| draft.given(args.get(2)).map_or(Ok(NormalPath::workspace()), |cwd| draft.path(cwd)),
            |cwd| cwd.as_str() != ".",
        )?;
        let env = draft.optional(|draft| draft.pairs(args.get(3)), |env| !env.is_empty())?;
        if env
            .iter()
            .any(|(name, value)| name.is_empty() || name.contains(['=', '\0']) || value.contains('\0'))
        {
            return Err(Signal::value_error("illegal environment variable name or value"));
        }
        let timeout = draft.timeout(args.get(4))?;
        let (text, merge_stderr) = (draft.flag(args.get(5), true)?, draft.flag(args.get(6), false)?);
        let command = Command { argv, input, cwd, env, timeout, merge_stderr };
        Ok((Operation::Subprocess(Box::new(command)), ResultForm::Process { text }))
    })
}

fn argv(draft: &mut Draft<'_>, value: Value) -> Res<Vec<String>> {
    /// Each word that is a `Path` is converted in a copy of the list, so their number must be modest.
    const MOST_WORDS: usize = 4096;

    let (View::List(words) | View::Tuple(words)) = draft.cx.view(value) else {
        return Err(Signal::type_error(
            "there is no shell: give the command as a list, such as [\"git\", \"status\"]",
        ));
    };
    if words.is_empty() || words.len() > MOST_WORDS {
        return Err(Signal::value_error(alloc::format!("a command needs 1 to {MOST_WORDS} words")));
    }
    let mut argv = Vec::with_capacity(words.len());
    for word in words {
        let word = if argv.is_empty() { draft.program(value, *word) } else { draft.path_text(*word) };
        let word = word.map_err(|signal| signal.within(value))?;
        if word.contains('\0') {
            return Err(Signal::value_error("embedded null byte"));
        }
        argv.push(draft.export.text(word)?);
    }
    Ok(argv)
}
