//! Which differences a comparison counts.
//!
//! A [`Lens`] is the settings of one comparison. Through [`Lens::MEANING`], `""` is the same as null and
//! computed-only attributes are left out. Through [`Lens::EXACT`], both count, as they do in Terraform.

use setwise_model::{Kind, Shape, View};

/// The settings of a comparison. The order of a set and sensitivity never count, and an unknown is
/// always the same as an unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lens {
    /// Whether differences of spelling count: null against zero, and those that a `compare` or `ordered`
    /// rule would ignore.
    pub spelling: bool,
    /// Which computed-only attributes count.
    pub outputs: Outputs,
    /// Whether `local` and masked attributes count.
    pub local_and_masked: bool,
    /// Whether a fingerprint also covers details that equal values may differ in, such as an
    /// unknown's refinements, so that ties between such values break the same way every time.
    pub notes: bool,
}

/// A choice among computed-only attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outputs {
    /// None of them.
    None,
    /// Those with a `stable` rule.
    Stable,
    /// All of them.
    All,
}

impl Lens {
    /// Equivalence: differences of spelling and computed-only attributes do not count.
    pub const MEANING: Self =
        Self { spelling: false, outputs: Outputs::None, local_and_masked: true, notes: false };
    /// Every difference, as Terraform compares.
    pub const EXACT: Self = Self { spelling: true, outputs: Outputs::All, ..Self::MEANING };
    /// As [`Self::EXACT`], with fingerprints that also tell equal values apart, to break ties when
    /// sorting.
    pub const TIE_BREAK: Self = Self { notes: true, ..Self::EXACT };

    /// Whether a field of this shape takes part.
    #[inline]
    pub fn sees(self, field: &Shape) -> bool {
        let flags = &field.flags;
        (self.local_and_masked || !flags.local_or_masked)
            && (!flags.output
                || self.outputs == Outputs::All
                || (self.outputs == Outputs::Stable && flags.stable))
    }

    /// Whether the value is null, or what counts as null: a zero, or an implied value.
    #[inline]
    pub fn counts_as_null(self, view: View<'_>) -> bool {
        if view.shape().flags.compared_by_rule && !self.spelling {
            return crate::by_rule::is_nothing(self, view);
        }
        view.is_null_or_zero() && (view.is_null() || (!self.spelling && !view.shape().flags.zero_distinct))
    }

    #[inline]
    pub(crate) fn ignores_order_of(self, view: View<'_>) -> bool {
        if self.spelling { view.kind() == Kind::Set } else { view.is_unordered() }
    }
}
