//! Hashing. Tables use the machine's seed; `hash()` must not show it, and uses a fixed one.

use alloc::format;

use ahash::RandomState;
use num_bigint::{BigInt, Sign};

use super::compare::SHORT_TUPLE;
use crate::engine::{Heap, Res, Signal, Sym, Value, View, Wrapper, value::Tag};

/// Numbers hash to their residue by this prime, so that equal ones of any type agree.
const MODULUS: u64 = (1 << 61) - 1;
/// The hash of no items.
pub(in crate::engine) const EMPTY_HASH: i64 = 0x27d4_eb2f;
const FIXED: RandomState = RandomState::with_seeds(0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344);

fn signed(residue: u64, negative: bool) -> i64 {
    match if negative { -(residue as i64) } else { residue as i64 } {
        -1 => -2,
        hash => hash,
    }
}

#[inline(always)]
pub fn hash_int(number: i64) -> i64 {
    if (number as u64) < MODULUS { number } else { signed(number.unsigned_abs() % MODULUS, number < 0) }
}

pub fn hash_big(number: &BigInt) -> i64 {
    let fold = |residue: u128, digit: u64| (residue << 64 | u128::from(digit)) % u128::from(MODULUS);
    signed(number.iter_u64_digits().rev().fold(0, fold) as u64, number.sign() == Sign::Minus)
}

pub fn hash_float(number: f64) -> i64 {
    if !number.is_finite() {
        return if number.is_nan() { 0 } else { signed(314_159, number < 0.0) };
    }
    let (mantissa, exponent, _) = num_traits::float::FloatCore::integer_decode(number);
    let residue = (u128::from(mantissa) << exponent.rem_euclid(61)) % u128::from(MODULUS);
    signed(residue as u64, number < 0.0)
}

pub(in crate::engine) fn combine(hash: i64, item: i64) -> i64 {
    (hash.rotate_left(27) ^ item).wrapping_mul(0x2545_f491_4f6c_dd1d)
}

impl Heap {
    /// What `hash()` gives.
    pub fn hash(&self, value: Value) -> Res<i64> {
        self.hash_with(value, false)
    }

    /// What `hash()` gives, whatever `__hash__` the value's class may add.
    pub fn builtin_hash(&self, value: Value) -> Res<i64> {
        let inner = self.plain(value);
        if inner.tag() == Tag::INSTANCE { Ok(self.identity(inner) as i64) } else { self.hash(inner) }
    }

    #[inline(always)]
    pub(in crate::engine) fn hash_number(&self, hash: i64) -> u32 {
        (self.hasher.hash_one(hash) as u32).max(1)
    }

    pub(in crate::engine) fn table_hash(&self, value: Value) -> Res<u32> {
        if let Some(hash) = self.hash_flat_tuple(value) {
            return Ok(self.hash_number(hash));
        }
        Ok(self.shorten_hash(value, self.hash_with(value, true)?))
    }

    /// What a table keeps of a key's seeded hash.
    pub(in crate::engine) fn shorten_hash(&self, key: Value, hash: i64) -> u32 {
        if self.plain(key).tag() == Tag::STR { (hash as u32).max(1) } else { self.hash_number(hash) }
    }

    /// Adds a member's hash to a frozenset's, in a way that does not depend on their order.
    pub(in crate::engine) fn add_member_hash(&self, sum: i64, member: i64, seeded: bool) -> i64 {
        sum.wrapping_add(if seeded { &self.hasher } else { &FIXED }.hash_one(member) as i64)
    }

    /// The seeded hash of a short tuple of small integers and strings, which is the usual compound key.
    #[inline(always)]
    fn hash_flat_tuple(&self, value: Value) -> Option<i64> {
        let items = (value.tag() == Tag::TUPLE).then(|| self.sequence_at(value))?;
        (items.len() <= SHORT_TUPLE).then(|| self.note(value))?;
        items.iter().try_fold(EMPTY_HASH, |hash, &item| {
            self.note(item);
            match item.tag() {
                Tag::INT => Some(combine(hash, hash_int(item.as_int()))),
                Tag::STR => Some(combine(hash, self.str_hash(item.slot()).into())),
                _ => None,
            }
        })
    }

    /// What a table keeps of the hash of a tuple of these, if they are a few small integers and strings without labels.
    #[inline(always)]
    pub(in crate::engine) fn hash_bare_items(&self, items: &[Value]) -> Option<u32> {
        (items.len() <= SHORT_TUPLE).then_some(())?;
        let hash = items.iter().try_fold(EMPTY_HASH, |hash, &item| match () {
            () if item.is_bare(Tag::INT) => Some(combine(hash, hash_int(item.as_int()))),
            () if item.is_bare(Tag::STR) => Some(combine(hash, self.str_hash(item.slot()).into())),
            () => None,
        });
        Some(self.hash_number(hash?))
    }

    pub(in crate::engine) fn hash_with(&self, value: Value, seeded: bool) -> Res<i64> {
        if value.tag() == Tag::INSTANCE
            && let Some(hash) = self.hash_instance(value, seeded)?
        {
            return Ok(hash);
        }
        let hasher = if seeded { &self.hasher } else { &FIXED };
        Ok(match self.view(value) {
            View::Str(_) if seeded => self.str_hash(self.plain(value).slot()).into(),
            View::Str(text) => self.charge(text.len() / 32).map(|()| hasher.hash_one(text) as i64)?,
            View::Bytes(bytes) => self.charge(bytes.len() / 32).map(|()| hasher.hash_one(bytes) as i64)?,
            View::Int(number) => hash_int(number),
            View::Bool(truth) => truth.into(),
            View::Float(number) => hash_float(number),
            View::Big(number) => self.charge(number.bits() as usize / 16).map(|()| hash_big(number))?,
            View::Tuple(items) => self.hash_all(items.iter().copied(), seeded)?,
            View::FrozenSet(table) => self.descend(|| {
                let add = |sum, key| Ok(self.add_member_hash(sum, self.hash_with(key, seeded)?, seeded));
                self.charge(table.len())?;
                table.keys().try_fold(0, add)
            })?,
            View::Range(range) => {
                hasher.hash_one((range.len(), (!range.is_empty()).then_some(range.start))) as i64
            }
            View::Wrapper(Wrapper::Method { receiver, .. }) => self.identity(receiver) as i64,
            View::List(_) | View::Dict(_) | View::Set(_) | View::Slice(_) | View::DictView(..) => {
                return Err(self.unhashable(value));
            }
            View::Object(object) => {
                object.hash(self).map_err(Signal::for_task)?.unwrap_or_else(|| self.identity(value) as i64)
            }
            _ => self.identity(value) as i64,
        })
    }

    fn hash_all(&self, mut items: impl ExactSizeIterator<Item = Value>, seeded: bool) -> Res<i64> {
        self.charge(items.len())?;
        self.descend(|| {
            items.try_fold(EMPTY_HASH, |hash, item| Ok(combine(hash, self.hash_with(item, seeded)?)))
        })
    }

    fn hash_instance(&self, value: Value, seeded: bool) -> Res<Option<i64>> {
        let instance = &self.instances[value.slot()];
        self.note_marks(value.marks() | instance.shape);
        if let Some(method) = self.hook(value, Sym::HASH) {
            if let Some(hash) = self.hash_by_fields(value) {
                return Ok(Some(hash));
            }
            return Err(if self.is_none(method) { self.unhashable(value) } else { Signal::needs_task() });
        }
        match self.record_of(value) {
            Some(record) if record.hashable => self
                .hash_all(record.fields.iter().map(|&name| instance.get(name).unwrap_or_default()), seeded)
                .map(Some),
            Some(_) => Err(self.unhashable(value)),
            None => Ok(None),
        }
    }

    /// The hash that a script's `__hash__` has given. `None` if it is that of the string inside the value,
    /// which must then meet that string in a table.
    pub(in crate::engine) fn script_hash(&self, value: Value, result: Value) -> Res<Option<i64>> {
        let hash = match self.view(result) {
            View::Int(number) => number,
            View::Big(number) => hash_big(number),
            View::Bool(truth) => truth.into(),
            _ => return Err(Signal::type_error("__hash__ method should return an integer")),
        };
        let text = Some(self.plain(value)).filter(|base| base.tag() == Tag::STR);
        Ok((!text.is_some_and(|text| self.hash(text).is_ok_and(|own| own == hash))).then_some(hash))
    }

    /// The error for a value that can't be a key.
    #[cold]
    pub fn unhashable(&self, value: Value) -> Signal {
        Signal::type_error(format!("unhashable type: '{}'", self.type_name(value)))
    }
}
