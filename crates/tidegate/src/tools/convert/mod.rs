//! Between [`Data`] and a host's own types or JSON text. There is one rule: what goes in comes out,
//! or there is an error that names the field.
//!
//! Nothing here goes by way of `serde_json::Value`, which has no room for bytes, NaN or large integers.

mod from_data;
mod json;
mod misfit;
mod room;
mod to_data;

use std::any::Any;

pub(crate) use from_data::from_data;
pub(crate) use json::{ExactJson, check_json, show_json};
pub use json::{read_json, why_not_json, write_json};
pub use misfit::Misfit;
pub(crate) use misfit::{Path, Step};
pub(crate) use room::Bounds;
pub use room::Room;
use serde::Serialize;
use tidegate_capability::{Data, Labelled};
pub(crate) use to_data::to_data;

/// serde_json's name for a `RawValue`, whose one field is JSON text.
const RAW_JSON: &str = "$serde_json::private::RawValue";

/// A host function's result, if there is room for it. [`Labelled`] keeps its labels, and [`Data`] is
/// not copied.
pub(crate) fn to_labelled<T: Serialize + 'static>(value: T, room: &Room) -> Result<Labelled, Misfit> {
    let mut value = Some(value);
    let any: &mut dyn Any = &mut value;
    let labelled = any.downcast_mut::<Option<Labelled>>().and_then(Option::take);
    match labelled.or_else(|| any.downcast_mut::<Option<Data>>()?.take().map(Labelled::new)) {
        Some(labelled) => Ok(room.take_all(labelled.data()).map(|()| labelled)?),
        None => to_data::within(&value, room).map(Labelled::new),
    }
}
