//! `time`: an RFC 3339 instant, in any zone.

use chrono::{DateTime, Datelike, Timelike};
use setwise_model::Spelling;

pub(crate) struct Time;

impl Spelling for Time {
    fn canonical(&self, text: &str) -> Option<String> {
        let utc = DateTime::parse_from_rfc3339(text).ok()?.naive_utc();
        let (year, month, day) = (utc.year(), utc.month(), utc.day());
        let leap_second = utc.nanosecond() / 1_000_000_000;
        let (hour, minute, second) = (utc.hour(), utc.minute(), utc.second() + leap_second);
        // The parser keeps nine digits. No zone changes the fraction, so it is taken as written.
        let fraction = text.split_once('.').map_or("", |(_, rest)| rest);
        let fraction = fraction.split(|c: char| !c.is_ascii_digit()).next()?.trim_end_matches('0');
        let point = if fraction.is_empty() { "" } else { "." };
        (0..=9999).contains(&year).then(|| {
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{point}{fraction}Z")
        })
    }
}
