//! The laws. Each takes arbitrary bytes, and panics if it does not hold for the case that they make.

pub mod carrying;
pub mod check;
pub mod copies;
pub mod diff;
pub mod documents;
pub mod hash;
pub mod lifecycle;
pub mod patch;
pub mod propose;
pub mod refresh;
pub mod review;
pub mod secrets;
pub mod shuffle;
pub mod spelling;
pub mod wire;

/// A law.
pub type Law = fn(&[u8]);

/// Runs the law that the first byte chooses on the others.
pub fn one_of(laws: &[Law], bytes: &[u8]) {
    if let Some((&choice, rest)) = bytes.split_first() {
        laws[usize::from(choice) % laws.len()](rest);
    }
}

/// A failing law prints its case while it unwinds, and libFuzzer's panic hook aborts before that.
pub fn let_panics_unwind() {
    drop(std::panic::take_hook());
}
