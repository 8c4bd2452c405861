//! SDKv2's hashing.

use setwise_hash::{Hasher, Mode, Set};
use setwise_model::ErrorKind;

use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::reference::{Sdk, Unhashable};
use crate::tree::Tree;

/// Each element's text and code, and the set's order and survivors, are those of the plain
/// implementation; where that fails, so does setwise. Hashing without the text gives the same code or error.
pub fn equals_the_reference(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let sdk = Sdk { direct: dice.one_in(2), narrow: dice.one_in(4) };
    let spec = generate::sdk_set(dice);
    let case = Case::with_rules(dice, spec);
    let palette = if dice.one_in(8) { Palette::UNKNOWNS } else { Palette::KNOWN };
    let spec = case.spec.named("s");
    let mut members = generate::value(dice, spec, palette);
    lengthen(&mut members, dice.pick(&[1, 1, 1, 1, 2, 3, 5, 40, 700]));
    let arena = case.read(&Tree::Map([("s".into(), members.clone())].into()));
    let set = case.view(&arena).child(0);

    let mode = Mode { direct: sdk.direct, narrow: sdk.narrow };
    let mut hasher = Hasher::new(set.shape(), mode).unwrap();
    let mut without_avx512 = Hasher::without_avx512(set.shape(), mode).unwrap();
    let refusal = |error: setwise_model::Error| {
        assert_eq!(error.kind(), ErrorKind::Hash);
        Unhashable
    };
    for (element, tree) in set.children().zip(members.members()) {
        let hashed = hasher.code(element).map(|code| code.map(|code| (hasher.text().to_owned(), code)));
        let code = hashed.as_ref().map(|hashed| hashed.as_ref().map(|(_, code)| *code));
        for hasher in [&mut hasher, &mut without_avx512] {
            let without_text = hasher.code_without_text(element);
            assert_eq!(without_text.map_err(|error| error.to_string()), code.map_err(ToString::to_string));
        }
        assert_eq!(hashed.map_err(refusal), sdk.element(spec, tree), "direct: {}", sdk.direct);
    }
    let listed = Set::new(&hasher, set).map(|set| {
        set.list().map(|(code, element)| (code.to_string(), Tree::of(element))).collect::<Vec<_>>()
    });
    let expected = sdk
        .listed(spec, &members)
        .map(|listed| listed.into_iter().map(|(code, element)| (code, element.clone())).collect());
    assert_eq!(listed.map_err(refusal), expected);
}

/// Generated texts are short, and hashing without the text has other methods for long ones.
fn lengthen(value: &mut Tree, times: usize) {
    match value {
        Tree::Text(text) if !text.is_empty() => *text = vec![text.as_str(); times].join("-"),
        Tree::List(members) | Tree::Set(members) => {
            members.iter_mut().for_each(|member| lengthen(member, times))
        }
        Tree::Map(entries) => entries.values_mut().for_each(|entry| lengthen(entry, times)),
        _ => {}
    }
}
