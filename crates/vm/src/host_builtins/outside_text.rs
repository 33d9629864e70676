//! `sanitize` and `fence`. Neither takes a label away.

use alloc::format;

use tidegate_capability::Sanitizer;

use crate::{
    boundary::{Exporter, Keys},
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value, View},
    gate::Call,
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("sanitize", "text, *, allow_hosts=, max_length=", sanitize),
    Native::new("fence", "text", fence),
];

/// Neither can be interrupted, so each takes only as much text as it gets through in a few milliseconds.
const MOST_SANITIZED: usize = 1 << 17;
const MOST_FENCED: usize = 4 << 20;
const MOST_HOSTS: usize = 256;

fn sanitize(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut sanitizer = Sanitizer::new();
    if let Some(hosts) = args.get(1) {
        let hosts = cx.sequence(hosts)?;
        if hosts.len() > MOST_HOSTS {
            return Err(Signal::value_error(format!("allow_hosts takes at most {MOST_HOSTS} hosts")));
        }
        for host in hosts {
            let host = cx.str(*host)?;
            if host.len() > 255 || host.contains('/') {
                return Err(Signal::value_error("allow_hosts takes host names, such as \"github.com\""));
            }
            sanitizer = sanitizer.allow_host(host);
        }
    }
    if let Some(most) = args.get(2) {
        let most = usize::try_from(cx.int(most)?).ok().filter(|most| *most <= MOST_SANITIZED);
        sanitizer =
            sanitizer.max_length(most.ok_or_else(|| {
                Signal::value_error(format!("max_length must be from 0 to {MOST_SANITIZED}"))
            })?);
    }
    let text = cx.str(args[0])?;
    cx.charge(text.len().min(MOST_SANITIZED * 4) * 16)?;
    let clean = sanitizer.sanitize(text);
    cx.new_str(clean)
}

/// Takes any plain data, since what a tool returns is seldom a string.
fn fence(cx: &mut Heap, args: &Args) -> Res<Value> {
    let text = match cx.view(args[0]) {
        View::Str(text) if text.len() > MOST_FENCED => None,
        View::Str(text) => Some(text.into()),
        _ => {
            let mut export = Exporter::new(cx, Keys::AsInJson);
            let data = export.data(args[0])?;
            (export.occupied <= MOST_FENCED).then(|| format!("{data}"))
        }
    };
    let text =
        text.ok_or_else(|| Signal::value_error("fence() takes at most 4MiB: pass the part that matters"))?;
    cx.charge(text.len())?;
    Err(Signal::request(Call::Fence(text, cx.labels_read())))
}
