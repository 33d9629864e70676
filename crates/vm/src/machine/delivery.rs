//! Turning a settled call into the value that its builtin returns, or the exception that it raises.

use alloc::{format, string::String, vec::Vec};

use tidegate_capability::Data;

use crate::{
    boundary::{FieldLabels, import},
    engine::{ClassId, Heap, Res, Signal, Ty, Value},
    gate::{Delivery, EffectError, ResultForm, Ticket},
};

/// Makes the result in the heap; for a denial, the exception to raise. It changes nothing else, so it can be
/// repeated after a collection.
pub(super) fn deliver(cx: &mut Heap, ticket: Ticket, delivery: &Delivery, form: ResultForm) -> Res<Value> {
    match (delivery, form) {
        (Delivery::Denial(denial), _) => {
            let message = cx.new_str(denial.message.as_str())?;
            cx.new_exception(ClassId::of(Ty::PermissionError), &[message])
        }
        (Delivery::Error(error), ResultForm::Envelope { .. }) => envelope(cx, ticket, Err(&error.message)),
        (Delivery::Error(error), _) => Err(exception(cx, error)?),
        (Delivery::Data(data, fields), form) => shape(cx, ticket, data, fields, form),
    }
}

fn shape(cx: &mut Heap, ticket: Ticket, data: &Data, fields: &[FieldLabels], form: ResultForm) -> Res<Value> {
    let first_item = |cx: &mut Heap| {
        let list = import(cx, data, fields)?;
        Ok(cx.list(list)?.first().copied())
    };
    match (form, data) {
        (ResultForm::Text, Data::Bytes(bytes)) => {
            let text =
                core::str::from_utf8(bytes).map_err(|error| undecodable(bytes, error.valid_up_to()))?;
            cx.reserve(text.len())?;
            cx.new_str(text)
        }
        (ResultForm::Bytes, Data::Text(text)) => {
            cx.reserve(text.len()).and_then(|()| cx.new_bytes(text.as_bytes().into()))
        }
        (ResultForm::BytesFrom(start), _) => {
            let bytes = data.as_bytes().and_then(|bytes| bytes.get(start..)).unwrap_or_default();
            cx.reserve(bytes.len()).and_then(|()| cx.new_bytes(bytes.into()))
        }
        (ResultForm::OrElse(default), Data::Null) => Ok(default),
        (ResultForm::ItemOrElse(default), _) => Ok(first_item(cx)?.unwrap_or(default)),
        (ResultForm::Envelope { first_item: true }, _) => {
            let value = first_item(cx)?.unwrap_or_default();
            envelope(cx, ticket, Ok(value))
        }
        (ResultForm::Envelope { .. }, _) => {
            let value = import(cx, data, fields)?;
            envelope(cx, ticket, Ok(value))
        }
        (ResultForm::Process { text }, Data::Map(parts)) => {
            let parts = parts.iter().map(|(name, part)| (name.as_str(), stream(part, text)));
            import(cx, &Data::map(parts), fields)
        }
        _ => import(cx, data, fields),
    }
}

/// A child's output may be anything, and a stray byte in it should not cost the script the rest.
fn stream(part: &Data, as_text: bool) -> Data {
    match part.as_bytes() {
        Some(bytes) if as_text => Data::Text(String::from_utf8_lossy(bytes).into_owned()),
        Some(bytes) => Data::Bytes(bytes.into()),
        None => part.clone(),
    }
}

fn undecodable(bytes: &[u8], at: usize) -> Signal {
    let byte = bytes.get(at).copied().unwrap_or_default();
    let message = format!(
        "'utf-8' codec can't decode byte {byte:#04x} in position {at}: use read_bytes() for this file"
    );
    Signal::error(Ty::UnicodeDecodeError, message)
}

fn envelope(cx: &mut Heap, ticket: Ticket, result: Result<Value, &str>) -> Res<Value> {
    let envelope = Data::map([
        ("status", if result.is_ok() { "ok" } else { "error" }.into()),
        ("data", Data::Null),
        ("error", result.err().into()),
        ("trace_id", format!("call-{}", ticket.0).into()),
    ]);
    let (envelope, key) = (import(cx, &envelope, &[])?, cx.new_str("data")?);
    cx.insert(envelope, key, result.unwrap_or_default())?;
    Ok(envelope)
}

fn exception(cx: &mut Heap, error: &EffectError) -> Res<Signal> {
    let class =
        Ty::from_path(&error.class).filter(|class| class.is_a(Ty::Exception)).unwrap_or(Ty::ToolError);
    let Some(errno) = error.errno.filter(|_| class.is_a(Ty::OSError)) else {
        cx.reserve(error.message.len())?;
        return Ok(Signal::error(class, &error.message));
    };
    let mut arguments = Vec::from([Value::int(errno.into()), cx.new_str(error.message.as_str())?]);
    if let Some(filename) = &error.filename {
        arguments.push(cx.new_str(filename.as_str())?);
    }
    Ok(Signal::error_with(class, &arguments))
}
