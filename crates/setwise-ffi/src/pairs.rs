//! The JSON of a pairing, and of what did not cross its weak pairs.

use setwise::{Pair, Pairing, Stage, Strength, Value, ValueRef};

use crate::json::{array, quoted};

pub(crate) fn by_outcome(pairing: &Pairing<'_>) -> String {
    let pair = |pair: Pair<'_>| format!("{{{}}}", indexes(pair));
    format!(
        r#"{{"unchanged":{},"changed":{},{}}}"#,
        array(pairing.unchanged().map(pair)),
        array(pairing.changed().map(pair)),
        unpaired(pairing)
    )
}

pub(crate) fn in_detail(pairing: &Pairing<'_>) -> String {
    let later = |pair: &Pair<'_>| pair.indexes().1;
    let mut moved: Vec<usize> = pairing.moved().map(|pair| later(&pair)).collect();
    moved.sort_unstable();
    let unchanged = pairing.unchanged().map(|pair| (pair, false));
    let mut pairs: Vec<_> = unchanged.chain(pairing.changed().map(|pair| (pair, true))).collect();
    pairs.sort_unstable_by_key(|(pair, _)| later(pair));
    let describe = |(pair, is_changed): (Pair<'_>, bool)| {
        let stage = match pair.stage() {
            Stage::Equivalent => "equivalent",
            Stage::Key => "key",
            _ => "inferred",
        };
        let strength = match pair.strength() {
            Strength::Certain => "certain",
            Strength::Strong => "strong",
            _ => "weak",
        };
        let is_moved = moved.binary_search(&later(&pair)).is_ok();
        format!(
            r#"{{{},"stage":"{stage}","strength":"{strength}","changed":{is_changed},"moved":{is_moved}}}"#,
            indexes(pair)
        )
    };
    let pairs = array(pairs.into_iter().map(describe));
    format!(r#"{{"pairs":{pairs},{},"bounded":{}}}"#, unpaired(pairing), pairing.hit_bound())
}

pub(crate) fn withheld(result: &Value) -> String {
    array(result.withheld().iter().map(|place| {
        let (collection, message) = (quoted(place.collection()), quoted(&place.to_string()));
        format!(r#"{{"collection":{collection},"elements":{},"message":{message}}}"#, place.elements())
    }))
}

fn indexes(pair: Pair<'_>) -> String {
    let (before, after) = pair.indexes();
    format!(r#""before":{before},"after":{after}"#)
}

fn unpaired(pairing: &Pairing<'_>) -> String {
    let index = |(index, _): (usize, ValueRef<'_>)| index;
    let (added, removed) = (array(pairing.added().map(index)), array(pairing.removed().map(index)));
    format!(r#""added":{added},"removed":{removed},"unknown":{}"#, pairing.is_unknown())
}
