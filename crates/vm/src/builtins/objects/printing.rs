//! `print` and `repr`.

use alloc::{boxed::Box, string::String, vec::Vec};

use tidegate_capability::Labels;

use crate::{
    builtins::{Args, Native},
    bytecode::Conversion,
    engine::{Heap, Res, Stream, Task, Value},
};

pub const NATIVES: &[Native] = &[
    Native::new("print", "*values, sep=, end=, file=, flush=", print)
        .or_task(|cx, args| Box::pin(print_task(cx, args))),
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
        let values = cx.tuple_of(args.rest())?;
        return Err(cx.hand_over("_objects", "print_to", &[file, values, args[0], args[1]]));
    }
    let mut line = Line::new(cx);
    for (position, &value) in args.rest().iter().enumerate() {
        line.separate(cx, args, position)?;
        let (written, labels) = cx.labels_of(|| cx.text(value, &mut line.text));
        written?;
        if !line.end_piece(cx, labels) {
            break;
        }
    }
    line.print(cx, args)
}

async fn print_task(cx: &mut Task, args: &Args<'_>) -> Res<Value> {
    // The plain code has found that `sys.stdout` is the run's own, which counts as having been read.
    redirection(cx, args);
    let mut line = Line::new(cx);
    for (position, &value) in args.rest().iter().enumerate() {
        line.separate(cx, args, position)?;
        let earlier = cx.set_labels_aside();
        cx.note_labels(line.context);
        let written = cx.text(value, &mut line.text).await;
        let labels = cx.labels_since(earlier);
        written?;
        if !line.end_piece(cx, labels) {
            break;
        }
    }
    line.print(cx, args)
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
    /// Where each piece ends, and its labels.
    pieces: Vec<(usize, Labels)>,
    /// The labels on what led to the call.
    context: Labels,
}

impl Line {
    fn new(cx: &Heap) -> Self {
        Self { text: String::new(), pieces: Vec::new(), context: cx.labels_read() }
    }

    /// Says whether there is room for more: what is past the limit will never be shown.
    fn end_piece(&mut self, cx: &Heap, labels: Labels) -> bool {
        self.pieces.push((self.text.len(), labels | self.context));
        self.text.len() <= cx.limits().output
    }

    fn punctuate(&mut self, cx: &Heap, given: Value, default: &str) -> Res<()> {
        let (written, labels) = cx
            .labels_of(|| cx.write(if cx.is_none(given) { default } else { cx.str(given)? }, &mut self.text));
        self.end_piece(cx, labels);
        written
    }

    fn separate(&mut self, cx: &Heap, args: &Args<'_>, position: usize) -> Res<()> {
        if position > 0 { self.punctuate(cx, args[0], " ") } else { Ok(()) }
    }

    fn print(mut self, cx: &mut Heap, args: &Args<'_>) -> Res<Value> {
        self.punctuate(cx, args[1], "\n")?;
        let mut start = 0;
        for (end, labels) in self.pieces {
            cx.print(Stream::Out, &self.text[start..end], labels)?;
            start = end;
        }
        Ok(Value::NONE)
    }
}
