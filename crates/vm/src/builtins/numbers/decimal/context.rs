//! The settings of the current context, which the prelude's `Context` installs, and the conditions it records.

use tidegate_capability::Labels;

use super::{
    MOST_EXPONENT,
    conditions::{
        CONVERSION_SYNTAX, DIVISION_BY_ZERO, DIVISION_IMPOSSIBLE, DIVISION_UNDEFINED, INVALID, OVERFLOW,
    },
    rounding::Rounding,
};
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
