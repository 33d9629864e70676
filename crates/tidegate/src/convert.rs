//! Between a host's own types and [`Data`], through serde.
//!
//! Going by way of `serde_json::Value` would sort a struct's fields and lose bytes and large
//! integers, all of which a script can see.

use std::any::Any;

use serde::de::DeserializeOwned;
use serde::ser::{self, Error as _, Serialize};
use serde_json::Error;
use tidegate_capability::{Data, Labelled};

pub(crate) fn to_data(value: &(impl Serialize + ?Sized)) -> Result<Data, Error> {
    value.serialize(Builder)
}

pub(crate) fn from_data<T: DeserializeOwned>(data: &Data) -> Result<T, Error> {
    serde_json::from_value(to_json(data))
}

/// An integer beyond 64 bits becomes the nearest float, since JSON values have nothing better.
pub(crate) fn to_json(data: &Data) -> serde_json::Value {
    use serde_json::Value;
    match data {
        Data::Null => Value::Null,
        Data::Bool(value) => Value::from(*value),
        Data::Int(value) => Value::from(*value),
        Data::BigInt(value) => match u64::try_from(value) {
            Ok(value) => Value::from(value),
            Err(_) if value.bits() > 1023 => Value::from(f64::MAX),
            Err(_) => Value::from(value.to_string().parse::<f64>().unwrap_or(f64::MAX)),
        },
        Data::Float(value) => Value::from(*value),
        Data::Text(text) => Value::from(text.as_str()),
        Data::Bytes(bytes) => Value::from(bytes.as_slice()),
        Data::List(items) => items.iter().map(to_json).collect(),
        Data::Map(fields) => fields.iter().map(|(name, value)| (name.clone(), to_json(value))).collect(),
    }
}

/// A host function's result. [`Labelled`] keeps its labels, and [`Data`] is not copied.
pub(crate) fn to_labelled<T: Serialize + 'static>(value: T) -> Result<Labelled, Error> {
    let mut value = Some(value);
    let any: &mut dyn Any = &mut value;
    if let Some(labelled) = any.downcast_mut::<Option<Labelled>>().and_then(Option::take) {
        return Ok(labelled);
    }
    match any.downcast_mut::<Option<Data>>().and_then(Option::take) {
        Some(data) => Ok(data.into()),
        None => to_data(&value).map(Labelled::new),
    }
}

struct Builder;

macro_rules! scalars {
    ($($method:ident($from:ty) => $convert:expr),* $(,)?) => {$(
        fn $method(self, value: $from) -> Result<Data, Error> {
            Ok($convert(value))
        }
    )*};
}

impl ser::Serializer for Builder {
    type Ok = Data;
    type Error = Error;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeMap = Fields;
    type SerializeStruct = Fields;
    type SerializeStructVariant = Fields;

    scalars! {
        serialize_bool(bool) => Data::Bool,
        serialize_i8(i8) => |value| Data::Int(i64::from(value)),
        serialize_i16(i16) => |value| Data::Int(i64::from(value)),
        serialize_i32(i32) => Data::from,
        serialize_i64(i64) => Data::Int,
        serialize_i128(i128) => |value: i128| i64::try_from(value).map_or_else(|_| Data::BigInt(value.into()), Data::Int),
        serialize_u8(u8) => |value| Data::Int(i64::from(value)),
        serialize_u16(u16) => |value| Data::Int(i64::from(value)),
        serialize_u32(u32) => Data::from,
        serialize_u64(u64) => Data::from,
        serialize_u128(u128) => |value: u128| i64::try_from(value).map_or_else(|_| Data::BigInt(value.into()), Data::Int),
        serialize_f32(f32) => |value| Data::Float(f64::from(value)),
        serialize_f64(f64) => Data::Float,
        serialize_char(char) => |value| Data::Text(String::from(value)),
        serialize_str(&str) => Data::from,
        serialize_bytes(&[u8]) => |value: &[u8]| Data::Bytes(value.to_vec()),
        serialize_unit_struct(&'static str) => |_| Data::Null,
    }

    fn serialize_none(self) -> Result<Data, Error> {
        Ok(Data::Null)
    }

    fn serialize_unit(self) -> Result<Data, Error> {
        Ok(Data::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Data, Error> {
        to_data(value)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Result<Data, Error> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Data, Error> {
        to_data(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Data, Error> {
        Ok(tagged(Some(variant), to_data(value)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Items, Error> {
        Ok(Items { variant: Some(variant), items: Vec::new() })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Fields, Error> {
        Ok(Fields::default())
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Fields, Error> {
        Ok(Fields::default())
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Fields, Error> {
        Ok(Fields { variant: Some(variant), ..Fields::default() })
    }
}

fn tagged(variant: Option<&str>, data: Data) -> Data {
    match variant {
        Some(variant) => Data::map([(variant, data)]),
        None => data,
    }
}

#[derive(Default)]
struct Items {
    variant: Option<&'static str>,
    items: Vec<Data>,
}

macro_rules! sequences {
    ($($kind:ident::$method:ident),*) => {$(
        impl ser::$kind for Items {
            type Ok = Data;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                to_data(value).map(|item| self.items.push(item))
            }

            fn end(self) -> Result<Data, Error> {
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

#[derive(Default)]
struct Fields {
    variant: Option<&'static str>,
    fields: Vec<(String, Data)>,
    key: String,
}

macro_rules! structs {
    ($($kind:ident),*) => {$(
        impl ser::$kind for Fields {
            type Ok = Data;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
                to_data(value).map(|value| self.fields.push((name.to_owned(), value)))
            }

            fn end(self) -> Result<Data, Error> {
                Ok(tagged(self.variant, Data::Map(self.fields)))
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Fields {
    type Ok = Data;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = match to_data(key)? {
            Data::Text(text) => text,
            Data::Int(number) => number.to_string(),
            other => return Err(Error::custom(format!("a key must be a string, not {}", other.type_name()))),
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        to_data(value).map(|value| self.fields.push((std::mem::take(&mut self.key), value)))
    }

    fn end(self) -> Result<Data, Error> {
        Ok(Data::Map(self.fields))
    }
}
