//! Measures how evenly the whole numbers of a column are spaced.
//!
//! Numbers such as 100, 110 and 120 are probably priorities, which get renumbered, so they say little
//! about which element is which. Numbers such as 22, 80 and 443 say more.

use crate::weights::Percent;

/// The whole numbers of one column.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spacing {
    count: u64,
    least: i64,
    most: i64,
    /// The greatest common divisor of their differences.
    step: u64,
}

impl Spacing {
    #[inline]
    pub(crate) fn add(&mut self, number: i64) {
        if self.count == 0 {
            (self.least, self.most) = (number, number);
        }
        let mut rest = number.abs_diff(self.least);
        while rest != 0 && self.step != 1 {
            (self.step, rest) = (rest, self.step % rest);
        }
        (self.count, self.least, self.most) = (self.count + 1, self.least.min(number), self.most.max(number));
    }

    /// How many of the places between the least and the most are taken.
    pub(crate) fn evenness(&self) -> Percent {
        let Some(steps) = self.most.abs_diff(self.least).checked_div(self.step) else { return 0 };
        // Any two numbers are evenly spaced.
        let is_telling = self.count > 2 || self.step == 1 || self.step.is_multiple_of(10);
        if is_telling { (100 * (self.count - 1) / steps).min(100) as Percent } else { 0 }
    }
}
