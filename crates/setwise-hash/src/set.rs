//! The SDK's `Set`: one element for each code, listed in the order of the codes.

use std::cell::RefCell;
use std::cmp::Ordering;

use setwise_model::{Arena, Error, ErrorKind, Node, Result, View};

use crate::listing;
use crate::{Hasher, Mode, order_key};

#[derive(Clone, Copy, Debug)]
#[repr(align(8))] // As the list that is sorted, whose memory it then takes over.
struct Entry {
    code: u32,
    /// The element's position in `members`, or past their end in `added`.
    index: u32,
}

impl Entry {
    fn key(&self) -> u64 {
        order_key(self.code)
    }
}

/// Which of two sets an element is taken from.
#[derive(Clone, Copy)]
enum Side {
    Mine(Entry),
    Theirs(Entry),
}

/// A sorted vector, so listing is free and set operations are one merge. Adding or removing
/// a single element shifts those after it.
#[derive(Clone, Debug)]
pub struct Set<'a> {
    hasher: RefCell<Hasher<'a>>,
    entries: Vec<Entry>,
    /// The collection that the set was made of. Its members are not copied.
    collection: View<'a>,
    members: &'a [Node],
    /// The elements that came from elsewhere.
    added: Vec<(&'a Arena, Node)>,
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
        let listed = listing::of(&hasher, collection)?;
        let entries =
            listed.into_iter().map(|listed| Entry { code: listed.code(), index: listed.index() as u32 });
        let members = collection.arena().children(collection.node());
        Ok(Self {
            hasher: RefCell::new(hasher),
            entries: entries.collect(),
            collection,
            members,
            added: Vec::new(),
        })
    }

    #[inline]
    fn element(&self, entry: Entry) -> (&'a Arena, Node) {
        match self.members.get(entry.index as usize) {
            Some(member) => (self.collection.arena(), member.marked(self.collection.is_sensitive())),
            None => self.added[entry.index as usize - self.members.len()],
        }
    }

    /// Stores an element that is no member of the collection.
    fn store(&mut self, code: u32, element: (&'a Arena, Node)) -> Entry {
        self.added.push(element);
        Entry { code, index: (self.members.len() + self.added.len() - 1) as u32 }
    }

    /// The element's code and where it is or belongs; `None` if the SDK drops it.
    fn find(&self, element: View<'_>) -> Result<Option<(u32, std::result::Result<usize, usize>)>> {
        let code = self.hasher.borrow_mut().code_without_text(element)?;
        Ok(code.map(|code| (code, self.entries.binary_search_by_key(&order_key(code), Entry::key))))
    }

    /// Adds an element unless its code is taken, and says whether it did.
    pub fn add(&mut self, element: View<'a>) -> Result<bool> {
        let Some((code, Err(index))) = self.find(element)? else { return Ok(false) };
        let entry = self.store(code, (element.arena(), element.node()));
        self.entries.insert(index, entry);
        Ok(true)
    }

    /// Removes whichever element has this one's code, and says whether there was one.
    pub fn remove(&mut self, element: View<'_>) -> Result<bool> {
        let Some((_, Ok(index))) = self.find(element)? else { return Ok(false) };
        let removed = self.entries.remove(index);
        if let Some(slot) = (removed.index as usize).checked_sub(self.members.len()) {
            self.added.swap_remove(slot);
            let moved = self.members.len() + self.added.len();
            self.entries
                .iter_mut()
                .filter(|entry| entry.index as usize == moved)
                .for_each(|entry| entry.index = removed.index);
        }
        Ok(true)
    }

    /// Whether some element has this one's code.
    pub fn contains(&self, element: View<'_>) -> Result<bool> {
        Ok(matches!(self.find(element)?, Some((_, Ok(_)))))
    }

    /// The elements with their codes, in the SDK's order.
    pub fn list(&self) -> impl ExactSizeIterator<Item = (u32, View<'a>)> {
        let shape = self.hasher.borrow().element_shape();
        self.entries.iter().map(move |&entry| {
            let (arena, node) = self.element(entry);
            (entry.code, View::new(arena, shape, node))
        })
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

    fn merge(&self, other: &Self, keep: impl Fn(Option<Side>, Option<Side>) -> Option<Side>) -> Result<Self> {
        let (hasher, theirs) = (self.hasher.borrow().fresh(), other.hasher.borrow());
        if !hasher.element_shape().is_same_place(theirs.element_shape()) || hasher.mode() != theirs.mode() {
            return Err(Error::new(ErrorKind::Value, "the two sets have different hash functions"));
        }
        let (mut left, mut right) = (&self.entries[..], &other.entries[..]);
        let mut merged =
            Self { hasher: RefCell::new(hasher), entries: Vec::new(), added: Vec::new(), ..*self };
        let mut take = |mine: Option<Entry>, theirs: Option<Entry>| {
            let entry = match keep(mine.map(Side::Mine), theirs.map(Side::Theirs)) {
                None => return,
                Some(Side::Mine(entry)) if (entry.index as usize) < self.members.len() => entry,
                Some(Side::Mine(entry)) => merged.store(entry.code, self.element(entry)),
                Some(Side::Theirs(entry)) => merged.store(entry.code, other.element(entry)),
            };
            merged.entries.push(entry);
        };
        while let ([mine, left_rest @ ..], [theirs, right_rest @ ..]) = (left, right) {
            let order =
                if mine.code == theirs.code { Ordering::Equal } else { mine.key().cmp(&theirs.key()) };
            take(order.is_le().then_some(*mine), order.is_ge().then_some(*theirs));
            left = if order.is_le() { left_rest } else { left };
            right = if order.is_ge() { right_rest } else { right };
        }
        left.iter().for_each(|&mine| take(Some(mine), None));
        right.iter().for_each(|&theirs| take(None, Some(theirs)));
        Ok(merged)
    }
}
