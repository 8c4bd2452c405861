//! One function for each of setwise's parsers, which hands it arbitrary bytes. Whatever a parser accepts
//! must also be well formed to an independent one, and must obey the laws that need no generator.

use std::sync::LazyLock;

use serde_json::Value;
use setwise_model::{Arena, ErrorKind, Shape, Type, View};
use setwise_reconcile::{check, diff, refresh};
use setwise_rules::Fit;
use setwise_wire::json::{self, Reading, Span, Style};
use setwise_wire::{Catalog, msgpack};

use crate::command::{self, HASH, OPERATIONS, is_json};
use crate::reference::{documents, replay};
use crate::tree::Tree;

/// A block with most kinds of attribute, which values, rules, plans and states are read against.
pub const BLOCK: &str = include_str!("block.json");

static SCHEMA: LazyLock<String> = LazyLock::new(|| documents::schema_file(BLOCK));
static SHAPE: LazyLock<Shape> = LazyLock::new(|| Catalog::scan(BLOCK).unwrap().select(None).unwrap().1);

const SAMPLES: [&str; 2] = [
    r#"{"name":"a","size":5,"zones":["x","Y"],"ratios":[0.5],"step":[{"name":"s","size":1},{"name":"t"}],
        "rule":[{"name":"web","port":80,"arn":"r1","tags":{"k":"v"},"zones":["x"],"when":[{"age":1}]},{"name":"ssh"}]}"#,
    r#"{"name":"A","size":0,"zones":["y"],"token":"***","step":[{"name":"t"},{"name":"s"}],
        "rule":[{"name":"web","port":81,"zones":["x","y"],"when":[{"on":true}]},{"name":{"$unknown":true}}]}"#,
];

/// The library drops a byte order mark from the text that it is handed, and the independent parser does not.
fn text_of(bytes: &[u8]) -> Option<&str> {
    Some(json::as_text(bytes).ok()?.trim_start_matches('\u{feff}'))
}

fn read(text: &str, shape: &Shape) -> Option<Arena> {
    json::read(Span::new(text), shape, Reading::ValueFile).ok()
}

/// Chooses the few inputs that also get a slow check.
fn is_rare(bytes: &[u8]) -> bool {
    crc32fast::hash(bytes).is_multiple_of(1024)
}

/// The same document, large enough to be scanned by two threads.
fn padded(text: &str) -> String {
    " ".repeat(1 << 20) + text
}

/// A schema file. Each type that compiles can be used.
pub fn schema(bytes: &[u8]) {
    let Some(text) = text_of(bytes) else { return };
    let hashed = |schema: &str| command::run(HASH, schema, None, &["{}"], command::styles(false)[0]).ok();
    let answer = hashed(text);
    if is_rare(bytes) {
        assert_eq!(hashed(&padded(text)), answer);
    }
    let Ok(catalog) = Catalog::scan(text) else { return };
    assert!(is_json(text));
    let named =
        catalog.types().into_iter().filter_map(|(name, mode)| catalog.compile(name, mode, "").ok()?);
    for shape in named.chain(catalog.select(None).map(|selected| selected.1)) {
        assert!(!shape.any(&|part| !part.fields().is_sorted_by(|a, b| a.name < b.name)));
        let empty = read("{}", &shape).unwrap();
        assert_survives_msgpack(View::root(&empty, &shape));
        let filled = read(&one_of_everything(&shape).to_json(), &shape);
        filled.inspect(|filled| assert_reconciles(&shape, &empty, filled));
    }
}

fn one_of_everything(shape: &Shape) -> Tree {
    match &shape.ty {
        Type::Number => Tree::Number("1".into()),
        Type::Bool => Tree::Bool(true),
        Type::List(member) | Type::Set(member) => Tree::List(vec![one_of_everything(member)]),
        Type::Map(entry) => Tree::Map([("k".into(), one_of_everything(entry))].into()),
        Type::Tuple(members) => Tree::List(members.iter().map(one_of_everything).collect()),
        Type::Object(fields) => Tree::Map(
            fields.iter().map(|field| (field.name.to_string(), one_of_everything(&field.shape))).collect(),
        ),
        _ => Tree::Text("a".into()),
    }
}

/// Two value files, with a zero byte between them.
pub fn value(bytes: &[u8]) {
    let Some(text) = text_of(bytes) else { return };
    let (first, second) = text.split_once('\0').unwrap_or((text, SAMPLES[0]));
    let look = command::styles(bytes.len() % 2 == 1)[bytes.len() % 3];
    _ = command::run(OPERATIONS[bytes.len() / 6 % OPERATIONS.len()], BLOCK, None, &[first, second], look);
    let (Some(a), Some(b)) = (read(first, &SHAPE), read(second, &SHAPE)) else { return };
    assert!(is_json(first) && is_json(second));
    assert!(read(&first.repeat(2), &SHAPE).is_none(), "two documents were read as one");

    let view = View::root(&a, &SHAPE);
    let written = json::to_string(view, Style { reveal: true, ..Style::default() });
    assert_eq!(Tree::of(View::root(&read(&written, &SHAPE).unwrap(), &SHAPE)), Tree::of(view));
    assert_survives_msgpack(view);
    assert_reconciles(&SHAPE, &a, &b);
}

/// A `DynamicValue`.
pub fn message_pack(bytes: &[u8]) {
    let Ok(value) = msgpack::read(bytes, &SHAPE) else { return };
    assert!(msgpack::read(&bytes[..bytes.len() - 1], &SHAPE).is_err(), "a truncated value was read");
    assert!(msgpack::read(&bytes.repeat(2), &SHAPE).is_err(), "two values were read as one");
    assert_survives_msgpack(View::root(&value, &SHAPE));
    assert_reconciles(&SHAPE, &read(SAMPLES[0], &SHAPE).unwrap(), &value);
}

/// A rules file, in TOML or JSON. No rule that is accepted breaks a law.
pub fn rules(bytes: &[u8]) {
    let Some(text) = text_of(bytes) else { return };
    let look = command::styles(false)[1];
    _ = command::run(OPERATIONS[bytes.len() % OPERATIONS.len()], &SCHEMA, Some(text), &SAMPLES, look);
    let from_json = setwise_rules::from_json(text).inspect(|_| assert!(is_json(text)));
    let Ok(rules) = from_json.or_else(|_| setwise_rules::from_toml(text)) else { return };
    let mut shape = SHAPE.clone();
    if setwise_rules::merge(&mut shape, &rules, Some("t"), Fit::OneType).is_ok() {
        let [a, b] = SAMPLES.map(|sample| read(sample, &shape).unwrap());
        assert_reconciles(&shape, &a, &b);
    }
}

/// A plan. Every format accepts it or none does, and no planned resource goes missing.
pub fn plan(bytes: &[u8]) {
    let Some(text) = text_of(bytes) else { return };
    let schema = (!bytes.len().is_multiple_of(3)).then_some(&**SCHEMA);
    let [as_text, as_json, as_markdown] =
        command::styles(bytes.len() % 2 == 1).map(|look| command::explain(text, schema, None, look));
    assert_eq!([as_text.as_ref().err(), as_markdown.as_ref().err()], [as_json.as_ref().err(); 2]);
    if is_rare(bytes) {
        let look = command::styles(false)[1];
        assert_eq!(command::explain(&padded(text), schema, None, look).ok(), as_json.clone().ok());
    }
    let Ok(explanation) = as_json else { return };
    assert!(is_json(text));
    // serde_json's trees hold less depth and smaller numbers than setwise's.
    let [Ok(plan), Ok(explanation)] = [text, &explanation].map(serde_json::from_str::<Value>) else { return };
    let addresses = |resources: &Value| -> Vec<Value> {
        let is_quiet = |resource: &&Value| {
            let actions = resource.get("change").unwrap_or(resource)["actions"].to_string();
            actions == r#"["no-op"]"# || actions == r#"["delete"]"#
        };
        let resources = resources.as_array().into_iter().flatten();
        resources.filter(|resource| !is_quiet(resource)).map(|resource| resource["address"].clone()).collect()
    };
    assert_eq!(addresses(&explanation["resources"]), addresses(&plan["resource_changes"]));
    assert_eq!(addresses(&explanation["drift"]), addresses(&plan["resource_drift"]));
}

/// A state, in either form.
pub fn state(bytes: &[u8]) {
    let Some(text) = text_of(bytes) else { return };
    let [as_text, as_json, _] = command::styles(false);
    let [as_text, as_json] = [as_text, as_json].map(|look| command::run(HASH, &SCHEMA, None, &[text], look));
    assert_eq!(as_text.as_ref().err(), as_json.as_ref().err());
    assert!(as_json.is_err() || is_json(text));
    for instance in setwise_wire::state::scan(text).unwrap_or_default() {
        _ = instance.value(&SHAPE).inspect(|value| assert_survives_msgpack(View::root(value, &SHAPE)));
    }
}

/// Writing may be refused only at a limit: a dynamic value's type is deeper than the value.
fn assert_survives_msgpack(value: View<'_>) {
    let written = match msgpack::write(value) {
        Ok(written) => written,
        Err(error) => return assert_eq!(error.kind(), ErrorKind::Limit),
    };
    let again = msgpack::read(&written, value.shape()).unwrap();
    let again = View::root(&again, value.shape());
    assert_eq!(Tree::of(again), Tree::of(value));
    assert_eq!(msgpack::write(again).unwrap(), written);
}

/// The diff hides nothing, and each value is its own refresh and a result that fits itself.
fn assert_reconciles(shape: &Shape, a: &Arena, b: &Arena) {
    let (a, b) = (View::root(a, shape), View::root(b, shape));
    assert_eq!(
        replay(&Tree::of(a).unrefined(), &diff(a, b)).unrefined().sorted(),
        Tree::of(b).unrefined().sorted()
    );
    for value in [a, b] {
        let refreshed = refresh(value, value).unwrap().value;
        assert_eq!(Tree::of(View::root(&refreshed, shape)), Tree::of(value));
        assert_eq!(check(value, value).unwrap().violations.is_empty(), !value.holds_unknown());
    }
}
