//! The laws compare the two ways of hashing on generated values. This also shows that the textless
//! way does answer, at every length at which it changes its method.

use setwise_model::{Arena, SetHash, Shape, View};
use setwise_wire::Catalog;
use setwise_wire::json::{self, Reading, Span};

use super::clmul::REACH;
use super::clmul::arch::Avx512;
use super::frame::LONG;
use super::plan::Part;
use super::{Plan, Scratch};
use crate::program::SetOp;
use crate::{Hasher, Mode, hash_string};

const NESTED: &str = r#"{"block_types": {"s": {"nesting_mode": "set", "block": {
    "attributes": {
        "float": {"type": "number", "optional": true, "float": true},
        "list": {"type": ["list", "string"], "optional": true},
        "map": {"type": ["map", "string"], "optional": true},
        "output": {"type": "string", "computed": true},
        "port": {"type": "number", "optional": true},
        "set": {"type": ["set", "string"], "optional": true},
        "sets": {"type": ["list", ["set", "string"]], "optional": true},
        "text": {"type": "string", "optional": true}
    },
    "block_types": {
        "in_list": {"nesting_mode": "list", "block": {"attributes": {"text": {"type": "string", "optional": true}}}},
        "in_set": {"nesting_mode": "set", "block": {"attributes": {"text": {"type": "string", "optional": true}}}}
    }
}}}}"#;

const FLAT: &str = r#"{"block_types": {"s": {"nesting_mode": "set", "block": {"attributes": {
    "first": {"type": "string", "optional": true},
    "flag": {"type": "bool", "optional": true},
    "output": {"type": "string", "computed": true},
    "port": {"type": "number", "optional": true},
    "text": {"type": "string", "optional": true}
}}}}}"#;

const STRINGS: &str = r#"{"attributes": {"s": {"type": ["set", "string"], "optional": true}}}"#;

/// A resource with one set, `s`, and that set's function in each form.
struct Subject {
    shape: Shape,
    /// As this processor runs it, and as one without AVX-512 does.
    plans: [Plan; 2],
}

impl Subject {
    fn new(schema: &str, hash: Option<SetHash>) -> Self {
        let (_, mut shape) = Catalog::scan(schema).unwrap().select(None).unwrap();
        shape.field_mut(0).rules_mut().hash = hash;
        let plan =
            || Plan::new(&SetOp::compile(shape.child(0)).unwrap()).expect("the processor can multiply");
        Self { plans: [plan(), plan().without_avx512()], shape }
    }

    fn read(&self, element: &str) -> Arena {
        json::read(Span::new(&format!(r#"{{"s": [{element}]}}"#)), &self.shape, Reading::ValueFile).unwrap()
    }

    fn element<'a>(&'a self, arena: &'a Arena) -> View<'a> {
        View::root(arena, &self.shape).child(0).child(0)
    }

    /// Returns the code, after checking that both plans give the writer's, or none where they must not.
    #[track_caller]
    fn code(&self, element: &str) -> Option<u32> {
        let arena = self.read(element);
        let mut hasher = Hasher::new(self.shape.child(0), Mode::default()).unwrap();
        let expected =
            hasher.code(self.element(&arena)).ok().flatten().filter(|_| hasher.text().len() < REACH);
        for plan in &self.plans {
            let crc = plan.crc(&mut Scratch::default(), false, &arena, self.element(&arena).node());
            assert_eq!(crc, expected, "{element}");
        }
        expected
    }
}

fn text(length: usize) -> String {
    ('a'..='w').cycle().take(length).collect()
}

fn lengths() -> impl Iterator<Item = usize> {
    (0..LONG + 8).chain(REACH - 140..REACH + 2)
}

#[test]
fn a_text_of_any_length_in_any_place_gets_the_writers_code() {
    let subject = Subject::new(NESTED, None);
    let places = [
        r#"{"text": "@", "port": 7, "output": "left out", "float": 1.5}"#,
        r#"{"list": ["", "@", "b"]}"#,
        r#"{"map": {"k@": "v", "z": "@", "zz": "@"}}"#,
        r##"{"map": {"": "@", "#": "1", "%": "2", "none": null}}"##,
        r#"{"set": ["a", "@", "b", "a"]}"#,
        r#"{"set": [null], "text": "@"}"#,
        r#"{"sets": [["@", "b"], []]}"#,
        r#"{"in_list": [{"text": "@"}], "text": "last"}"#,
        r#"{"in_list": [{}, {"text": "@"}]}"#,
        r#"{"in_set": [{"text": "a"}, {"text": "@"}, {}]}"#,
    ];
    for place in places {
        let codes = lengths().filter_map(|length| subject.code(&place.replace('@', &text(length))));
        assert!(codes.count() >= LONG + 8, "{place}");
    }
}

#[test]
fn a_string_of_any_length_gets_the_writers_code_bare_or_not() {
    for (hash, closing) in [(None, ";"), (Some(SetHash::Bare), "")] {
        let subject = Subject::new(STRINGS, hash);
        for text in lengths().map(text) {
            let hashed = format!("{text}{closing}");
            assert_eq!(
                subject.code(&format!("{text:?}")),
                (hashed.len() < REACH).then(|| hash_string(&hashed))
            );
        }
    }
}

#[test]
fn a_flat_element_gets_the_writers_code_and_from_avx512_unless_a_value_is_long() {
    let subject = Subject::new(FLAT, None);
    let (plan, avx512) = (&subject.plans[0], Avx512::detect());
    let Part::Block(block) = &plan.set.member else { panic!("the elements are blocks") };
    assert_eq!(plan.flat.is_some(), avx512.is_some());
    let places = [
        r#"{"first": "@", "flag": false}"#,
        r#"{"port": 0, "text": "@"}"#,
        r#"{"first": "@", "flag": true, "output": "left out", "port": -8080, "text": "\u00ff@"}"#,
    ];
    for (length, place) in lengths().flat_map(|length| places.map(|place| (length, place))) {
        let element = place.replace('@', &text(length));
        let (code, arena) = (subject.code(&element), subject.read(&element));
        let values = arena.children(subject.element(&arena).node());
        let is_long = values.iter().any(|value| value.len() >= LONG);
        if let Some(avx512) = avx512 {
            let (state, len) = avx512.flat_block(block, values, arena.bytes());
            assert_eq!((len < REACH).then_some(!state), code.filter(|_| !is_long), "{element}");
        }
    }
}

#[test]
fn what_is_absent_or_an_error_gets_no_code() {
    let cases = [
        (FLAT, "null"),
        (FLAT, "{}"),
        (FLAT, r#"{"port": 1.5}"#),
        (FLAT, r#"{"first": "a", "text": {"$unknown": true}}"#),
        (STRINGS, "null"),
        (STRINGS, r#"{"$unknown": true}"#),
        (NESTED, r#"{"map": {"key": {"$unknown": true}}}"#),
        (NESTED, r#"{"map": {"$unknown": true}}"#),
        (NESTED, r#"{"set": ["a", {"$unknown": true}]}"#),
        (NESTED, r#"{"set": {"$unknown": true}}"#),
        (NESTED, r#"{"in_list": [{"$unknown": true}]}"#),
        (NESTED, r#"{"in_list": {"$unknown": true}}"#),
    ];
    for (schema, element) in cases {
        assert_eq!(Subject::new(schema, None).code(element), None, "{element}");
    }
}
