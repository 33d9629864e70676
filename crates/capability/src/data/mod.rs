//! Plain data: all that crosses between a script and its host.

mod display;
pub mod exact;
mod natural;

use alloc::{string::String, vec::Vec};

pub use num_bigint::BigInt;

/// A JSON value, bytes or a big integer. That is all that can ever cross, so a host may match on it in full.
///
/// Through serde it reads and writes as the JSON that one would expect. That form has no room for bytes,
/// which become a list of numbers, or for integers beyond 128 bits, which become text.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Data {
    /// `None`.
    #[default]
    Null,
    /// `True` or `False`.
    Bool(bool),
    /// An integer that fits 64 bits.
    Int(i64),
    /// An integer that does not fit 64 bits.
    BigInt(BigInt),
    /// A float.
    Float(f64),
    /// A string.
    Text(String),
    /// A byte string.
    Bytes(Vec<u8>),
    /// A list or tuple.
    List(Vec<Data>),
    /// A dict with string keys, in order.
    Map(Vec<(String, Data)>),
}

impl Data {
    /// A map of these fields.
    pub fn map<K: Into<String>>(fields: impl IntoIterator<Item = (K, Data)>) -> Self {
        Self::Map(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// A list of these items.
    pub fn list<T: Into<Data>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// The field `key` of a map.
    pub fn get(&self, key: &str) -> Option<&Data> {
        self.as_map()?.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Whether this is `None`.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The truth value, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// The integer, if this is one that fits 64 bits.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(value) = self { Some(*value) } else { None }
    }

    /// The number, if this is a float or an integer that fits 64 bits.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(*value as f64),
            Self::Float(value) => Some(*value),
            _ => None,
        }
    }

    /// The string, if this is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The bytes of a byte string, or the UTF-8 of a string.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Text(text) => Some(text.as_bytes()),
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Data]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The fields, if this is a map.
    pub fn as_map(&self) -> Option<&[(String, Data)]> {
        if let Self::Map(fields) = self { Some(fields) } else { None }
    }

    /// The name of the type that a script sees.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::BigInt(_) => "int",
            Self::Float(_) => "float",
            Self::Text(_) => "str",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Map(_) => "dict",
        }
    }
}

macro_rules! convert {
    ($($from:ty => $variant:ident),* $(,)?) => {$(
        impl From<$from> for Data {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

convert!(bool => Bool, i32 => Int, u32 => Int, i64 => Int, f64 => Float, &str => Text, String => Text);
convert!(Vec<u8> => Bytes, Vec<Data> => List);

impl From<BigInt> for Data {
    fn from(value: BigInt) -> Self {
        i64::try_from(&value).map_or(Self::BigInt(value), Self::Int)
    }
}

impl From<u64> for Data {
    fn from(value: u64) -> Self {
        i64::try_from(value).map_or_else(|_| Self::BigInt(value.into()), Self::Int)
    }
}

impl From<()> for Data {
    fn from((): ()) -> Self {
        Self::Null
    }
}

impl<T: Into<Data>> From<Option<T>> for Data {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
