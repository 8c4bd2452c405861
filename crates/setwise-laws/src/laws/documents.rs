//! Laws for the rules inside documents and dynamic values.

use serde_json::{Value as Json, json};
use setwise::{Rules, Schema, Value};
use setwise_model::{Shape, View};
use setwise_spelling::{JSON, YAML};
use setwise_wire::json::{Reading, Span, read};

use crate::generate::Dice;

const KEYS: [&str; 4] = ["a", "b", "ab", "n"];
const STEPS: [&str; 7] = ["a", "b", "ab", "*", "a*", "*b", "n"];
/// A key that no generated rule names, except through a bare `*`.
const UNRULED_KEY: &str = "z";

fn scalar(dice: &mut Dice<'_>) -> Json {
    dice.pick(&[
        json!("x"),
        json!("X"),
        json!("y"),
        json!(1),
        json!("1.0"),
        json!(0),
        json!(""),
        json!(null),
        json!("***"),
    ])
}

fn tree(dice: &mut Dice<'_>, depth: usize) -> Json {
    match if depth == 0 { 0 } else { dice.below(4) } {
        0 => scalar(dice),
        1 => (0..dice.below(4)).map(|_| tree(dice, depth - 1)).collect(),
        _ => object(dice, depth),
    }
}

fn object(dice: &mut Dice<'_>, depth: usize) -> Json {
    Json::Object((0..=dice.below(4)).map(|_| (dice.pick(&KEYS).into(), tree(dice, depth - 1))).collect())
}

/// A value that is mostly like `value`.
fn edited(dice: &mut Dice<'_>, value: &Json) -> Json {
    match value {
        _ if dice.one_in(12) => tree(dice, 1),
        Json::Array(members) => {
            let mut members: Vec<Json> = members.iter().map(|member| edited(dice, member)).collect();
            if dice.one_in(3) {
                members.reverse();
            }
            members.into()
        }
        Json::Object(entries) => {
            let mut entries: serde_json::Map<_, _> =
                entries.iter().map(|(key, entry)| (key.clone(), edited(dice, entry))).collect();
            match dice.below(6) {
                4 => _ = entries.remove(dice.pick(&KEYS)),
                5 => _ = entries.insert(dice.pick(&KEYS).into(), scalar(dice)),
                _ => {}
            }
            entries.into()
        }
        _ => value.clone(),
    }
}

fn edited_object(dice: &mut Dice<'_>, value: &Json) -> Json {
    Some(edited(dice, value)).filter(Json::is_object).unwrap_or(json!({"n": "y"}))
}

fn path(dice: &mut Dice<'_>) -> Vec<&'static str> {
    (0..=dice.below(3)).map(|_| dice.pick(&STEPS)).collect()
}

fn rule(dice: &mut Dice<'_>, settings: &[Json]) -> Json {
    let mut rule = dice.pick(settings);
    rule["path"] = format!("v.{}", path(dice).join(".")).into();
    rule
}

/// Rules that only say which values are the same.
fn equivalences(dice: &mut Dice<'_>) -> Vec<Json> {
    let settings = [
        json!({"compare": "ignore-case"}),
        json!({"compare": "number"}),
        json!({"ordered": false}),
        json!({"zero": "same"}),
        json!({"implied": "x"}),
        json!({"implied": 0}),
        json!({"implied": {"a": 1}}),
        json!({"key": "n"}),
    ];
    (0..dice.below(5)).map(|_| rule(dice, &settings)).collect()
}

/// One way to hold a value at `v`.
struct Holder {
    schema: Schema,
    compare: Option<&'static str>,
}

impl Holder {
    /// `None` if the rules contradict each other.
    fn all(rules: &[Json]) -> Option<[Self; 3]> {
        let holder = |compare: Option<&'static str>| {
            let kind = if compare.is_some() { "string" } else { "dynamic" };
            let block = json!({"attributes": {"v": {"type": kind, "optional": true}}});
            let opening = compare.map(|compare| json!({"path": "v", "compare": compare}));
            let rules = json!({"rule": rules.iter().chain(&opening).collect::<Vec<_>>()});
            let rules = Rules::from_json(rules.to_string()).unwrap();
            let through_toml = Rules::from_toml(rules.to_toml().unwrap()).unwrap();
            assert_eq!(through_toml.to_toml().unwrap(), rules.to_toml().unwrap());
            let schema = Schema::from_json(block.to_string()).unwrap().with_rules(&through_toml).ok()?;
            Some(Self { schema, compare })
        };
        Some([holder(None)?, holder(Some("json"))?, holder(Some("yaml"))?])
    }

    /// JSON is YAML too.
    fn hold(&self, value: &Json) -> Value {
        let held = if self.compare.is_some() { format!("{value:#}").into() } else { value.clone() };
        self.schema.read_json(json!({"v": held}).to_string()).unwrap()
    }

    fn content(&self, value: &Value) -> Json {
        let held = serde_json::from_str::<Json>(&value.to_json()).unwrap()["v"].take();
        if self.compare.is_none() {
            return held;
        }
        let parsed = (YAML.parse)(held.as_str().unwrap()).unwrap();
        serde_json::from_str(&(JSON.write)(View::root(&parsed, Shape::dynamic()))).unwrap()
    }
}

/// Equivalence is transitive, agrees with `diff`, and is the same in a dynamic
/// value, in JSON and in YAML. `refresh` keeps an equivalent prior whole, and else means what remote does.
pub fn have_one_equivalence(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let rules = equivalences(dice);
    let first = object(dice, 3);
    let [second, third] = [(); 2].map(|()| edited_object(dice, &first));
    let case = format!("{}\n{first}\n{second}\n{third}", json!(rules));
    let mut verdicts = Vec::new();
    for holder in Holder::all(&rules).into_iter().flatten() {
        let [a, b, c] = [&first, &second, &third].map(|value| holder.hold(value));
        let same = |x: &Value, y: &Value| setwise::equivalent(x, y).unwrap();
        assert_eq!(same(&a, &b), same(&b, &a), "{case}");
        assert!(!(same(&b, &a) && same(&a, &c)) || same(&b, &c), "{case}");
        assert_eq!(setwise::diff(&a, &b).unwrap().changes().count() == 0, same(&a, &b), "{case}");
        let refreshed = setwise::refresh(&a, &b).unwrap();
        assert!(same(&refreshed, &b), "{case}\nrefreshed to {refreshed}");
        assert!(!same(&a, &b) || refreshed.to_json() == a.to_json(), "{case}\nrefreshed to {refreshed}");
        verdicts.push(same(&a, &b));
    }
    assert!(verdicts.iter().all(|&verdict| verdict == verdicts[0]), "{case}");
}

/// Whatever the server adds or withholds, an answer that is prior changes nothing, and a key
/// that no rule names is remote's.
pub fn refresh_hides_only_what_is_ruled(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let settings = [
        json!({"extra": true}),
        json!({"extra": "a*"}),
        json!({"mask": "***"}),
        json!({"local": true}),
        json!({"ignore": "x"}),
        json!({"ignore": {"n": "x"}}),
    ];
    let mut rules = equivalences(dice);
    rules.extend((0..=dice.below(3)).map(|_| rule(dice, &settings)));
    rules.retain(|rule| rule["path"].as_str().unwrap().split('.').nth(1) != Some("*"));
    let mut prior = object(dice, 3);
    let mut remote = edited_object(dice, &prior);
    (prior[UNRULED_KEY], remote[UNRULED_KEY]) = (tree(dice, 2), tree(dice, 2));
    let case = format!("{}\n{prior}\n{remote}", json!(rules));
    for holder in Holder::all(&rules).into_iter().flatten() {
        let (earlier, later) = (holder.hold(&prior), holder.hold(&remote));
        assert_eq!(setwise::refresh(&earlier, &earlier).unwrap().to_json(), earlier.to_json(), "{case}");
        let refreshed = setwise::refresh(&earlier, &later).unwrap();
        assert_eq!(holder.content(&refreshed)[UNRULED_KEY], remote[UNRULED_KEY], "{case}");
        assert_eq!(
            holder.schema.read_msgpack(&refreshed.to_msgpack().unwrap()).unwrap().to_json(),
            refreshed.to_json()
        );
    }
}

/// A rule's steps, and the key and value of its `where`.
type Named = (Vec<&'static str>, Option<(&'static str, &'static str)>);

/// However patterns and `where` overlap, each value has the last rule that names it.
pub fn each_value_has_its_own_rule(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let named: Vec<Named> = (0..=dice.below(4))
        .map(|_| (path(dice), dice.one_in(3).then(|| (dice.pick(&["n", "b"]), dice.pick(&["x", "y"])))))
        .collect();
    let rule = |(index, (steps, condition)): (usize, &Named)| {
        let mut rule = json!({"path": format!("v.{}", steps.join(".")), "implied": index.to_string()});
        if let Some((key, value)) = condition {
            rule["where"] = json!({*key: value});
        }
        rule
    };
    let rules = json!({"rule": named.iter().enumerate().map(rule).collect::<Vec<_>>()}).to_string();
    let block = r#"{"attributes": {"v": {"type": "dynamic", "optional": true}}}"#;
    let (_, mut shape) = setwise_wire::Catalog::scan(block).unwrap().select(None).unwrap();
    setwise_rules::merge(
        &mut shape,
        &setwise_rules::from_json(&rules).unwrap(),
        None,
        setwise_rules::Fit::OneType,
    )
    .unwrap();
    let value = json!({"v": tree(dice, 5)}).to_string();
    let arena = read(Span::new(&value), &shape, Reading::ValueFile).unwrap();

    let mut pending = vec![(View::root(&arena, &shape).child(0), Vec::new(), None::<View<'_>>)];
    while let Some((holder, keys, element)) = pending.pop() {
        for (index, child) in holder.children().enumerate() {
            if holder.is_sequence() {
                // An array in an array belongs to no place of its own, so its members are no elements.
                let is_nested = holder.shape().flags.is_dynamic_content;
                pending.push((child, keys.clone(), Some(if is_nested { holder } else { child })));
                continue;
            }
            let keys = [&keys[..], &[holder.name(index)]].concat();
            let applies = |(steps, condition): &Named| {
                steps.len() == keys.len()
                    && steps.iter().zip(&keys).all(|(step, key)| setwise_model::matches_pattern(step, key))
                    && condition.is_none_or(|(key, wanted)| {
                        element
                            .and_then(|element| element.get(key))
                            .is_some_and(|found| found.text() == wanted)
                    })
            };
            let found = child.implied().map(|implied| implied.text().parse::<usize>().unwrap());
            assert_eq!(found, named.iter().rposition(applies), "{rules}\n{value}\nat {keys:?}");
            pending.push((child, keys, element));
        }
    }
}
