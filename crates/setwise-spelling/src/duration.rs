//! `duration` and `seconds`: durations in Go's form (`1h30m`, also with days and weeks) or in ISO 8601's
//! (`PT90M`).
//!
//! No date library is used, because they round below a nanosecond and refuse a fraction of a day.

use setwise_model::Spelling;

use crate::number::{digits, split_amount, split_sign};

/// Amounts are fixed-point numbers with this many decimal places.
const PLACES: u32 = 18;
const ONE: u128 = 10_u128.pow(PLACES);
const DAY: u128 = 86_400 * ONE;

/// A unit's name, what it counts toward, and its size there.
type Unit = (&'static str, usize, u128);
/// Years and months have no fixed length, so each is counted by itself.
const YEARS: usize = 0;
const MONTHS: usize = 1;
const SECONDS: usize = 2;

const SHORT: [Unit; 10] = [
    ("w", SECONDS, 7 * DAY),
    ("d", SECONDS, DAY),
    ("h", SECONDS, 3600 * ONE),
    ("m", SECONDS, 60 * ONE),
    ("s", SECONDS, ONE),
    ("ms", SECONDS, ONE / 1_000),
    ("us", SECONDS, ONE / 1_000_000),
    ("\u{b5}s", SECONDS, ONE / 1_000_000),
    ("\u{3bc}s", SECONDS, ONE / 1_000_000),
    ("ns", SECONDS, ONE / 1_000_000_000),
];
const ISO_DATE: [Unit; 4] = [("y", YEARS, ONE), ("m", MONTHS, ONE), SHORT[0], SHORT[1]];
const ISO_TIME: [Unit; 3] = [SHORT[2], SHORT[3], SHORT[4]];

pub(crate) struct Duration {
    /// Whether a number without a unit is that many seconds.
    pub(crate) bare_seconds: bool,
}

impl Spelling for Duration {
    fn canonical(&self, text: &str) -> Option<String> {
        let (sign, unsigned) = split_sign(text);
        let mut totals = [0; 3];
        match unsigned.strip_prefix(['P', 'p']).map(str::to_ascii_lowercase) {
            Some(iso) => match iso.split_once('t') {
                Some(("", time)) => add(time, &ISO_TIME, &mut totals)?,
                Some((date, time)) => {
                    add(date, &ISO_DATE, &mut totals).and(add(time, &ISO_TIME, &mut totals))?
                }
                None => add(&iso, &ISO_DATE, &mut totals)?,
            },
            None if unsigned == "0" => {}
            None if self.bare_seconds && split_amount(unsigned).1.is_empty() => {
                add(&format!("{unsigned}s"), &SHORT, &mut totals)?
            }
            None => add(unsigned, &SHORT, &mut totals)?,
        }
        let sign = if totals == [0; 3] { "" } else { sign };
        let [years, months, seconds] = totals.map(decimal);
        Some(format!("{sign}P{years}Y{months}MT{seconds}S"))
    }
}

/// Adds one or more amounts, each with its unit.
fn add(mut text: &str, units: &[Unit], totals: &mut [u128; 3]) -> Option<()> {
    loop {
        let (amount, rest) = split_amount(text);
        let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let &(_, total, size) = units.iter().find(|unit| unit.0 == name)?;
        let (whole, decimals) = digits(amount)?;
        let divisor = 10_u128.checked_pow(decimals).filter(|&divisor| size.is_multiple_of(divisor))?;
        totals[total] = totals[total].checked_add(whole.checked_mul(size / divisor)?)?;
        if rest.is_empty() {
            return Some(());
        }
        text = rest;
    }
}

fn decimal(amount: u128) -> String {
    let text = format!("{}.{:0width$}", amount / ONE, amount % ONE, width = PLACES as usize);
    text.trim_end_matches('0').trim_end_matches('.').into()
}
