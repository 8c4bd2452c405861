//! Median timing, by the same plan as the peer's (`go/timing.go`).

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

/// Quick work is repeated until a sample is this long, so that the clock's own cost vanishes.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(2);
const FEWEST_SAMPLES: usize = 3;

/// How long the peer, too, goes on sampling.
pub const BUDGET: Duration = Duration::from_millis(50);

/// The median seconds of one call of `work`, dropping its result included.
pub fn median<T>(budget: Duration, mut work: impl FnMut() -> T) -> f64 {
    let (began, mut calls, mut samples) = (Instant::now(), 1, Vec::new());
    while samples.len() < FEWEST_SAMPLES || began.elapsed() < budget {
        let start = Instant::now();
        for _ in 0..calls {
            black_box(work());
        }
        match start.elapsed() {
            took if took < SHORTEST_SAMPLE => calls *= 2,
            took => samples.push(took.as_secs_f64() / f64::from(calls)),
        }
    }
    middle(samples)
}

fn middle(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Seconds, in the unit that suits them.
pub fn duration_text(seconds: f64) -> String {
    let (scale, unit) = match seconds {
        ..1e-6 => (1e9, "ns"),
        ..1e-3 => (1e6, "µs"),
        ..1.0 => (1e3, "ms"),
        _ => (1.0, "s"),
    };
    let amount = seconds * scale;
    format!("{amount:.*} {unit}", usize::from(amount < 100.0))
}

/// Takes timings in turn, so many times, and returns the round with the median ratio of the first to
/// the last. A shared machine's speed drifts over seconds, which would otherwise fall on one side.
pub fn in_turns<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let mut timings = (0..rounds).map(|_| round()).collect::<Result<Vec<_>>>()?;
    timings.sort_by(|a, b| (a[0] / a[N - 1]).total_cmp(&(b[0] / b[N - 1])));
    Ok(timings[rounds / 2])
}
