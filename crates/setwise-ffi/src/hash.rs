//! The result of `SETWISE_OP_HASH`: how SDKv2 sees one set.

use serde::Serialize;
use setwise::ValueRef;
use setwise::sdk::Hasher;

#[derive(Serialize)]
pub(crate) struct Hashes {
    /// `None` for an element that the SDK drops.
    elements: Vec<Option<Element>>,
    order: Vec<u32>,
    collisions: Vec<Vec<usize>>,
}

#[derive(Serialize)]
struct Element {
    text: String,
    code: u32,
}

impl Hashes {
    pub(crate) fn of(set: ValueRef<'_>) -> setwise::Result<Self> {
        let mut hasher = Hasher::new(set)?;
        let element =
            |element| Ok(hasher.code(element)?.map(|code| Element { text: hasher.text().into(), code }));
        Ok(Self {
            elements: set.members().map(element).collect::<setwise::Result<_>>()?,
            order: hasher.set(set)?.codes().collect(),
            collisions: hasher.collisions(set)?.iter().map(|group| group.elements().to_vec()).collect(),
        })
    }
}
