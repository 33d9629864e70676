//! `timedelta`.

use alloc::{format, string::String};
use core::fmt::Write;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::civil::{DAY, HOUR, MINUTE, SECOND};
use crate::{
    builtins::{Args, Native},
    engine::{
        Comparison, Heap, Object, Rank, Res, Signal, Ty, Value, hash_int,
        numbers::{
            big::{divide_to_even, ratio_to_float},
            number::{Number, float_ratio},
        },
    },
};

pub(super) const NATIVES: &[Native] = &[
    Native::new(
        "datetime.timedelta",
        "days=, seconds=, microseconds=, milliseconds=, minutes=, hours=, weeks=",
        timedelta,
    ),
    Native::new("datetime.timedelta.__abs__", "self, /", |cx, args| {
        new_delta(cx, micros(cx, args[0])?.abs())
    }),
    Native::new("datetime.timedelta.__add__", "self, other, /", |cx, args| {
        both(cx, args, |cx, a, b| new_delta(cx, a + b))
    }),
    Native::new("datetime.timedelta.__divmod__", "self, other, /", |cx, args| both(cx, args, divmod)),
    Native::new("datetime.timedelta.__floordiv__", "self, other, /", floor_divide),
    Native::new("datetime.timedelta.__mod__", "self, other, /", |cx, args| {
        both(cx, args, |cx, a, b| new_delta(cx, a.mod_floor(&divisor(b, "integer modulo by zero")?)))
    }),
    Native::new("datetime.timedelta.__mul__", "self, other, /", |cx, args| scale(cx, args, false)),
    Native::new("datetime.timedelta.__neg__", "self, /", |cx, args| new_delta(cx, -micros(cx, args[0])?)),
    Native::new("datetime.timedelta.__pos__", "self, /", |cx, args| new_delta(cx, micros(cx, args[0])?)),
    Native::new("datetime.timedelta.__rmul__", "self, other, /", |cx, args| scale(cx, args, false)),
    Native::new("datetime.timedelta.__sub__", "self, other, /", |cx, args| {
        both(cx, args, |cx, a, b| new_delta(cx, a - b))
    }),
    Native::new("datetime.timedelta.__truediv__", "self, other, /", divide),
    Native::getter("datetime.timedelta.days", |cx, args| {
        Ok(Value::int(cx.object::<Delta>(args[0])?.parts()[0]))
    }),
    Native::constant("datetime.timedelta.max", |cx, _| {
        new_delta(cx, i128::from(MOST_DAYS + 1) * i128::from(DAY) - 1)
    }),
    Native::getter("datetime.timedelta.microseconds", |cx, args| {
        Ok(Value::int(cx.object::<Delta>(args[0])?.parts()[2]))
    }),
    Native::constant("datetime.timedelta.min", |cx, _| {
        new_delta(cx, i128::from(-MOST_DAYS) * i128::from(DAY))
    }),
    Native::constant("datetime.timedelta.resolution", |cx, _| new_delta(cx, 1)),
    Native::getter("datetime.timedelta.seconds", |cx, args| {
        Ok(Value::int(cx.object::<Delta>(args[0])?.parts()[1]))
    }),
    Native::new("datetime.timedelta.total_seconds", "self, /", |cx, args| {
        ratio(cx, micros(cx, args[0])?, SECOND.into())
    }),
];

const MOST_DAYS: i64 = 999_999_999;
const BY_ZERO: &str = "integer division or modulo by zero";

/// A duration in microseconds, of less than a billion days.
#[derive(Clone, Copy)]
pub struct Delta(pub i128);

impl Delta {
    /// Days, which carry the sign, then seconds and microseconds.
    pub fn parts(self) -> [i64; 3] {
        let (days, rest) = self.0.div_mod_floor(&DAY.into());
        [days as i64, rest as i64 / SECOND, rest as i64 % SECOND]
    }

    pub fn write_repr(self, out: &mut String) {
        out.push_str("datetime.timedelta(");
        let mut separator = "";
        for (name, part) in ["days", "seconds", "microseconds"].into_iter().zip(self.parts()) {
            if part != 0 {
                let _ = write!(out, "{separator}{name}={part}");
                separator = ", ";
            }
        }
        out.push_str(if self.0 == 0 { "0)" } else { ")" });
    }
}

impl Object for Delta {
    fn ty(&self) -> Ty {
        Ty::TimeDelta
    }

    fn repr(&self, _: &Heap, out: &mut String) -> Res<()> {
        self.write_repr(out);
        Ok(())
    }

    fn text(&self, _: &Heap, out: &mut String) -> Res<()> {
        let [days, seconds, micros] = self.parts();
        if days != 0 {
            let _ = write!(out, "{days} day{}, ", if days.abs() == 1 { "" } else { "s" });
        }
        let _ = write!(out, "{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        if micros != 0 {
            let _ = write!(out, ".{micros:06}");
        }
        Ok(())
    }

    fn compare(&self, cx: &Heap, other: Value, _: bool) -> Res<Comparison> {
        Ok(cx
            .downcast::<Self>(other)
            .map_or(Comparison::Unknown, |other| Comparison::Ordered(self.0.cmp(&other.0))))
    }

    fn rank(&self, _: &Heap) -> Option<Rank> {
        Some(Rank { scale: (Ty::TimeDelta, 0), rank: self.0 })
    }

    fn hash(&self, _: &Heap) -> Res<Option<i64>> {
        Ok(Some(hash_int(self.0 as i64)))
    }

    fn truth(&self) -> bool {
        self.0 != 0
    }
}

fn too_large() -> Signal {
    Signal::error(Ty::OverflowError, "Python int too large to convert to C int")
}

pub fn new_delta(cx: &mut Heap, micros: i128) -> Res<Value> {
    if (i128::from(-MOST_DAYS) * i128::from(DAY)..i128::from(MOST_DAYS + 1) * i128::from(DAY))
        .contains(&micros)
    {
        return cx.new_object(Delta(micros));
    }
    let days = i32::try_from(micros.div_euclid(DAY.into())).map_err(|_| too_large())?;
    Err(Signal::error(Ty::OverflowError, format!("days={days}; must have magnitude <= {MOST_DAYS}")))
}

fn micros(cx: &Heap, value: Value) -> Res<i128> {
    Ok(cx.object::<Delta>(value)?.0)
}

fn timedelta(cx: &mut Heap, args: &Args) -> Res<Value> {
    // Smallest first, as the order of adding the fractions decides how they round.
    const UNITS: [(usize, &str, i64); 7] = [
        (2, "microseconds", 1),
        (3, "milliseconds", 1000),
        (1, "seconds", SECOND),
        (4, "minutes", MINUTE),
        (5, "hours", HOUR),
        (0, "days", DAY),
        (6, "weeks", 7 * DAY),
    ];
    let (mut total, mut fractions) = (0_i128, 0.0);
    for (index, name, unit) in UNITS {
        let Some(value) = args.get(index) else { continue };
        let count = match Number::of(cx, value) {
            Some(Number::Small(count)) => count.into(),
            Some(Number::Big(count)) => count.to_i128().ok_or_else(too_large)?,
            Some(Number::Float(count)) if count.is_nan() => {
                return Err(Signal::value_error("cannot convert float NaN to integer"));
            }
            Some(Number::Float(count)) if count.is_infinite() => {
                return Err(Signal::error(Ty::OverflowError, "cannot convert float infinity to integer"));
            }
            Some(Number::Float(count)) => {
                let (fraction, micros) = libm::modf(libm::modf(count).0 * unit as f64);
                (total, fractions) = (total + micros as i128, fractions + fraction);
                count as i128
            }
            None => {
                let got = cx.type_name(value);
                return Err(Signal::type_error(format!(
                    "unsupported type for timedelta {name} component: {got}"
                )));
            }
        };
        if count.unsigned_abs() > 1 << 80 {
            return Err(too_large());
        }
        total += count * i128::from(unit);
    }
    if fractions == 0.0 {
        return new_delta(cx, total);
    }
    let odd = (total & 1) as f64;
    let is_tie = (libm::round(fractions) - fractions).abs() == 0.5;
    new_delta(
        cx,
        total + if is_tie { libm::rint(fractions + odd) - odd } else { libm::round(fractions) } as i128,
    )
}

/// An operator between two durations.
fn both(cx: &mut Heap, args: &Args, operate: fn(&mut Heap, i128, i128) -> Res<Value>) -> Res<Value> {
    match cx.downcast::<Delta>(args[1]) {
        Some(&Delta(other)) => operate(cx, micros(cx, args[0])?, other),
        None => Ok(Value::NOT_IMPLEMENTED),
    }
}

fn divisor<T: Zero>(number: T, complaint: &str) -> Res<T> {
    if number.is_zero() { Err(Signal::error(Ty::ZeroDivisionError, complaint)) } else { Ok(number) }
}

fn divmod(cx: &mut Heap, a: i128, b: i128) -> Res<Value> {
    let (quotient, rest) = a.div_mod_floor(&divisor(b, BY_ZERO)?);
    let pair = [cx.new_int(quotient.into())?, new_delta(cx, rest)?];
    cx.tuple_of(&pair)
}

fn ratio(cx: &mut Heap, a: i128, b: i128) -> Res<Value> {
    let b = divisor(b, "division by zero")?;
    let exact = a.abs().max(b.abs()) < 1 << 53;
    Ok(Value::float(if exact {
        a as i64 as f64 / b as i64 as f64
    } else {
        ratio_to_float(cx, &a.into(), &b.into())?
    }))
}

fn divide(cx: &mut Heap, args: &Args) -> Res<Value> {
    if Number::of(cx, args[1]).is_some() { scale(cx, args, true) } else { both(cx, args, ratio) }
}

fn floor_divide(cx: &mut Heap, args: &Args) -> Res<Value> {
    let Some(count) = Number::of(cx, args[1]).and_then(Number::integer) else {
        return both(cx, args, |cx, a, b| cx.new_int(Integer::div_floor(&a, &divisor(b, BY_ZERO)?).into()));
    };
    cx.charge(count.bits() as usize / 64)?;
    let share = BigInt::from(micros(cx, args[0])?).div_floor(&divisor(count.into_owned(), BY_ZERO)?);
    new_delta(cx, share.to_i128().ok_or_else(too_large)?)
}

/// Multiplies or divides by a number exactly, then rounds to the microsecond.
fn scale(cx: &mut Heap, args: &Args, inverse: bool) -> Res<Value> {
    let micros = micros(cx, args[0])?;
    let (top, bottom) = match Number::of(cx, args[1]) {
        Some(Number::Small(count)) if !inverse => return new_delta(cx, micros.saturating_mul(count.into())),
        Some(Number::Small(count)) => (count.into(), 1.into()),
        Some(Number::Big(count)) => (count.clone(), 1.into()),
        Some(Number::Float(factor)) => float_ratio(factor)?,
        None => return Ok(Value::NOT_IMPLEMENTED),
    };
    let (top, bottom) = if inverse { (bottom, divisor(top, BY_ZERO)?) } else { (top, bottom) };
    let scaled = divide_to_even(cx, &(top * micros), &bottom)?;
    new_delta(cx, scaled.to_i128().ok_or_else(too_large)?)
}
