//! `print`, `reveal` and `repr`.

use alloc::{boxed::Box, string::String, vec::Vec};

use tidegate_capability::Labels;

use crate::{
    builtins::{Args, Native},
    bytecode::Conversion,
    engine::{Heap, Printed, Res, Stream, Sym, Task, Value},
};

pub const NATIVES: &[Native] = &[
    Native::new("print", "*values, sep=, end=, file=, flush=", print)
        .or_task(|cx, args| Box::pin(print_task(cx, args))),
    Native::new("reveal", "*values", |cx, args| Line::revealing(cx).write(cx, args))
        .or_task(|cx, args| Box::pin(async { Line::revealing(cx).write_as_task(cx, args).await })),
    Native::new("repr", "object, /", |cx, args| {
        let mut text = String::new();
        cx.repr(args[0], &mut text)?;
        cx.new_str(text)
    })
    .or_task(|cx, args| {
        Box::pin(async {
            let text = cx.converted(args[0], Conversion::Repr).await?;
            cx.finish_text(text).await
        })
    }),
];

/// Each value is printed with its own labels, so that a secret hides only itself.
fn print(cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
    if let Some(file) = redirection(cx, args) {
        // The library's own text streams can't tell one write from several.
        if cx.own_attribute(file, Sym::AHEAD).is_some() && cx.is_library_class(cx.class_of(file)) {
            match whole_line(cx, args) {
                Ok(line) => {
                    return cx
                        .new_str(line)
                        .and_then(|line| Err(cx.hand_over("_objects", "write_to", &[file, line])));
                }
                Err(signal) if signal.as_limit().is_some() => return Err(signal),
                Err(_) => {}
            }
        }
        let values = cx.tuple_of(args.rest())?;
        // The library's files flush themselves before anything can see them.
        let flush = if cx.is_library_class(cx.class_of(file)) { Value::FALSE } else { args[3] };
        return Err(cx.hand_over("_objects", "print_to", &[file, values, args[0], args[1], flush]));
    }
    Line::new(cx, [args[0], args[1]]).write(cx, args)
}

fn whole_line(cx: &Heap, args: &Args<'_>) -> Res<String> {
    let mark = |given, default| if cx.is_none(given) { Ok(default) } else { cx.str(given) };
    let (separator, mut line) = (mark(args[0], " ")?, String::new());
    for (position, &value) in args.rest().iter().enumerate() {
        cx.write(if position > 0 { separator } else { "" }, &mut line)?;
        cx.text(value, &mut line)?;
    }
    cx.write(mark(args[1], "\n")?, &mut line).map(|()| line)
}

async fn print_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    // The plain code has found that `sys.stdout` is the run's own, which counts as having been read.
    redirection(cx, args);
    Line::new(cx, [args[0], args[1]]).write_as_task(cx, args).await
}

/// The file to print to, unless that is the run's own output.
fn redirection(cx: &Heap, args: &Args<'_>) -> Option<Value> {
    let redirected = cx
        .imported("sys", "stdout")
        .filter(|&out| !cx.imported("sys", "__stdout__").is_some_and(|own| cx.identical(out, own)));
    Some(args[2]).filter(|&file| !cx.is_none(file)).or(redirected)
}

/// What one call prints.
struct Line {
    text: String,
    /// Where each piece ends, its labels, and what it stands for.
    pieces: Vec<(usize, Labels, Printed)>,
    /// The labels on what led to the call.
    context: Labels,
    /// The arguments `sep` and `end`.
    punctuation: [Value; 2],
    reveals: bool,
}

impl Line {
    fn new(cx: &Heap, punctuation: [Value; 2]) -> Self {
        Self {
            text: String::new(),
            pieces: Vec::new(),
            context: cx.labels_read(),
            punctuation,
            reveals: false,
        }
    }

    fn revealing(cx: &Heap) -> Self {
        Self { reveals: true, ..Self::new(cx, [Value::NONE; 2]) }
    }

    fn write(mut self, cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
        for (position, &value) in args.rest().iter().enumerate() {
            self.separate(cx, position)?;
            let (written, labels) = cx.labels_of(|| cx.text(value, &mut self.text));
            written?;
            if !self.end_piece(cx, value, labels) {
                break;
            }
        }
        self.print(cx)
    }

    async fn write_as_task(mut self, cx: &mut Task, args: &Args<'_>) -> Res<Value> {
        for (position, &value) in args.rest().iter().enumerate() {
            self.separate(cx, position)?;
            let earlier = cx.set_labels_aside();
            cx.note_labels(self.context);
            let written = cx.text(value, &mut self.text).await;
            let labels = cx.labels_since(earlier);
            written?;
            if !self.end_piece(cx, value, labels) {
                break;
            }
        }
        self.print(cx)
    }

    /// Says whether there is room for more: what is past the limit will never be shown.
    fn end_piece(&mut self, cx: &Heap, value: Value, labels: Labels) -> bool {
        let (start, labels) = (self.pieces.last().map_or(0, |(end, ..)| *end), labels | self.context);
        let kind = match self.reveals {
            true => Printed::Revealed,
            // Nothing unlabelled is withheld, so its pieces may as well run together.
            false if labels.is_empty() => Printed::Wordless,
            false => cx.printed_kind(value, &self.text[start..]),
        };
        self.pieces.push((self.text.len(), labels, kind));
        self.text.len() <= cx.limits().output
    }

    fn punctuate(&mut self, cx: &Heap, given: Value, default: &str) -> Res<()> {
        let (written, labels) = cx
            .labels_of(|| cx.write(if cx.is_none(given) { default } else { cx.str(given)? }, &mut self.text));
        self.end_piece(cx, given, labels);
        written
    }

    fn separate(&mut self, cx: &Heap, position: usize) -> Res<()> {
        if position > 0 { self.punctuate(cx, self.punctuation[0], " ") } else { Ok(()) }
    }

    fn print(mut self, cx: &mut Heap) -> Res<Value> {
        self.punctuate(cx, self.punctuation[1], "\n")?;
        let mut start = 0;
        for (end, labels, kind) in self.pieces {
            cx.print(Stream::Out, &self.text[start..end], labels, kind)?;
            start = end;
        }
        Ok(Value::NONE)
    }
}
