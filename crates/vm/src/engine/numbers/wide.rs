//! A number held as the sum of two floats, which has about 106 bits of precision.

/// `high` is the nearest float to the number, and `low` is the rest.
#[derive(Clone, Copy)]
pub struct Wide {
    pub high: f64,
    pub low: f64,
}

impl Wide {
    pub const fn of(number: f64) -> Self {
        Self { high: number, low: 0.0 }
    }

    /// The exact sum of two floats.
    pub const fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// The exact product of two floats that are far from both ends of their range (Dekker's method).
    pub const fn product(a: f64, b: f64) -> Self {
        const fn halves(number: f64) -> (f64, f64) {
            let spread = number * 134_217_729.0;
            let upper = spread - (spread - number);
            (upper, number - upper)
        }
        let (high, (a1, a0), (b1, b0)) = (a * b, halves(a), halves(b));
        Self { high, low: (a1 * b1 - high) + a1 * b0 + a0 * b1 + a0 * b0 }
    }

    const fn adjusted(self, small: f64) -> Self {
        let low = self.low + small;
        let high = self.high + low;
        Self { high, low: low - (high - self.high) }
    }

    pub const fn negated(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }

    pub const fn plus(self, other: Self) -> Self {
        Self::sum(self.high, other.high).adjusted(self.low + other.low)
    }

    pub const fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }

    pub const fn times(self, other: Self) -> Self {
        Self::product(self.high, other.high).adjusted(self.high * other.low + self.low * other.high)
    }

    pub const fn scaled(self, factor: f64) -> Self {
        Self::product(self.high, factor).adjusted(self.low * factor)
    }

    pub const fn over(self, other: Self) -> Self {
        let first = self.high / other.high;
        Self::of(first).adjusted(self.minus(other.scaled(first)).high / other.high)
    }
}
