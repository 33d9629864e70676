//! How large data is once it is written as JSON, where one byte can take six.

use tidegate_capability::{Data, Limits};

/// The most JSON that a run may hand to the store at once. It is in memory about four times over on
/// its way there.
pub(crate) fn largest_record(limits: &Limits) -> usize {
    limits.memory / 4 + (1 << 20)
}

/// Whether the stored form of `data` takes about `room` bytes or fewer. Nothing is copied.
pub(crate) fn fits(data: &Data, room: usize) -> bool {
    room_after(data, room).is_some()
}

/// What is left of `room` once `data` is in it.
pub(crate) fn room_after(data: &Data, room: usize) -> Option<usize> {
    match data {
        Data::Text(text) => room_after_text(text, room),
        Data::Bytes(bytes) => room.checked_sub(2 * bytes.len() + 14),
        Data::BigInt(number) => room.checked_sub(usize::try_from(number.bits() / 3).ok()? + 12),
        Data::List(items) => items.iter().try_fold(room.checked_sub(3)?, |room, item| room_after(item, room)),
        Data::Map(fields) => fields.iter().try_fold(room.checked_sub(3)?, |room, (key, value)| {
            room_after(value, room_after_text(key, room)?)
        }),
        Data::Int(number) => {
            room.checked_sub(number.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 2)
        }
        Data::Float(_) => room.checked_sub(32),
        _ => room.checked_sub(6),
    }
}

fn room_after_text(text: &str, room: usize) -> Option<usize> {
    let extra = |byte: &u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 1,
        0..0x20 => 5,
        _ => 0,
    };
    let room = room.checked_sub(text.len() + 3)?;
    text.as_bytes()
        .chunks(1 << 16)
        .try_fold(room, |room, chunk| room.checked_sub(chunk.iter().map(extra).sum()))
}
