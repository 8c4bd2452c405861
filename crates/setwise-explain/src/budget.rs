//! Limits the size of a review.
//!
//! A small plan can ask for a huge review: each of a million members may get a line with a long path. So
//! each part is charged to a [`Budget`], at roughly the memory that it takes, before it is built.

use std::sync::atomic::{AtomicUsize, Ordering};

use setwise_model::{Kind, Result, Step, View, limits};
use setwise_reconcile::{Diff, Entry, Op};
use setwise_report::{Differences, Inside, Value, Verbosity};
use setwise_wire::plan::Values;

/// Bytes of paths for each byte of the values that they lead into. Real plans need far fewer.
const ORDINARY_PATH_BYTES: usize = 64;
/// What an attribute or member counts for, beyond its text.
const PART_BYTES: usize = 64;
/// What a difference counts for, beyond its path and its values.
const CHANGE_BYTES: usize = 256;
/// What a resource counts for, beyond its differences.
pub(crate) const RESOURCE_BYTES: usize = 1024;
/// A resource with fewer attributes and members than this cannot make a large report, so it is charged
/// after it is built.
const FEW_NODES: usize = 1 << 12;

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

    /// Charges for a diff's paths if they are out of all proportion to its values. Even paths that are
    /// only counted take time, so without this each resource could take as long as the limit for one
    /// allows.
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

    /// Charges for the differences that `describe` makes of the diff. A large diff is charged before they
    /// are made.
    pub(crate) fn spend_on_differences(
        &self,
        diff: &Diff<'_>,
        verbosity: Verbosity,
        describe: impl FnOnce() -> Result<Differences>,
    ) -> Result<Differences> {
        let large = diff.entries.iter().filter(|entry| {
            let nodes = entry.before.arena().nodes().len() + entry.after.arena().nodes().len();
            nodes > FEW_NODES
                && (entry.noise.is_none() || verbosity.noise)
                && !matches!(entry.op, Op::Move { .. })
        });
        let size = |entry: &Entry<'_>| {
            CHANGE_BYTES + size_of_view(entry.before, verbosity) + size_of_view(entry.after, verbosity)
        };
        let advance = large.map(size).sum();
        self.spend(advance)?;
        let differences = describe()?;
        self.spend(size_of_differences(&differences).saturating_sub(advance)).map(|()| differences)
    }
}

/// What [`size_of_value`] will give for the view's copy.
fn size_of_view(view: View<'_>, verbosity: Verbosity) -> usize {
    if view.is_sensitive() && !verbosity.secrets {
        return PART_BYTES;
    }
    let is_kept =
        |&index: &usize| view.kind() != Kind::Object || verbosity.noise || !view.child(index).is_null();
    let child = |index: usize| {
        size_of_view(view.child(index), verbosity) + if view.has_names() { view.name(index).len() } else { 0 }
    };
    PART_BYTES + view.text().len() + (0..view.count()).filter(is_kept).map(child).sum::<usize>()
}

fn size_of_differences(differences: &Differences) -> usize {
    let of_step = |step: &Step| match step {
        Step::Field(name) | Step::Key(name) => name.len(),
        Step::Label(parts) => parts.iter().map(|(name, value)| name.len() + value.len()).sum(),
        _ => 0,
    };
    let sizes = differences.listed.iter().map(|change| {
        let inner = match change.inside.as_deref() {
            Some(Inside::Document(inner)) => size_of_differences(inner),
            Some(Inside::Lines(hunks)) => hunks.iter().map(|hunk| PART_BYTES * hunk.lines.len()).sum(),
            None => 0,
        };
        CHANGE_BYTES
            + change.path.iter().map(of_step).sum::<usize>()
            + size_of_value(&change.before)
            + size_of_value(&change.after)
            + inner
    });
    sizes.sum()
}

fn size_of_value(value: &Value) -> usize {
    let members = value.members().iter().map(size_of_value);
    let entries = value.entries().map(|(name, entry)| name.len() + size_of_value(entry));
    PART_BYTES + value.as_str().map_or(0, str::len) + members.chain(entries).sum::<usize>()
}
