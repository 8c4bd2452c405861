//! Records which flags and rules occur in or below each attribute of a schema.
//!
//! An operation asks "is there a `stable` attribute in here?" for every element. Walking the schema
//! each time would cost elements times attributes, so the answers are stored when a schema is compiled
//! and again when rules are merged.

use std::sync::Arc;

use crate::Shape;

bitflags::bitflags! {
    /// The flags and rules that [`Shape::has`] can look for.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Has: u32 {
        /// A computed attribute.
        const COMPUTED = 1 << 0;
        /// An optional and computed attribute.
        const OPTIONAL_COMPUTED = 1 << 1;
        /// A sensitive attribute.
        const SENSITIVE = 1 << 2;
        /// A place that a rule names.
        const RULE = 1 << 3;
        /// A `local` or `mask` rule.
        const LOCAL_OR_MASKED = 1 << 4;
        /// A `stable` rule.
        const STABLE = 1 << 5;
        /// A `default` rule.
        const DEFAULT = 1 << 6;
        /// An `ignore_changes` rule.
        const IGNORE_CHANGES = 1 << 7;
        /// A `compare` or `ordered` rule.
        const COMPARE_OR_ORDERED = 1 << 8;
        /// An `extra` rule, or a `mask` inside a dynamic value. Such keys may differ in every element
        /// that the API returns.
        const SERVER_KEYS = 1 << 9;
        /// A `computed` rule.
        const FILLED_BY_API = 1 << 10;
        /// An `unknown` rule.
        const PLANNED_UNKNOWN = 1 << 11;
        /// A `key` rule.
        const KEY = 1 << 12;
        /// A `computed` rule under which the state leaves out the API's value.
        const STAYS_UNSET = 1 << 13;
        /// An `implied` rule.
        const IMPLIED = 1 << 14;
        /// An `ignore` rule.
        const IGNORE = 1 << 15;
        /// An `extra` rule.
        const EXTRA = 1 << 16;
        /// A `drop_phantoms` rule.
        const DROP_PHANTOMS = 1 << 17;
        /// A place where `refresh` keeps a prior null although the API returned a zero. When setwise
        /// wraps a provider, only a `zero = "same"` rule allows that.
        const ZERO_IS_NULL = 1 << 18;

        /// Any rule under which `refresh` may keep the prior value although the API returned another.
        const MAY_KEEP_PRIOR = Self::COMPARE_OR_ORDERED.bits() | Self::IMPLIED.bits() | Self::IGNORE.bits() | Self::EXTRA.bits();
    }
}

impl Shape {
    /// Whether any of these flags or rules occurs here or anywhere below.
    #[inline]
    pub fn has(&self, kinds: Has) -> bool {
        self.flags.summary.intersects(kinds)
    }

    /// The flags and rules of this shape itself, without those below it.
    pub fn own_summary(&self) -> Has {
        let (flags, rules) = (&self.flags, self.rules());
        let kinds = [
            (Has::COMPUTED, flags.computed),
            (Has::OPTIONAL_COMPUTED, flags.computed && flags.optional),
            (Has::SENSITIVE, flags.sensitive),
            (Has::RULE, !rules.named_by.is_empty()),
            (Has::LOCAL_OR_MASKED, flags.local_or_masked),
            (Has::STABLE, flags.stable),
            (Has::DEFAULT, rules.default.is_some()),
            (Has::IGNORE_CHANGES, flags.ignores_changes),
            (
                Has::COMPARE_OR_ORDERED,
                rules.spelling.is_some() || rules.document.is_some() || flags.unordered,
            ),
            (Has::IMPLIED, rules.implied.is_some()),
            (Has::IGNORE, !rules.ignore.is_empty()),
            (Has::EXTRA, !rules.extra.is_empty()),
            (Has::DROP_PHANTOMS, flags.drops_phantoms),
            (Has::ZERO_IS_NULL, !flags.zero_distinct && !flags.remote_zero_wins),
            (Has::SERVER_KEYS, !rules.extra.is_empty() || (flags.in_dynamic && rules.mask.is_some())),
            (Has::FILLED_BY_API, flags.filled_by_api),
            (Has::PLANNED_UNKNOWN, flags.planned_unknown),
            (Has::STAYS_UNSET, flags.stays_unset),
            (Has::KEY, !rules.key.is_empty()),
        ];
        kinds.into_iter().filter_map(|(kind, holds)| holds.then_some(kind)).collect()
    }

    /// Stores what [`Self::has`] answers, here and below.
    pub fn summarize(&mut self) {
        let mut summary = self.own_summary();
        let mut add = |inner: &mut Self| {
            inner.summarize();
            summary |= inner.flags.summary;
        };
        if self.is_schemaless() {
            self.members_mut().for_each(&mut add);
        } else {
            self.for_each_child(&mut add);
        }
        self.document_mut().map(add);
        self.flags.summary = summary;
    }

    /// The shape of the value that this string holds, if a rule says that it holds one.
    pub fn document_mut(&mut self) -> Option<&mut Self> {
        let rules = self.rules.as_mut().filter(|rules| rules.document.is_some())?;
        Arc::make_mut(rules).document.as_mut().map(|document| &mut document.shape)
    }
}
