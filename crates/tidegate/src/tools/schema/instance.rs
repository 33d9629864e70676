//! [`Data`] as the validator sees it: not copied, and with every look at it counted.

use std::borrow::Cow;
use std::cell::Cell;

use jsonschema::JsonType;
use jsonschema::json::{self, Json, JsonNumber, Node, NodeIdentity};
use serde_json::{Number, Value};
use tidegate_capability::Data;

use crate::Cancellation;

/// References can nest a validation far deeper than its value. A thread's stack is at least twice this.
const MOST_STACK: usize = 1 << 20;
const STEPS_BETWEEN_POLLS: usize = 1024;
/// `multipleOf` divides the digits of a large number. These stand for one that has none, or too many.
const MULTIPLE_OF_NOTHING: &str = "0.000000000000000000000000000001";

/// Bounds one validation. Once it is spent every value looks empty, so the validator soon returns,
/// and its verdict means nothing.
pub(super) struct Meter<'a> {
    steps: Cell<usize>,
    stack_base: usize,
    bytes_are_text: bool,
    signal: &'a Cancellation,
}

impl<'a> Meter<'a> {
    pub fn new(steps: usize, bytes_are_text: bool, signal: &'a Cancellation) -> Self {
        Self { steps: steps.into(), stack_base: stack_position(), bytes_are_text, signal }
    }

    pub fn is_spent(&self) -> bool {
        self.steps.get() == 0
    }

    fn pay(&self, steps: usize) -> bool {
        let (before, after) = (self.steps.get(), self.steps.get().saturating_sub(steps));
        let is_late =
            before / STEPS_BETWEEN_POLLS != after / STEPS_BETWEEN_POLLS && self.signal.is_cancelled();
        let is_deep = stack_position().abs_diff(self.stack_base) > MOST_STACK;
        self.steps.set(if is_late || is_deep { 0 } else { after });
        !self.is_spent()
    }
}

fn stack_position() -> usize {
    let local = 0u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

pub(super) struct Plain;

impl Json for Plain {
    type Node<'a> = Instance<'a>;
    type PreparedKey = String;
    type StringBuffer = Data;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>(buffer: &mut Data, text: &str, look: impl FnOnce(Instance<'_>) -> T) -> T {
        *buffer = text.into();
        look(Instance { data: buffer, meter: None })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    data: &'a Data,
    /// A key has none: it was paid for with its field.
    meter: Option<&'a Meter<'a>>,
}

impl<'a> Instance<'a> {
    pub fn new(data: &'a Data, meter: &'a Meter<'a>) -> Self {
        Self { data, meter: Some(meter) }
    }

    fn pay(&self, steps: usize) -> bool {
        self.meter.is_none_or(|meter| meter.pay(steps))
    }

    fn look(&self) -> &'a Data {
        if self.pay(1) { self.data } else { &Data::Null }
    }

    fn bytes_are_text(&self) -> bool {
        self.meter.is_some_and(|meter| meter.bytes_are_text)
    }

    fn part(&self, data: &'a Data) -> Self {
        Self { data, meter: self.meter }
    }

    fn fields(&self) -> &'a [(String, Data)] {
        self.data.as_map().unwrap_or_default()
    }
}

impl<'a> Node<'a, Plain> for Instance<'a> {
    type Object = Self;
    type Array = Self;
    type Number = Numeral<'a>;

    fn as_object(&self) -> Option<Self> {
        matches!(self.look(), Data::Map(_)).then_some(*self)
    }

    fn as_array(&self) -> Option<Self> {
        (self.json_type() == JsonType::Array).then_some(*self)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        match self.look() {
            Data::Text(text) => self.pay(text.len() / 4096).then_some(Cow::Borrowed(text)),
            Data::Bytes(bytes) if self.bytes_are_text() => {
                self.pay(bytes.len() / 4096).then(|| bytes.iter().copied().map(char::from).collect())
            }
            _ => None,
        }
    }

    fn as_number(&self) -> Option<Numeral<'a>> {
        (self.json_type() == JsonType::Number).then_some(Numeral(self.data))
    }

    fn as_boolean(&self) -> Option<bool> {
        self.look().as_bool()
    }

    fn is_null(&self) -> bool {
        self.look().is_null()
    }

    fn json_type(&self) -> JsonType {
        match self.look() {
            Data::Null => JsonType::Null,
            Data::Bool(_) => JsonType::Boolean,
            Data::Int(_) | Data::BigInt(_) | Data::Float(_) => JsonType::Number,
            Data::Text(_) => JsonType::String,
            Data::Bytes(_) if self.bytes_are_text() => JsonType::String,
            Data::Bytes(_) | Data::List(_) => JsonType::Array,
            Data::Map(_) => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &Value) -> bool {
        match (self.look(), expected) {
            (Data::Null, Value::Null) => true,
            (Data::Bool(truth), Value::Bool(expected)) => truth == expected,
            (Data::Text(text), Value::String(expected)) => text == expected,
            (Data::Int(_) | Data::BigInt(_) | Data::Float(_), Value::Number(expected)) => {
                json::cmp::equal_numbers(&Numeral(self.data), expected)
            }
            (Data::List(items), Value::Array(expected)) => {
                items.len() == expected.len()
                    && items
                        .iter()
                        .zip(expected)
                        .all(|(item, expected)| self.part(item).equals_value(expected))
            }
            (Data::Map(fields), Value::Object(expected)) => {
                let is_expected = |(key, value): &'a (String, Data)| {
                    expected.get(key).is_some_and(|expected| self.part(value).equals_value(expected))
                };
                fields.len() == expected.len() && fields.iter().all(is_expected)
            }
            _ => false,
        }
    }

    /// Only errors want this, and no message quotes a value.
    fn to_value(&self) -> Cow<'a, Value> {
        self.pay(1);
        Cow::Owned(Value::Null)
    }

    fn identity(&self) -> Option<NodeIdentity> {
        self.pay(1);
        self.meter.map(|_| NodeIdentity::new(std::ptr::from_ref(self.data).addr()))
    }
}

impl<'a> json::Object<'a, Plain> for Instance<'a> {
    type Node = Self;
    type MemberName = &'a str;
    type MembersIter = Box<dyn Iterator<Item = (&'a str, Self)> + 'a>;

    fn len(&self) -> usize {
        self.fields().len()
    }

    fn get(&self, key: &String) -> Option<Self> {
        let fields = if self.pay(1 + self.fields().len() / 64) { self.fields() } else { &[] };
        // Of two fields with one name, a script gets the last.
        fields.iter().rfind(|(name, _)| name == key).map(|(_, value)| self.part(value))
    }

    fn members(&self) -> Self::MembersIter {
        let this = *self;
        let paid = self.fields().iter().take_while(move |(key, _)| this.pay(1 + key.len() / 4096));
        Box::new(paid.map(move |(key, value)| (key.as_str(), this.part(value))))
    }
}

/// The items of bytes that count as a list.
static OCTETS: std::sync::LazyLock<[Data; 256]> =
    std::sync::LazyLock::new(|| std::array::from_fn(|octet| Data::Int(octet as i64)));

impl<'a> json::Array<'a, Plain> for Instance<'a> {
    type Node = Self;
    type ElementsIter = Box<dyn Iterator<Item = Self> + 'a>;

    fn len(&self) -> usize {
        self.data.as_list().map(<[Data]>::len).or(self.data.as_bytes().map(<[u8]>::len)).unwrap_or(0)
    }

    fn elements(&self) -> Self::ElementsIter {
        let this = *self;
        let octets =
            self.data.as_bytes().unwrap_or_default().iter().map(|octet| &OCTETS[usize::from(*octet)]);
        let items = self.data.as_list().unwrap_or_default().iter().chain(octets);
        Box::new(items.take_while(move |_| this.pay(1)).map(move |item| this.part(item)))
    }

    fn is_unique(&self) -> bool {
        let mut seen = std::collections::HashSet::new();
        self.elements().all(|item| seen.insert(item.spelling()))
    }
}

impl Instance<'_> {
    /// Text that two values share if they are equal to a schema: 1 is 1.0, and keys have no order.
    fn spelling(self) -> String {
        match self.look() {
            Data::Float(real) if real.fract() == 0.0 => format!("{:.0}", real + 0.0),
            Data::BigInt(number) if number.bits() > 1024 => format!("{number:#x}"),
            Data::List(items) => {
                format!(
                    "[{}]",
                    items.iter().map(|item| self.part(item).spelling()).collect::<Vec<_>>().join(",")
                )
            }
            Data::Map(fields) => {
                let mut fields: Vec<_> = fields
                    .iter()
                    .map(|(key, value)| format!("{key:?}:{}", self.part(value).spelling()))
                    .collect();
                fields.sort_unstable();
                format!("{{{}}}", fields.join(","))
            }
            other => other.to_string(),
        }
    }
}

/// An integer or a float. NaN is a number, and is within no bound.
pub(super) struct Numeral<'a>(&'a Data);

impl JsonNumber for Numeral<'_> {
    fn as_u64(&self) -> Option<u64> {
        match self.0 {
            Data::BigInt(number) => u64::try_from(number).ok(),
            other => u64::try_from(other.as_i64()?).ok(),
        }
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.as_i64()
    }

    fn as_f64(&self) -> Option<f64> {
        match self.0 {
            Data::BigInt(number) if number.bits() > 1024 => {
                Some(if *number > 0.into() { f64::INFINITY } else { f64::NEG_INFINITY })
            }
            Data::BigInt(number) => number.to_string().parse().ok(),
            other => other.as_f64(),
        }
    }

    fn as_str(&self) -> Cow<'_, str> {
        match self.0 {
            Data::BigInt(number) if number.bits() > 16_384 => MULTIPLE_OF_NOTHING.into(),
            Data::Float(real) if !real.is_finite() => MULTIPLE_OF_NOTHING.into(),
            other => other.to_string().into(),
        }
    }

    fn to_number(&self) -> Cow<'_, Number> {
        let whole = self.as_i64().map(Number::from).or_else(|| self.as_u64().map(Number::from));
        let nearest = || Number::from_f64(self.as_f64()?.clamp(f64::MIN, f64::MAX));
        Cow::Owned(whole.or_else(nearest).unwrap_or_else(|| 0.into()))
    }

    fn is_integer(&self) -> bool {
        !matches!(self.0, Data::Float(real) if real.fract() != 0.0)
    }

    fn is_written_as_integer(&self) -> bool {
        !matches!(self.0, Data::Float(_))
    }
}
