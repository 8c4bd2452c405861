//! The hash function of one set.

use std::fmt;

use setwise_hash::Mode;
use setwise_model::Shape;

use super::{Cause, Set};
use crate::error::Public;
use crate::{Result, ValueRef};

/// Gives the elements of one set attribute their codes, in any value of the same schema. By
/// default it answers as a 64-bit provider does for elements read from state. It reuses its
/// buffers, so hashing allocates nothing.
#[derive(Clone)]
pub struct Hasher<'a> {
    shape: &'a Shape,
    hasher: setwise_hash::Hasher<'a>,
}

impl<'a> Hasher<'a> {
    /// The function of this set, which may be null or unknown: only its schema is used.
    pub fn new(set: ValueRef<'a>) -> Result<Self> {
        let shape = set.0.shape();
        Ok(Self { shape, hasher: setwise_hash::Hasher::new(shape, Mode::default()).public()? })
    }

    /// Answers as for a value that Go code hands to the function: nulls are not filled with zeros.
    #[must_use]
    pub fn direct(mut self) -> Self {
        self.hasher.set_mode(Mode { direct: true, ..self.hasher.mode() });
        self
    }

    /// Answers as a 32-bit provider does.
    #[must_use]
    pub fn on_32_bit(mut self) -> Self {
        self.hasher.set_mode(Mode { narrow: true, ..self.hasher.mode() });
        self
    }

    /// The code of an element, or `None` if the SDK drops it while reading state. The hasher keeps
    /// the element's [`text`](Self::text).
    #[inline]
    pub fn code(&mut self, element: ValueRef<'_>) -> Result<Option<u32>> {
        self.hasher.code(element.0).public()
    }

    /// As [`code`](Self::code), but faster, since no text is written for [`text`](Self::text) to show.
    /// [`set`](Self::set) hashes this way too.
    #[inline]
    pub fn code_without_text(&mut self, element: ValueRef<'_>) -> Result<Option<u32>> {
        self.hasher.code_without_text(element.0).public()
    }

    /// The text behind the last [`code`](Self::code), secrets included. A callback has none.
    pub fn text(&self) -> &str {
        self.hasher.text()
    }

    /// The SDK's set of these elements, added in order.
    pub fn set(&self, elements: ValueRef<'a>) -> Result<Set<'a>> {
        self.require_own(elements)?;
        setwise_hash::Set::new(&self.hasher, elements.0).public().map(Set)
    }

    /// The different elements that the SDK would merge.
    ///
    /// ```
    /// use setwise::sdk::{Cause, Hasher};
    ///
    /// let schema = setwise::Schema::from_json(r#"{"attributes": {"s": {"type": ["set", ["list", "string"]]}}}"#)?;
    /// let value = schema.read_json(r#"{"s": [["a;b"], ["a", "b"]]}"#)?;
    /// let found = Hasher::new(value.get("s")?)?.collisions(value.get("s")?)?;
    /// assert_eq!((found[0].cause(), found[0].elements()), (Cause::Text, &[0, 1][..]));
    /// # Ok::<(), setwise::Error>(())
    /// ```
    pub fn collisions(&mut self, elements: ValueRef<'_>) -> Result<Vec<Collision>> {
        self.require_own(elements)?;
        Ok(setwise_reconcile::collisions(&mut self.hasher, elements.0)
            .public()?
            .into_iter()
            .map(Collision)
            .collect())
    }

    fn require_own(&self, elements: ValueRef<'_>) -> Result<()> {
        if !elements.0.shape().is_same_place(self.shape) {
            return Err(crate::Error::value("the value is not of this set attribute in this schema"));
        }
        Ok(())
    }
}

impl fmt::Debug for Hasher<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hasher").field("mode", &self.hasher.mode()).finish_non_exhaustive()
    }
}

/// Different elements that the SDK takes for one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Collision(setwise_reconcile::Collision);

impl Collision {
    /// The code that they share.
    pub fn code(&self) -> u32 {
        self.0.code
    }

    /// Why they share it.
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// Their positions in the input. `Add` keeps the first; reading state keeps one at random.
    pub fn elements(&self) -> &[usize] {
        &self.0.elements
    }
}
