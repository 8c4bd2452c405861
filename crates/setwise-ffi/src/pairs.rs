//! The results of `SETWISE_OP_PAIR` and `SETWISE_OP_MATCH`, which give elements by their index.

use serde::Serialize;
use setwise::{Pair, Pairing, Stage, Strength, ValueRef};

#[derive(Serialize)]
pub(crate) struct Pairs {
    unchanged: Vec<Indexes>,
    changed: Vec<Indexes>,
    added: Vec<usize>,
    removed: Vec<usize>,
    unknown: bool,
}

#[derive(Serialize)]
struct Indexes {
    before: usize,
    after: usize,
}

impl Pairs {
    pub(crate) fn of(pairing: &Pairing<'_>) -> Self {
        let indexes = |pair: Pair<'_>| Indexes { before: pair.indexes().0, after: pair.indexes().1 };
        Self {
            unchanged: pairing.unchanged().map(indexes).collect(),
            changed: pairing.changed().map(indexes).collect(),
            added: pairing.added().map(index).collect(),
            removed: pairing.removed().map(index).collect(),
            unknown: pairing.is_unknown(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Matches {
    pairs: Vec<Match>,
    added: Vec<usize>,
    removed: Vec<usize>,
    unknown: bool,
    bounded: bool,
}

#[derive(Serialize)]
struct Match {
    before: usize,
    after: usize,
    stage: &'static str,
    strength: &'static str,
    changed: bool,
    moved: bool,
}

impl Matches {
    pub(crate) fn of(pairing: &Pairing<'_>) -> Self {
        let mut moved: Vec<usize> = pairing.moved().map(|pair| pair.indexes().1).collect();
        moved.sort_unstable();
        let describe = |pair: Pair<'_>, changed| Match {
            before: pair.indexes().0,
            after: pair.indexes().1,
            stage: match pair.stage() {
                Stage::Equivalent => "equivalent",
                Stage::Key => "key",
                _ => "inferred",
            },
            strength: match pair.strength() {
                Strength::Certain => "certain",
                Strength::Strong => "strong",
                _ => "weak",
            },
            changed,
            moved: moved.binary_search(&pair.indexes().1).is_ok(),
        };
        let unchanged = pairing.unchanged().map(|pair| describe(pair, false));
        let mut pairs: Vec<_> = unchanged.chain(pairing.changed().map(|pair| describe(pair, true))).collect();
        pairs.sort_unstable_by_key(|pair| pair.after);
        Self {
            pairs,
            added: pairing.added().map(index).collect(),
            removed: pairing.removed().map(index).collect(),
            unknown: pairing.is_unknown(),
            bounded: pairing.hit_bound(),
        }
    }
}

fn index((index, _): (usize, ValueRef<'_>)) -> usize {
    index
}
