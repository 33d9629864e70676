//! Copying between the heap and plain data. Nothing else crosses, and every copy is bounded.

mod export;
mod import;

use tidegate_capability::{Data, Limit, Limits};

pub(crate) use export::{Exporter, Keys};
pub(crate) use import::{FieldLabels, import};

/// What each value counts for towards the limit on size, besides its text: about its length in JSON.
const NODE_SIZE: usize = 4;

/// The bytes that the host's `data` occupies, if it is within the limits on size and nesting.
pub(crate) fn measure(data: &Data, limits: &Limits) -> Result<usize, Limit> {
    fn walk(data: &Data, levels: usize, nodes: &mut usize) -> Result<usize, Limit> {
        *nodes += 1;
        let inner = || levels.checked_sub(1).ok_or(Limit::DataNesting);
        match data {
            Data::List(items) => items.iter().map(|item| walk(item, inner()?, nodes)).sum(),
            Data::Map(fields) => {
                fields.iter().map(|(key, value)| Ok(key.len() + walk(value, inner()?, nodes)?)).sum()
            }
            Data::BigInt(number) => Ok((number.bits() / 8) as usize),
            _ => Ok(data.as_bytes().map_or(0, <[u8]>::len)),
        }
    }

    let mut nodes = 0;
    let bytes = walk(data, limits.data_nesting, &mut nodes)?;
    if bytes + nodes * NODE_SIZE > limits.value_size {
        return Err(Limit::ValueSize);
    }
    Ok(bytes + nodes * size_of::<Data>())
}
