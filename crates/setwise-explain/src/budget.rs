//! The limit on all that one review holds.

use std::sync::atomic::{AtomicUsize, Ordering};

use setwise_model::{Result, Step, limits};
use setwise_reconcile::Diff;
use setwise_report::{Differences, Inside, Value};
use setwise_wire::plan::Values;

/// Bytes of paths for each byte of the values that they lead into. Real plans need far fewer.
const ORDINARY_PATH_BYTES: usize = 64;
/// What an attribute or member counts for, beyond its text.
const PART_BYTES: usize = 32;

/// Whether the sum passes the limit does not depend on the order in which threads add to it.
pub(crate) struct Budget {
    most: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub(crate) fn for_plans_of(bytes: usize) -> Self {
        let most = limits::PATH_BYTES.saturating_add(bytes.saturating_mul(limits::OUTPUT_PER_INPUT));
        Self { most, spent: AtomicUsize::new(0) }
    }

    pub(crate) fn spend(&self, bytes: usize) -> Result<()> {
        if self.spent.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes) > self.most {
            return Err(limits::exceeded("output size", self.most, "bytes"));
        }
        Ok(())
    }

    /// Paths that are only counted are still worked through in full. So what is out of all
    /// proportion is spent beforehand, or every resource could take as long as the limit for one allows.
    pub(crate) fn spend_on_paths(&self, diff: &Diff<'_>, values: &Values) -> Result<()> {
        let size: usize = [&values.before, &values.after]
            .iter()
            .map(|side| side.bytes().len() + size_of_val(side.nodes()))
            .sum();
        let ordinary = size.saturating_mul(ORDINARY_PATH_BYTES).min(limits::PATH_BYTES);
        let bytes = diff.path_bytes(ordinary);
        limits::check_path_size(bytes)?;
        self.spend(bytes.saturating_sub(ordinary))
    }
}

/// Roughly what the differences take when written.
pub(crate) fn size_of_differences(differences: &Differences) -> usize {
    let of_step = |step: &Step| match step {
        Step::Field(name) | Step::Key(name) => name.len(),
        Step::Label(parts) => parts.iter().map(|(name, value)| name.len() + value.len()).sum(),
        _ => 0,
    };
    let sizes = differences.listed.iter().map(|change| {
        let inner = match change.inside.as_deref() {
            Some(Inside::Document(inner)) => size_of_differences(inner),
            _ => 0,
        };
        change.path.iter().map(of_step).sum::<usize>()
            + size_of_value(&change.before)
            + size_of_value(&change.after)
            + inner
    });
    sizes.sum()
}

pub(crate) fn size_of_value(value: &Value) -> usize {
    let members = value.members().iter().map(size_of_value);
    let entries = value.entries().map(|(name, entry)| name.len() + size_of_value(entry));
    PART_BYTES + value.as_str().map_or(0, str::len) + members.chain(entries).sum::<usize>()
}
