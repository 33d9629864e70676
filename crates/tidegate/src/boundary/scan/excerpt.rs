//! As much of a value as a record keeps.

use tidegate_capability::Data;

use crate::boundary::scan::redact_credentials;

/// An event keeps about this much of each argument. Its digest covers all of them.
const ARGUMENT_BYTES: usize = 2048;

/// A copy of `data` that stops after about [`ARGUMENT_BYTES`], with `…` where it was cut.
pub(crate) fn abridge(data: &Data) -> Data {
    copy_within(data, &mut { ARGUMENT_BYTES })
}

fn copy_within(data: &Data, room: &mut usize) -> Data {
    const MORE: &str = "…";
    *room = room.saturating_sub(4);
    match data {
        Data::Text(text) => Data::Text(quote(text, room)),
        Data::Bytes(bytes) if bytes.len() > *room / 4 => Data::Text(format!("[{} bytes]", bytes.len())),
        Data::Bytes(bytes) => Data::Text(quote(&String::from_utf8_lossy(bytes), room)),
        Data::BigInt(number) if number.bits() > 1024 => Data::Text(format!("[{} bits]", number.bits())),
        Data::List(items) => {
            let mut copy: Vec<_> =
                items.iter().map_while(|item| (*room > 0).then(|| copy_within(item, room))).collect();
            copy.extend((copy.len() < items.len()).then(|| MORE.into()));
            Data::List(copy)
        }
        Data::Map(fields) => {
            let field = |(name, value): &(String, Data)| {
                (*room > 0).then(|| (quote(name, room), copy_within(value, room)))
            };
            let mut copy: Vec<_> = fields.iter().map_while(field).collect();
            copy.extend((copy.len() < fields.len()).then(|| (MORE.into(), Data::Null)));
            Data::Map(copy)
        }
        small => small.clone(),
    }
}

/// [`clip`], with anything that looks like a credential taken out: a script's literals have no labels.
pub(crate) fn quote(text: &str, room: &mut usize) -> String {
    /// Enough to recognise a credential that the cut runs through.
    const BEYOND: usize = 512;
    let window = &text[..text.floor_char_boundary(room.saturating_add(BEYOND))];
    let clean = redact_credentials(window);
    if clean == window { clip(text, room) } else { clip(&clean, room) }
}

/// As much of `text` as there is room for.
pub(crate) fn clip(text: &str, room: &mut usize) -> String {
    let kept = &text[..text.floor_char_boundary(*room)];
    *room = room.saturating_sub(text.len());
    if kept.len() == text.len() {
        kept.to_owned()
    } else {
        format!("{kept}… [{} bytes in all]", text.len())
    }
}
