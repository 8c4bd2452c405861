//! The limit on all that one explanation writes.

use std::sync::atomic::{AtomicUsize, Ordering};

use setwise_model::{Result, limits};

/// Whether the sum passes the limit does not depend on the order in which threads add to it.
pub(super) struct Budget {
    most: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub(super) fn for_plan_of(bytes: usize) -> Self {
        let most = limits::PATH_BYTES.saturating_add(bytes.saturating_mul(limits::OUTPUT_PER_INPUT));
        Self { most, spent: AtomicUsize::new(0) }
    }

    pub(super) fn spend(&self, bytes: usize) {
        self.spent.fetch_add(bytes, Ordering::Relaxed);
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.spent.load(Ordering::Relaxed) > self.most {
            return Err(limits::exceeded("output size", self.most, "bytes"));
        }
        Ok(())
    }
}
