//! The serde form of [`Data`] that other programs expect.

use alloc::{string::String, vec::Vec};
use core::fmt;

use num_bigint::BigInt;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Data;

impl Data {
    /// The name of the newtype around an integer that is too long for serde, and so is written as text.
    #[doc(hidden)]
    pub const DIGITS: &'static str = "TidegateDigits";
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Int(value) => serializer.serialize_i64(*value),
            Self::BigInt(value) => match (u64::try_from(value), i128::try_from(value)) {
                (Ok(value), _) => serializer.serialize_u64(value),
                (_, Ok(value)) => serializer.serialize_i128(value),
                _ => serializer.serialize_newtype_struct(Data::DIGITS, &value.to_str_radix(10)),
            },
            Self::Float(value) => serializer.serialize_f64(*value),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => serializer.serialize_bytes(bytes),
            Self::List(items) => serializer.collect_seq(items),
            Self::Map(fields) => serializer.collect_map(fields.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DataVisitor)
    }
}

struct DataVisitor;

macro_rules! scalars {
    ($($method:ident($from:ty) => $convert:expr),* $(,)?) => {$(
        fn $method<E: de::Error>(self, value: $from) -> Result<Data, E> {
            Ok($convert(value))
        }
    )*};
}

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("plain data")
    }

    scalars! {
        visit_bool(bool) => Data::Bool,
        visit_i64(i64) => Data::Int,
        visit_u64(u64) => Data::from,
        visit_i128(i128) => |value| Data::from(BigInt::from(value)),
        visit_u128(u128) => |value| Data::from(BigInt::from(value)),
        visit_f64(f64) => Data::Float,
        visit_str(&str) => Data::from,
        visit_string(String) => Data::Text,
        visit_bytes(&[u8]) => |bytes: &[u8]| Data::Bytes(bytes.to_vec()),
        visit_byte_buf(Vec<u8>) => Data::Bytes,
    }

    fn visit_unit<E: de::Error>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Data, D::Error> {
        Data::deserialize(deserializer)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Data, D::Error> {
        Data::deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Data, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        Ok(Data::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Data, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = access.next_entry()? {
            fields.push(field);
        }
        Ok(Data::Map(fields))
    }
}
