//! Finds the pairs of prior and configured elements that a plan may take values across.
//!
//! Terraform plans again at apply, and stops if a known value has changed. While a collection holds an
//! unknown, its elements may pair differently then. So only a pair by a known and unique `key` is sure to
//! *last*, and no other carries a value.

use std::collections::HashMap;

use setwise_match::{Key, Purpose, key_of};
use setwise_model::View;
use setwise_zero::Comparer;

use crate::partners::{Partner, Partners};

/// The prior partners of a configured value's children. Values are copied only across a pair that will be
/// the same at apply, since one that changed then would cause an "inconsistent final plan".
pub(crate) struct LastingPartners<'a> {
    partners: Partners<'a>,
    /// Which pairs will last, unless all will.
    lasts: Option<Vec<bool>>,
}

impl<'a> LastingPartners<'a> {
    pub(crate) fn new(comparer: &mut Comparer<'a>, prior: Option<Partner<'a>>, config: View<'a>) -> Self {
        let partners = Partners::new(comparer, Purpose::Propose, prior, config);
        let at_risk = prior.zip(partners.pairing.as_ref()).filter(|_| config.holds_unknown());
        let lasts = at_risk.map(|(prior, pairing)| {
            let [earlier, later] = [prior.value, config].map(|side| -> Vec<Key> {
                side.children().map(|element| key_of(comparer, config.shape(), element)).collect()
            });
            let mut uses: HashMap<Key, u32, ahash::RandomState> = HashMap::default();
            earlier.iter().chain(&later).for_each(|&key| *uses.entry(key).or_default() += 1);
            let by_own_key = |(index, key): (usize, &Key)| {
                matches!(key, Key::Known(_))
                    && uses[key] == 2
                    && pairing.before_of(index).is_some_and(|from| earlier[from] == *key)
            };
            later.iter().enumerate().map(by_own_key).collect()
        });
        Self { partners, lasts }
    }

    pub(crate) fn lasts(&self, index: usize) -> bool {
        self.lasts.as_ref().is_none_or(|lasts| lasts[index])
    }

    /// The position of the element's partner, if values may be taken from it.
    pub(crate) fn carrying_from(&self, index: usize) -> Option<usize> {
        self.of(index).filter(|partner| partner.carries)?;
        self.partners.pairing.as_ref()?.before_of(index)
    }

    pub(crate) fn of(&self, index: usize) -> Option<Partner<'a>> {
        self.partners
            .of(index)
            .map(|partner| Partner { carries: partner.carries && self.lasts(index), ..partner })
    }
}
