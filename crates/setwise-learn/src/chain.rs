//! Adds spellings to an existing `compare` rule, in an order that keeps equal the texts that it already
//! made equal.

use setwise_model::Spelling;
use setwise_rules::{Choice, Name, Rule, Setting, to_toml};
use setwise_spelling::{Compiled, compile};

/// The API's text and the configured one.
pub(crate) type Pair = [String; 2];

/// The spellings of the last `compare` among the settings.
pub(crate) fn in_settings(settings: &[Setting]) -> Option<&[Choice]> {
    settings.iter().rev().find_map(|setting| match setting {
        Setting::Compare(choices) => Some(&choices[..]),
        _ => None,
    })
}

/// The value of a `compare` key in TOML. `None` for a function.
pub(crate) fn to_text(choices: &[Choice]) -> Option<String> {
    let table =
        to_toml(&[Rule { settings: vec![Setting::Compare(choices.to_vec())], ..Rule::default() }]).ok()?;
    Some(table.split_once("compare = ")?.1.trim_end().to_owned())
}

/// The text as it is compared under these spellings.
pub(crate) fn form(compiled: &Compiled, text: &str) -> String {
    let spelled = compiled.spelling.as_ref().and_then(|spelling| spelling.canonical(text));
    let spelled = spelled.unwrap_or_else(|| text.into());
    compiled.notation.and_then(|notation| notation.canonical(&spelled)).unwrap_or(spelled)
}

/// A list with the spellings of both, under which each pair is the same. `None` if no order does that.
///
/// New spellings go last if they can, since texts that had one form then still have one.
pub(crate) fn extend(earlier: &[Choice], added: &[Choice], pairs: &[Pair]) -> Option<Vec<Choice>> {
    let [(earlier, old_notation), (added, new_notation)] = [earlier, added].map(without_notation);
    // Paths reach into a document only if its notation comes last. YAML and policies include JSON.
    let notations = match old_notation {
        None | Some(Name::Json) => [new_notation.or(old_notation); 2],
        wider => [wider, new_notation.filter(|&name| name != Name::Json).or(wider)],
    };
    let lacking = |all: &[Choice], present: &[Choice]| -> Vec<Choice> {
        let present: Vec<_> = present.chunks(1).map(to_text).collect();
        all.chunks(1).filter(|choice| !present.contains(&to_text(choice))).flatten().cloned().collect()
    };
    let (new, rest) = (lacking(added, earlier), lacking(earlier, added));
    let orders = [[earlier, &new[..]], [&new[..], earlier], [added, &rest[..]]];
    let arrangements =
        notations.iter().flat_map(|notation| orders.iter().map(move |order| (order, notation)));
    let mut lists = arrangements.map(|(order, notation)| {
        let mut list = order.concat();
        list.extend(notation.map(Choice::Named));
        list
    });
    lists.find(|list| {
        compile(list)
            .is_ok_and(|compiled| pairs.iter().all(|[a, b]| form(&compiled, a) == form(&compiled, b)))
    })
}

pub(crate) fn without_notation(choices: &[Choice]) -> (&[Choice], Option<Name>) {
    match choices {
        [rest @ .., Choice::Named(name @ (Name::Json | Name::Yaml | Name::Policy))] => (rest, Some(*name)),
        _ => (choices, None),
    }
}
