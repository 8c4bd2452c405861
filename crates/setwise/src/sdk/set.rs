//! The SDK's `Set`.

use std::fmt;

use crate::error::Public;
use crate::{Result, ValueRef};

/// One element for each code, listed in the order of the codes' decimal strings.
///
/// It is a sorted vector: operations on two sets are one merge, while [`add`](Self::add) and
/// [`remove`](Self::remove) shift elements, so build a large one with [`Hasher::set`].
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"s": {"type": ["set", "number"]}}}"#)?;
/// let (old, new) = (schema.read_json(r#"{"s": [1, 2, 3]}"#)?, schema.read_json(r#"{"s": [2]}"#)?);
/// let hasher = setwise::sdk::Hasher::new(old.get("s")?)?;
/// let gone = hasher.set(old.get("s")?)?.difference(&hasher.set(new.get("s")?)?)?;
/// assert_eq!(gone.list().filter_map(|number| number.as_i64()).collect::<Vec<_>>(), [3, 1]);
/// # Ok::<(), setwise::Error>(())
/// ```
///
/// [`Hasher::set`]: super::Hasher::set
#[derive(Clone)]
pub struct Set<'a>(pub(super) setwise_hash::Set<'a>);

impl<'a> Set<'a> {
    /// Adds an element unless its code is taken, and says whether it did.
    pub fn add(&mut self, element: ValueRef<'a>) -> Result<bool> {
        self.0.add(element.0).public()
    }

    /// Removes whichever element has this one's code, and says whether there was one.
    pub fn remove(&mut self, element: ValueRef<'_>) -> Result<bool> {
        self.0.remove(element.0).public()
    }

    /// Whether some element has this one's code.
    pub fn contains(&self, element: ValueRef<'_>) -> Result<bool> {
        self.0.contains(element.0).public()
    }

    /// The elements, in the SDK's order.
    pub fn list(&self) -> impl ExactSizeIterator<Item = ValueRef<'a>> {
        self.0.list().map(|(_, element)| ValueRef(element))
    }

    /// The codes, in the same order.
    pub fn codes(&self) -> impl ExactSizeIterator<Item = u32> {
        self.0.list().map(|(code, _)| code)
    }

    /// The elements of both. For a shared code, `other`'s.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.0.union(&other.0).public().map(Self)
    }

    /// The elements whose code `other` has too.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.0.intersection(&other.0).public().map(Self)
    }

    /// The elements whose code `other` lacks.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.0.difference(&other.0).public().map(Self)
    }

    /// Whether both have the same codes.
    pub fn hash_equal(&self, other: &Self) -> bool {
        self.0.hash_equal(&other.0)
    }

    /// Whether both have the same codes, and the same value for each as Go holds it: a float
    /// has 64 bits, and a nested set one member for each code.
    pub fn equal(&self, other: &Self) -> Result<bool> {
        if let Some((a, b)) = self.list().zip(other.list()).next() {
            crate::value::alike(a, b)?;
        }
        self.0.equal(&other.0).public()
    }
}

impl fmt::Debug for Set<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.list()).finish()
    }
}
