//! To whatever serde can read.

use std::any::type_name;

use serde::de::value::{MapAccessDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;
use tidegate_capability::Data;

use super::json::{NO_BYTES, no_float};
use super::{Misfit, RAW_JSON, write_json};

pub(crate) fn from_data<T: DeserializeOwned>(data: &Data) -> Result<T, Misfit> {
    T::deserialize(Reader(data))
}

struct Reader<'a>(&'a Data);

/// `4 / 2` is a float in a script, and an integer to a schema.
macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
            match *self.0 {
                Data::Float(real) if real.fract() == 0.0 && real.abs() <= 2f64.powi(53) => visitor.visit_i64(real as i64),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        // A type that takes whatever comes is mostly a JSON value, which would turn NaN into null.
        let holds_anything = || type_name::<V::Value>() == type_name::<Data>();
        match self.0 {
            Data::Null => visitor.visit_unit(),
            Data::Bool(truth) => visitor.visit_bool(*truth),
            Data::Int(number) => match u64::try_from(*number) {
                Ok(number) => visitor.visit_u64(number),
                Err(_) => visitor.visit_i64(*number),
            },
            Data::BigInt(number) => {
                match (u64::try_from(number), i128::try_from(number), u128::try_from(number)) {
                    (Ok(number), ..) => visitor.visit_u64(number),
                    (_, Ok(number), _) => visitor.visit_i128(number),
                    (.., Ok(number)) => visitor.visit_u128(number),
                    _ => Err(Misfit::new("the integer is too large to be passed on exactly")),
                }
            }
            Data::Float(real) if real.is_finite() || holds_anything() => visitor.visit_f64(*real),
            Data::Float(real) => Err(no_float(*real)),
            Data::Text(text) => visitor.visit_str(text),
            Data::Bytes(bytes) if holds_anything() => visitor.visit_bytes(bytes),
            Data::Bytes(_) => Err(Misfit::new(NO_BYTES)),
            Data::List(items) => {
                let mut access = Items(items.iter().enumerate());
                let value = visitor.visit_seq(&mut access)?;
                match access.0.len() {
                    0 => Ok(value),
                    _ => Err(de::Error::invalid_length(items.len(), &"fewer items")),
                }
            }
            Data::Map(fields) => visitor.visit_map(Fields(fields)),
        }
    }

    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0 {
            Data::Float(real) => visitor.visit_f64(*real),
            Data::BigInt(number) if number.bits() < 1024 => {
                visitor.visit_f64(number.to_string().parse().map_err(Misfit::new)?)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0 {
            Data::Bytes(bytes) => visitor.visit_bytes(bytes),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0 {
            Data::Bytes(bytes) => SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match name {
            RAW_JSON => visitor.visit_map(Fields(&[(name.to_owned(), write_json(self.0)?.into())])),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Misfit> {
        match self.0 {
            Data::Text(variant) => visitor.visit_enum(variant.as_str().into_deserializer()),
            Data::Map(fields) if fields.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Fields(fields)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any!(bool char str string unit unit_struct tuple_struct map struct identifier);
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Data>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Misfit;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Misfit> {
        let read = |(index, item)| seed.deserialize(Reader(item)).map_err(|misfit| misfit.at(index));
        self.0.next().map(read).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

/// The fields whose values have not been read yet.
struct Fields<'a>(&'a [(String, Data)]);

impl<'de> de::MapAccess<'de> for Fields<'_> {
    type Error = Misfit;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Misfit> {
        self.0.first().map(|(key, _)| seed.deserialize(Key(key))).transpose()
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Misfit> {
        let (key, value) = self.0.split_off_first().ok_or_else(|| Misfit::new("a value is missing"))?;
        seed.deserialize(Reader(value)).map_err(|misfit| misfit.under(key))
    }
}

/// A key is always text, even where the host wants a number.
struct Key<'a>(&'a str);

macro_rules! spelled {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
            Reader(&super::read_json(self.0).unwrap_or_else(|_| self.0.into())).$method(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_str(self.0)
    }

    spelled!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    spelled!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    spelled!(deserialize_bool deserialize_f32 deserialize_f64);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_enum(self.0.into_deserializer())
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
