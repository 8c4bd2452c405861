//! A value that is copied from the prior state stays with its own element.

use serde_json::{Value as Json, json};
use setwise::{Rule, Rules, Schema};

use crate::generate::Dice;
use crate::stories::{Carrier, Story};

/// Over edits of elements with a hidden identity: no value lands on another element or on two,
/// whether or not a key is declared, and an element that was not touched keeps its own.
pub fn a_value_stays_with_its_element(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let carrier = dice.pick(&[Carrier::Local, Carrier::Masked, Carrier::Stable]);
    let declares_key = dice.one_in(3);
    let story = Story::new(dice);
    let outcome = story.carry(carrier, declares_key);
    let case = || {
        let [before, after] =
            [&story.before, &story.after].map(|side| side.iter().map(|e| story.json(e)).collect::<Json>());
        format!("{carrier:?}, key {declares_key}\n{before}\n{after}\n{:?}", outcome.tokens)
    };

    for (element, &token) in story.after.iter().zip(&outcome.tokens) {
        let origin = story.origin(element);
        if origin
            .is_some_and(|earlier| earlier.values == element.values || (declares_key && !element.is_renamed))
        {
            assert_eq!(token, Some(element.who), "a value was lost: {}", case());
        } else {
            assert!(token.is_none_or(|who| who == element.who), "a value went astray: {}", case());
        }
        let holders = outcome.tokens.iter().filter(|&&other| other.is_some() && other == token);
        assert!(holders.count() <= 1, "a value was doubled: {}", case());
    }
    assert!(!(declares_key && outcome.says_withheld), "a key did not settle it: {}", case());
}

/// Look-alikes in a set keep their values among themselves while their number stays. Once it
/// changes, none of them gets one, and the result says so.
pub fn lookalikes_keep_their_values_or_say_so(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let is_stable = dice.one_in(2);
    let (flag, rule) = match is_stable {
        true => ("computed", Rule::at("item.token").stable()),
        false => ("optional", Rule::at("item.token").local()),
    };
    let attributes =
        json!({"kind": {"type": "string", "required": true}, "token": {"type": "string", flag: true}});
    let block =
        json!({"block_types": {"item": {"nesting_mode": "set", "block": {"attributes": attributes}}}});
    let schema = Schema::from_json(block.to_string()).unwrap().with_rules(&Rules::new().with(rule)).unwrap();

    let kinds = ["rsa", "ecdsa", "hmac"].map(|kind| (kind, [dice.below(4), dice.below(4)]));
    let [prior, later] = [0, 1].map(|side| {
        let mut elements = Vec::new();
        for (kind, counts) in kinds {
            for number in 0..counts[side] {
                let token = (side == 0).then(|| format!("{kind} {number}"));
                elements.insert(dice.below(elements.len() + 1), json!({"kind": kind, "token": token}));
            }
        }
        schema.read_json(json!({"item": elements}).to_string()).unwrap()
    });
    let result =
        if is_stable { setwise::propose(&prior, &later) } else { setwise::refresh(&prior, &later) }.unwrap();

    for (kind, [before, after]) in kinds {
        let own =
            result.get("item").unwrap().members().filter(|e| e.get("kind").unwrap().as_str() == Some(kind));
        let mut tokens: Vec<_> = own.filter_map(|element| element.get("token").unwrap().as_str()).collect();
        tokens.sort_unstable();
        let expected: Vec<_> =
            (0..before).filter(|_| before == after).map(|number| format!("{kind} {number}")).collect();
        assert_eq!(tokens, expected, "{prior}\n{later}\n{result}");
        if before != after && before.min(after) > 0 {
            assert_eq!(
                result.withheld().iter().map(|place| place.collection()).collect::<Vec<_>>(),
                ["item"]
            );
        }
    }
}
