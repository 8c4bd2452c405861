//! Terraform's verdict on a result, trying all pairs of set elements.

use crate::spec::{Form, Spec, Type};
use crate::tree::{Refined, Tree};

pub(crate) fn is_compatible(spec: &Spec, planned: &Tree, applied: &Tree) -> bool {
    let is_missing = |side: &Tree| side.is_null() || side.is_unknown();
    let is_block_collection = spec.form == Form::Block && matches!(spec.ty, Type::List(_) | Type::Set(_));
    match (planned, applied) {
        _ if is_block_collection && (is_missing(planned) || is_missing(applied)) => true,
        // This null has no type yet, and a value without a type may become anything.
        (Tree::Null, _) if matches!(spec.ty, Type::Dynamic) && spec.form != Form::Undeclared => true,
        (Tree::Unknown(known), _) => allows(known, applied),
        (Tree::List(a), Tree::List(b)) => {
            a.len() == b.len()
                && (0..a.len()).all(|index| is_compatible(spec.member(index), &a[index], &b[index]))
        }
        (Tree::Map(a), Tree::Map(b)) => {
            a.len() == b.len()
                && a.iter()
                    .zip(b)
                    .all(|((name, x), (other, y))| name == other && is_compatible(spec.named(name), x, y))
        }
        (Tree::Set(a), Tree::Set(b)) => {
            let fits: Vec<Vec<bool>> =
                a.iter().map(|x| b.iter().map(|y| is_compatible(spec.member(0), x, y)).collect()).collect();
            fits.iter().all(|row| row.contains(&true))
                && (0..b.len()).all(|column| fits.iter().any(|row| row[column]))
                && length(applied) <= length(planned)
        }
        _ => planned == applied,
    }
}

/// In a set, equal elements are one unless they hold an unknown.
fn length(collection: &Tree) -> usize {
    let merged = collection.rewritten(&mut |part| {
        if let Tree::Set(members) = part {
            members.sort();
            members.dedup_by(|a, b| a == b && !a.holds_unknown());
        }
    });
    if let Tree::Map(entries) = &merged { entries.len() } else { merged.members().len() }
}

fn allows(known: &Refined, applied: &Tree) -> bool {
    let float = |text: &str| text.parse::<f64>().unwrap();
    let is_inside = |number: f64| {
        known
            .lower
            .iter()
            .all(|(least, inclusive)| number > float(least) || (*inclusive && number == float(least)))
            && known
                .upper
                .iter()
                .all(|(most, inclusive)| number < float(most) || (*inclusive && number == float(most)))
    };
    match applied {
        Tree::Null => known.null != Some(false),
        Tree::Unknown(_) | Tree::Bool(_) => true,
        Tree::Text(text) => known.prefix.iter().all(|prefix| text.starts_with(prefix)),
        Tree::Number(text) => is_inside(float(text)),
        Tree::List(_) | Tree::Set(_) | Tree::Map(_) => {
            let most = length(applied) as u64;
            let fewest = if matches!(applied, Tree::Set(_)) && applied.holds_unknown() { 1 } else { most };
            known.min_len.is_none_or(|bound| most >= bound)
                && known.max_len.is_none_or(|bound| fewest <= bound)
        }
    }
}
