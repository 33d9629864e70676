//! Tests that call everything: each native in the catalogue, and each export of the prelude with its methods.
//!
//! `working_calls.txt` remembers arguments that each one accepts, because finding them is slow. A callable that
//! is not in it is searched for on the spot, so nothing new escapes. With `TIDEGATE_REMEMBER=1` the lines
//! that are missing are added. With `TIDEGATE_THOROUGH=1` the tests try every remembered call and every awkward
//! value, and not a seeded few; `TIDEGATE_TRACE=1` prints each awkward call first, to find one that hangs.

mod awkward;
mod bench;
mod callables;
mod calls;
mod fast_paths;
mod growth;
mod programs;
mod property;
mod shown;

fn is_thorough() -> bool {
    std::env::var_os("TIDEGATE_THOROUGH").is_some()
}

/// A small seeded generator, so that a failure repeats.
struct Dice(u64);

impl Dice {
    fn named(name: &str) -> Self {
        Self(name.bytes().fold(7, |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(byte.into())))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
