//! Says which two values are being paired, since that decides which attributes are evidence. The API's
//! answer has no `local` attributes, for instance, so their absence says nothing against a pair.

use setwise_zero::{Lens, Outputs};

use crate::Order;

/// Which kinds of value are being paired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Two whole versions of a value, as in `diff`, `patch` and `check`.
    Diff,
    /// A value and the API's answer, which lacks `local` and masked attributes.
    Refresh,
    /// A value and a configuration, which lacks computed-only attributes.
    Propose,
}

impl Purpose {
    /// Elements that are the same through this lens are look-alikes.
    pub fn lens(self) -> Lens {
        Lens { local_and_masked: self != Self::Refresh, ..Lens::MEANING }
    }

    /// The computed-only attributes that both sides hold, and that follow their element. In a
    /// list, SDKv2 leaves them at their index, whichever element is there now.
    pub(crate) fn outputs(self, order: Order) -> Outputs {
        match (self, order) {
            (Self::Diff | Self::Refresh, Order::Unordered) => Outputs::All,
            (Self::Refresh, _) => Outputs::Stable,
            _ => Outputs::None,
        }
    }
}
