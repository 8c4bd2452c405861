//! The SDK's `Set`: one element for each code, listed in the order of the codes.

use std::cell::RefCell;
use std::cmp::Ordering;

use setwise_model::{Arena, Error, ErrorKind, Node, Result, View};

use crate::listing::{self, Listed};
use crate::{Hasher, Mode, order_key};

#[derive(Clone, Copy, Debug)]
struct Entry<'a> {
    arena: &'a Arena,
    node: Node,
    code: u32,
}

impl Entry<'_> {
    fn key(&self) -> u64 {
        order_key(self.code)
    }
}

/// A sorted vector, so listing is free and set operations are one merge. Adding or removing
/// a single element shifts those after it.
#[derive(Clone, Debug)]
pub struct Set<'a> {
    hasher: RefCell<Hasher<'a>>,
    entries: Vec<Entry<'a>>,
}

impl<'a> Set<'a> {
    /// The members of `collection`, added in order.
    pub fn new(hasher: &Hasher<'a>, collection: View<'a>) -> Result<Self> {
        if collection.is_unknown() {
            return Err(Error::new(ErrorKind::Hash, "the SDK cannot hash an unknown set"));
        }
        let hasher = hasher.fresh();
        collection
            .children()
            .take(1)
            .try_for_each(|first| hasher.require_own(first).map_err(|e| e.at_index(0)))?;
        let (arena, nodes) = (collection.arena(), collection.arena().children(collection.node()));
        let listed = listing::of(&hasher, collection)?;
        let entry = |listed: &Listed| Entry {
            arena,
            node: nodes[listed.index()].marked(collection.is_sensitive()),
            code: listed.code(),
        };
        Ok(Self { hasher: RefCell::new(hasher), entries: listed.iter().map(entry).collect() })
    }

    /// The element's code and where it is or belongs; `None` if the SDK drops it.
    fn find(&self, element: View<'_>) -> Result<Option<(u32, std::result::Result<usize, usize>)>> {
        let code = self.hasher.borrow_mut().code(element)?;
        Ok(code.map(|code| (code, self.entries.binary_search_by_key(&order_key(code), Entry::key))))
    }

    /// Adds an element unless its code is taken, and says whether it did.
    pub fn add(&mut self, element: View<'a>) -> Result<bool> {
        let Some((code, Err(index))) = self.find(element)? else { return Ok(false) };
        self.entries.insert(index, Entry { arena: element.arena(), node: element.node(), code });
        Ok(true)
    }

    /// Removes whichever element has this one's code, and says whether there was one.
    pub fn remove(&mut self, element: View<'_>) -> Result<bool> {
        let Some((_, Ok(index))) = self.find(element)? else { return Ok(false) };
        self.entries.remove(index);
        Ok(true)
    }

    /// Whether some element has this one's code.
    pub fn contains(&self, element: View<'_>) -> Result<bool> {
        Ok(matches!(self.find(element)?, Some((_, Ok(_)))))
    }

    /// The elements with their codes, in the SDK's order.
    pub fn list(&self) -> impl ExactSizeIterator<Item = (u32, View<'a>)> {
        let shape = self.hasher.borrow().element_shape();
        self.entries.iter().map(move |entry| (entry.code, View::new(entry.arena, shape, entry.node)))
    }

    pub(crate) fn mode(&self) -> Mode {
        self.hasher.borrow().mode()
    }

    /// The elements of both. For a shared code, `other`'s.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.merge(other, |mine, theirs| theirs.or(mine))
    }

    /// The elements whose code `other` has too.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.merge(other, |mine, theirs| theirs.and(mine))
    }

    /// The elements whose code `other` lacks.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.merge(other, |mine, theirs| mine.filter(|_| theirs.is_none()))
    }

    /// Whether both have the same codes.
    pub fn hash_equal(&self, other: &Self) -> bool {
        self.entries.iter().map(|entry| entry.code).eq(other.entries.iter().map(|entry| entry.code))
    }

    fn merge(
        &self,
        other: &Self,
        keep: impl Fn(Option<Entry<'a>>, Option<Entry<'a>>) -> Option<Entry<'a>>,
    ) -> Result<Self> {
        let (hasher, theirs) = (self.hasher.borrow().fresh(), other.hasher.borrow());
        if !hasher.element_shape().is_same_place(theirs.element_shape()) || hasher.mode() != theirs.mode() {
            return Err(Error::new(ErrorKind::Value, "the two sets have different hash functions"));
        }
        let (mut left, mut right) = (&self.entries[..], &other.entries[..]);
        let mut entries = Vec::new();
        while let ([mine, left_rest @ ..], [theirs, right_rest @ ..]) = (left, right) {
            let order =
                if mine.code == theirs.code { Ordering::Equal } else { mine.key().cmp(&theirs.key()) };
            entries.extend(keep(order.is_le().then_some(*mine), order.is_ge().then_some(*theirs)));
            left = if order.is_le() { left_rest } else { left };
            right = if order.is_ge() { right_rest } else { right };
        }
        entries.extend(left.iter().filter_map(|&mine| keep(Some(mine), None)));
        entries.extend(right.iter().filter_map(|&theirs| keep(None, Some(theirs))));
        Ok(Self { hasher: RefCell::new(hasher), entries })
    }
}
