//! From whatever serde can write.

use serde::ser::{self, Serialize};
use tidegate_capability::{BigInt, Data};

use super::{Misfit, RAW_JSON, Room, read_json};

/// serde_json's name for a number, in a host's build that has its `arbitrary_precision`.
const JSON_NUMBER: &str = "$serde_json::private::Number";

type Built = Result<Data, Misfit>;

pub(crate) fn to_data(value: &(impl Serialize + ?Sized)) -> Built {
    within(value, &Room::unlimited())
}

pub(super) fn within(value: &(impl Serialize + ?Sized), room: &Room) -> Built {
    value.serialize(Builder { room, depth: 0 })
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    room: &'a Room,
    depth: usize,
}

impl<'a> Builder<'a> {
    fn leaf(self, bytes: usize, make: impl FnOnce() -> Data) -> Built {
        self.room.take_one(self.depth, bytes)?;
        Ok(make())
    }

    fn open(self, variant: Option<&'static str>) -> Result<Parts<'a>, Misfit> {
        self.room.take_one(self.depth, 0)?;
        let inner = Self { depth: self.depth + 1, ..self };
        Ok(Parts {
            inner,
            variant,
            is_json: false,
            items: Vec::new(),
            fields: Vec::new(),
            key: String::new(),
        })
    }
}

macro_rules! scalars {
    ($($method:ident($from:ty) => $convert:expr),* $(,)?) => {$(
        fn $method(self, value: $from) -> Built {
            self.leaf(0, || $convert(value))
        }
    )*};
}

impl<'a> ser::Serializer for Builder<'a> {
    type Ok = Data;
    type Error = Misfit;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    scalars! {
        serialize_bool(bool) => Data::Bool,
        serialize_i8(i8) => |value| Data::Int(i64::from(value)),
        serialize_i16(i16) => |value| Data::Int(i64::from(value)),
        serialize_i32(i32) => Data::from,
        serialize_i64(i64) => Data::Int,
        serialize_i128(i128) => |value| Data::from(BigInt::from(value)),
        serialize_u8(u8) => |value| Data::Int(i64::from(value)),
        serialize_u16(u16) => |value| Data::Int(i64::from(value)),
        serialize_u32(u32) => Data::from,
        serialize_u64(u64) => Data::from,
        serialize_u128(u128) => |value| Data::from(BigInt::from(value)),
        serialize_f32(f32) => |value| Data::Float(f64::from(value)),
        serialize_f64(f64) => Data::Float,
        serialize_char(char) => |value| Data::Text(String::from(value)),
        serialize_unit_struct(&'static str) => |_| Data::Null,
    }

    fn serialize_str(self, value: &str) -> Built {
        self.leaf(value.len(), || value.into())
    }

    fn serialize_bytes(self, value: &[u8]) -> Built {
        self.leaf(value.len(), || Data::Bytes(value.to_vec()))
    }

    fn serialize_none(self) -> Built {
        self.serialize_unit()
    }

    fn serialize_unit(self) -> Built {
        self.leaf(0, || Data::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Built {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Built {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Built {
        match value.serialize(self)? {
            Data::Text(digits) if name == Data::DIGITS => {
                digits.parse().map(Data::BigInt).map_err(Misfit::new)
            }
            data => Ok(data),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Built {
        let mut parts = self.open(None)?;
        parts.add_field(variant.to_owned(), value)?;
        parts.into_map()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a>, Misfit> {
        self.open(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a>, Misfit> {
        self.open(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Parts<'a>, Misfit> {
        self.open(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'a>, Misfit> {
        self.open(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a>, Misfit> {
        self.open(None)
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Parts<'a>, Misfit> {
        Ok(Parts { is_json: name == RAW_JSON || name == JSON_NUMBER, ..self.open(None)? })
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'a>, Misfit> {
        self.open(Some(variant))
    }
}

/// A list or a dict that is being filled.
struct Parts<'a> {
    inner: Builder<'a>,
    variant: Option<&'static str>,
    /// Whether its one field is JSON text that stands for the whole.
    is_json: bool,
    items: Vec<Data>,
    fields: Vec<(String, Data)>,
    key: String,
}

impl Parts<'_> {
    fn add_field(&mut self, key: String, value: &(impl Serialize + ?Sized)) -> Result<(), Misfit> {
        self.inner.room.take(0, key.len())?;
        let value = value.serialize(self.inner).map_err(|misfit| misfit.under(&key))?;
        self.fields.push((key, value));
        Ok(())
    }

    fn into_map(self) -> Built {
        match self.fields.as_slice() {
            [(_, Data::Text(json))] if self.is_json => read_json(json),
            _ => Ok(tagged(self.variant, Data::Map(self.fields))),
        }
    }
}

fn tagged(variant: Option<&str>, data: Data) -> Data {
    match variant {
        Some(variant) => Data::map([(variant, data)]),
        None => data,
    }
}

macro_rules! sequences {
    ($($kind:ident::$method:ident),*) => {$(
        impl ser::$kind for Parts<'_> {
            type Ok = Data;
            type Error = Misfit;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Misfit> {
                let item = value.serialize(self.inner).map_err(|misfit| misfit.at(self.items.len()))?;
                self.items.push(item);
                Ok(())
            }

            fn end(self) -> Built {
                Ok(tagged(self.variant, Data::List(self.items)))
            }
        }
    )*};
}

sequences!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! structs {
    ($($kind:ident),*) => {$(
        impl ser::$kind for Parts<'_> {
            type Ok = Data;
            type Error = Misfit;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Misfit> {
                self.add_field(name.to_owned(), value)
            }

            fn end(self) -> Built {
                self.into_map()
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Parts<'_> {
    type Ok = Data;
    type Error = Misfit;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Misfit> {
        // The key takes its room along with its value.
        self.key = match within(key, &self.inner.room.clone())? {
            Data::Text(text) => text,
            key @ (Data::Int(_) | Data::BigInt(_) | Data::Bool(_)) => key.to_string(),
            other => return Err(Misfit::new(format!("a key must be a string, not {}", other.type_name()))),
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Misfit> {
        let key = std::mem::take(&mut self.key);
        self.add_field(key, value)
    }

    fn end(self) -> Built {
        self.into_map()
    }
}
