//! The Mersenne Twister (MT19937), seeded and drawn from as CPython does it. It is pure: `random` brings the entropy.

use alloc::vec::Vec;

use num_bigint::{BigInt, BigUint};
use num_traits::Signed;

use crate::{
    builtins::{Args, Native},
    engine::{
        Heap, Object, Res, Signal, Ty, Value,
        numbers::{
            big,
            number::{Number, index},
        },
    },
};

pub(super) const NATIVES: &[Native] = &[
    Native::new("_numbers.Twister", "seed, /", seed),
    Native::new("_numbers.Twister.below", "self, bound, /", below),
    Native::new("_numbers.Twister.bits", "self, count, /", bits),
    Native::new("_numbers.Twister.random", "self, /", random),
    Native::new("_numbers.Twister.restore", "self, state, /", restore),
    Native::new("_numbers.Twister.state", "self, /", state),
];

const WORDS: usize = 624;

struct Twister {
    words: [u32; WORDS],
    /// How many of the words have been drawn.
    drawn: usize,
}

impl Object for Twister {
    fn ty(&self) -> Ty {
        Ty::Twister
    }
}

impl Twister {
    /// Matsumoto and Nishimura's initialisation from a key, which isn't empty.
    fn new(key: &[u32]) -> Self {
        let spread = |word: u32, factor: u32| (word ^ (word >> 30)).wrapping_mul(factor);
        let mut words = [19_650_218; WORDS];
        for at in 1..WORDS {
            words[at] = spread(words[at - 1], 1_812_433_253).wrapping_add(at as u32);
        }
        let (mut previous, mut places) = (words[0], (1..WORDS).cycle());
        let keyed = key.iter().zip(0_u32..).cycle().take(key.len().max(WORDS));
        for ((part, offset), at) in keyed.zip(&mut places) {
            words[at] = (words[at] ^ spread(previous, 1_664_525)).wrapping_add(*part).wrapping_add(offset);
            previous = words[at];
        }
        for at in places.take(WORDS - 1) {
            words[at] = (words[at] ^ spread(previous, 1_566_083_941)).wrapping_sub(at as u32);
            previous = words[at];
        }
        words[0] = 1 << 31;
        Self { words, drawn: WORDS }
    }

    /// From 1 to 32 bits.
    fn draw(&mut self, bits: u64) -> u32 {
        if self.drawn >= WORDS {
            let words = &mut self.words;
            for at in 0..WORDS {
                let joined = (words[at] & 0x8000_0000) | (words[(at + 1) % WORDS] & 0x7fff_ffff);
                words[at] = words[(at + 397) % WORDS] ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
            }
            self.drawn = 0;
        }
        let mut word = self.words[self.drawn];
        self.drawn += 1;
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        (word ^ (word >> 18)) >> (32 - bits)
    }

    fn draw_many(&mut self, bits: u64) -> BigInt {
        BigUint::new((0..bits).step_by(32).map(|done| self.draw((bits - done).min(32))).collect()).into()
    }
}

fn seed(cx: &mut Heap, args: &Args) -> Res<Value> {
    let mut key = index(cx, args[0])?.magnitude().to_u32_digits();
    key.resize(key.len().max(1), 0);
    cx.charge(2 * WORDS + key.len())?;
    cx.new_object(Twister::new(&key))
}

fn random(cx: &mut Heap, args: &Args) -> Res<Value> {
    let twister = cx.object_mut::<Twister>(args[0])?;
    let drawn = u64::from(twister.draw(27)) << 26 | u64::from(twister.draw(26));
    Ok(Value::float(drawn as f64 / (1_u64 << 53) as f64))
}

fn bits(cx: &mut Heap, args: &Args) -> Res<Value> {
    let count = u64::try_from(cx.clamped_int(args[1])?)
        .map_err(|_| Signal::value_error("number of bits must be non-negative"))?;
    big::admit(cx, count)?;
    let drawn = cx.object_mut::<Twister>(args[0])?.draw_many(count);
    cx.new_int(drawn)
}

/// Draws as many bits as the bound has until they are below it.
fn below(cx: &mut Heap, args: &Args) -> Res<Value> {
    if let Some(Number::Small(bound @ 1..=0xffff_ffff)) = Number::of(cx, args[1]) {
        loop {
            cx.charge(1)?;
            let drawn = i64::from(cx.object_mut::<Twister>(args[0])?.draw((bound.ilog2() + 1).into()));
            if drawn < bound {
                return Ok(Value::int(drawn));
            }
        }
    }
    let bound = index(cx, args[1])?.into_owned();
    if !bound.is_positive() {
        return Err(Signal::value_error("the bound must be positive"));
    }
    loop {
        big::admit(cx, bound.bits())?;
        let drawn = cx.object_mut::<Twister>(args[0])?.draw_many(bound.bits());
        if drawn < bound {
            return cx.new_int(drawn);
        }
    }
}

fn state(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.charge(WORDS)?;
    let twister = cx.object::<Twister>(args[0])?;
    let words = twister.words.iter().map(|&word| Value::int(word.into()));
    cx.new_tuple(words.chain([Value::count(twister.drawn)]).collect::<Vec<_>>())
}

fn restore(cx: &mut Heap, args: &Args) -> Res<Value> {
    cx.charge(WORDS)?;
    let state = cx.sequence(args[1])?;
    if state.len() != WORDS + 1 {
        return Err(Signal::value_error("state vector is the wrong size"));
    }
    let mut restored = Twister { words: [0; WORDS], drawn: cx.int(state[WORDS])? as usize };
    if restored.drawn > WORDS {
        return Err(Signal::value_error("invalid state"));
    }
    for (word, &value) in restored.words.iter_mut().zip(state) {
        *word = cx.int(value)? as u32;
    }
    *cx.object_mut(args[0])? = restored;
    Ok(Value::NONE)
}
