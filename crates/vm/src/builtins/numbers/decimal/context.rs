//! The settings of the current context, which the prelude's `Context` installs, and the conditions it records.

use tidegate_capability::Labels;

use super::{Decimal, MOST_EXPONENT, arithmetic::Calculation, rounding::Rounding};
use crate::{
    builtins::{Args, Native},
    engine::{Heap, Res, Signal, Value},
};

pub(in crate::builtins::numbers) const NATIVES: &[Native] = &[
    Native::new("_decimal.install", "prec, rounding, emin, emax, capitals, clamp, traps, /", install),
    Native::new("_decimal.signal", "conditions, /", |cx, args| {
        record(cx, cx.int(args[0])? as u16).map(|()| Value::NONE)
    }),
    Native::new("_decimal.take_flags", "", take_flags),
];

// The conditions, as bits in the order of the prelude's `_CONDITIONS`. The first four are all `InvalidOperation`.
pub const INVALID: u16 = 1;
pub const CONVERSION_SYNTAX: u16 = 1 << 1;
pub const DIVISION_IMPOSSIBLE: u16 = 1 << 2;
pub const DIVISION_UNDEFINED: u16 = 1 << 3;
pub const FLOAT_OPERATION: u16 = 1 << 4;
pub const DIVISION_BY_ZERO: u16 = 1 << 5;
pub const OVERFLOW: u16 = 1 << 6;
pub const UNDERFLOW: u16 = 1 << 7;
pub const SUBNORMAL: u16 = 1 << 8;
pub const INEXACT: u16 = 1 << 9;
pub const ROUNDED: u16 = 1 << 10;
pub const CLAMPED: u16 = 1 << 11;

#[derive(Clone, Copy)]
pub struct Context {
    pub precision: i64,
    pub rounding: Rounding,
    pub least_exponent: i64,
    pub most_exponent: i64,
    pub capitals: bool,
    pub clamp: bool,
    traps: u16,
    /// Of the settings: they aren't in the heap, where the accessors would keep track of them.
    labels: Labels,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            precision: 28,
            rounding: Rounding::HalfEven,
            least_exponent: -999_999,
            most_exponent: 999_999,
            capitals: true,
            clamp: false,
            traps: INVALID
                | CONVERSION_SYNTAX
                | DIVISION_IMPOSSIBLE
                | DIVISION_UNDEFINED
                | DIVISION_BY_ZERO
                | OVERFLOW,
            labels: Labels::default(),
        }
    }
}

/// The conditions that have arisen since the prelude last asked, and the labels of all that could have caused one.
#[derive(Default)]
struct Flags(u16, Labels);

impl Context {
    pub fn current(cx: &Heap) -> Self {
        let context = cx.stored::<Self>().copied().unwrap_or_default();
        cx.note_labels(context.labels);
        context
    }

    /// Raises the exception for those of the conditions that are trapped, if any is.
    pub fn trap(&self, cx: &Heap, conditions: u16) -> Res<()> {
        match conditions & self.traps {
            0 => Ok(()),
            trapped => Err(cx.prelude_error("decimal", "_exception", &[Value::int(trapped.into())])),
        }
    }
}

/// Sets the flags of these conditions, and raises if one is trapped.
pub fn record(cx: &mut Heap, conditions: u16) -> Res<()> {
    let (context, labels) = (Context::current(cx), cx.labels_read());
    let flags = cx.store::<Flags>();
    *flags = Flags(flags.0 | conditions, flags.1 | labels);
    context.trap(cx, conditions)
}

/// Does a calculation under the current context, and makes an object of its result.
pub(super) fn calculate(cx: &mut Heap, work: impl FnOnce(&mut Calculation) -> Res<Decimal>) -> Res<Value> {
    cx.charge(16)?;
    let mut calculation = Calculation { cx, context: Context::current(cx), conditions: 0 };
    let (result, conditions) = (work(&mut calculation)?, calculation.conditions);
    record(cx, conditions)?;
    cx.new_object(result)
}

fn install(cx: &mut Heap, args: &Args) -> Res<Value> {
    let bounded = |index: usize, name: &str, least: i64, most: i64| {
        let shown = |bound| match bound {
            MOST_EXPONENT if name == "prec" => "MAX_PREC",
            MOST_EXPONENT => "MAX_EMAX",
            ..0 => "MIN_EMIN",
            0 => "0",
            _ => "1",
        };
        let complaint = || alloc::format!("valid range for {name} is [{}, {}]", shown(least), shown(most));
        Some(cx.int(args[index])?)
            .filter(|n| (least..=most).contains(n))
            .ok_or_else(|| Signal::value_error(complaint()))
    };
    let context = Context {
        precision: bounded(0, "prec", 1, MOST_EXPONENT)?,
        rounding: Rounding::named(cx, args[1])?,
        least_exponent: bounded(2, "Emin", -MOST_EXPONENT, 0)?,
        most_exponent: bounded(3, "Emax", 0, MOST_EXPONENT)?,
        capitals: bounded(4, "capitals", 0, 1)? == 1,
        clamp: bounded(5, "clamp", 0, 1)? == 1,
        traps: cx.int(args[6])? as u16,
        labels: cx.labels_read(),
    };
    *cx.store() = context;
    Ok(Value::NONE)
}

fn take_flags(cx: &mut Heap, _: &Args) -> Res<Value> {
    let Flags(conditions, labels) = core::mem::take(cx.store());
    cx.note_labels(labels);
    Ok(Value::int(conditions.into()))
}
