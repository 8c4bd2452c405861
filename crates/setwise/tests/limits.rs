//! Past a limit there is a refusal that names it. Below the nesting limit, a small stack is enough.

use setwise::{ErrorKind, Rules, Schema, Value};

const DEPTH: usize = 128;

fn attribute(ty: &str) -> Schema {
    Schema::from_json(format!(r#"{{"attributes": {{"v": {{"type": {ty}, "optional": true}}}}}}"#)).unwrap()
}

fn dynamic() -> Schema {
    attribute(r#""dynamic""#)
}

fn nested(open: &str, inner: &str, close: &str, levels: usize) -> String {
    [&open.repeat(levels), inner, &close.repeat(levels)].concat()
}

#[track_caller]
fn assert_refused<T>(result: setwise::Result<T>, message: &str) {
    let error = result.map(drop).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Limit, message));
}

/// A MessagePack object whose attribute `v` has these bytes.
fn packed(parts: &[&[u8]]) -> Vec<u8> {
    [b"\x81\xa1v", &*parts.concat()].concat()
}

fn header(marker: u8, length: usize) -> Vec<u8> {
    [&[marker], &(length as u32).to_be_bytes()[..]].concat()
}

#[test]
fn input_size() {
    // Zeroed pages that nobody reads take no memory.
    let input = vec![0; (1 << 30) + 1];
    let message = "past the input size limit of 1073741824 bytes";
    assert_refused(dynamic().read_json(&input), message);
    assert_refused(dynamic().read_msgpack(&input), message);
    assert_refused(Schema::from_json(&input), message);
}

#[test]
fn nesting() {
    let message = "past the nesting limit of 128 levels";
    let read = |levels| dynamic().read_json(format!(r#"{{"v": {}}}"#, nested("[", "", "]", levels)));
    assert!(read(DEPTH - 1).is_ok());
    assert_refused(read(DEPTH), message);
    assert_refused(read(1_000_000), message);

    let chain = b"\x92\xc4\x09\"dynamic\"".repeat(1_000_000);
    assert_refused(dynamic().read_msgpack(&packed(&[&chain, b"\xc0"])), message);
    let ty = nested(r#"["list","#, r#""bool""#, "]", DEPTH);
    assert_refused(Schema::from_json(format!(r#"{{"attributes": {{"v": {{"type": {ty}}}}}}}"#)), message);
    let typed = packed(&[b"\x92", &header(0xc6, ty.len()), ty.as_bytes(), b"\xc0"]);
    assert_refused(dynamic().read_msgpack(&typed), message);

    let skipped = nested("[", "", "]", 1_000_000);
    let message = "past the JSON nesting limit of 200 levels";
    assert_refused(Schema::from_json(format!(r#"{{"attributes": {{}}, "later": {skipped}}}"#)), message);
    assert_refused(
        Rules::from_json(format!(r#"{{"rule": [{{"default": {}}}]}}"#, &skipped[..1000])),
        message,
    );
}

#[test]
fn number_length_and_exponent() {
    let read = |number: &str| attribute(r#""number""#).read_json(format!(r#"{{"v":{number}}}"#));
    for number in ["7".repeat(4096), "1e+9999".into(), "1e-9999".into()] {
        assert_eq!(read(&number).unwrap().get("v").unwrap().as_decimal(), Some(&*number));
    }
    for digits in [4097, 1_000_000] {
        assert_refused(read(&"7".repeat(digits)), "past the number length limit of 4096 characters");
    }
    for number in ["1e10000", "1e-10000", "1e99999999999999999999"] {
        assert_refused(read(number), "past the exponent limit of 9999 powers of ten");
    }
}

#[test]
fn a_declared_length_is_not_believed() {
    let cases = [(r#"["list", "bool"]"#, 0xdd), (r#"["map", "bool"]"#, 0xdf), (r#""string""#, 0xdb)];
    for (ty, marker) in cases {
        let error =
            attribute(ty).read_msgpack(&packed(&[&header(marker, u32::MAX as usize), b"\xc0"])).unwrap_err();
        let expected =
            "v: invalid MessagePack: a declared length of 4294967295 is past the 1 bytes that remain";
        assert_eq!(error.to_string(), expected);
    }
}

#[test]
fn value_size_counts_the_attributes_that_are_left_out() {
    let fields: Vec<String> = (0..1 << 13).map(|index| format!(r#""a{index}": "bool""#)).collect();
    let schema = attribute(&format!(r#"["list", ["object", {{{}}}]]"#, fields.join(",")));
    let value = format!(r#"{{"v": [{}]}}"#, ["{}"; 1 << 12].join(","));
    assert_refused(schema.read_json(value), "past the value size limit of 33554432 attributes and members");
}

#[test]
fn refinements() {
    let schema = attribute(r#"["list", "string"]"#);
    let count = (1 << 20) + 1;
    let many = packed(&[&header(0xdd, count), &b"\xc7\x03\x0c\x81\x01\xc2".repeat(count)]);
    assert_refused(schema.read_msgpack(&many), "past the refinement count limit of 1048576 unknowns");
    let long = packed(&[b"\x91", &header(0xc9, 1025), b"\x0c", &[0x80; 1025]]);
    assert_refused(schema.read_msgpack(&long), "past the refinement limit of 1024 bytes");
}

#[test]
fn dynamic_types() {
    let typed = |index: usize| {
        let ty = format!(r#"["object",{{"a{index}":"bool"}}]"#);
        [b"\x92", &*header(0xc6, ty.len()), ty.as_bytes(), b"\xc0"].concat()
    };
    let members: Vec<u8> = (0..1 << 16).flat_map(typed).collect();
    let many = packed(&[&header(0xdd, 1 << 16), &members]);
    assert_refused(
        attribute(r#"["list", "dynamic"]"#).read_msgpack(&many),
        "past the dynamic type limit of 65535 types",
    );
}

#[test]
fn type_size() {
    let message = "past the type size limit of 33554432 bytes";
    let padding = " ".repeat(1 << 25);
    assert_refused(Schema::from_json(format!(r#"{{"attributes": {padding}{{}}}}"#)), message);
    let typed = packed(&[b"\x92", &header(0xc6, padding.len() + 6), padding.as_bytes(), b"\"bool\"\xc3"]);
    assert_refused(dynamic().read_msgpack(&typed), message);
}

#[test]
fn rules_size() {
    let rules = "#".repeat((1 << 24) + 1);
    assert_refused(Rules::from_toml(&rules), "past the rules size limit of 16777216 bytes");
    assert_refused(Rules::from_json(&rules), "past the rules size limit of 16777216 bytes");
}

#[test]
fn a_long_key_above_many_differences() {
    let schema = attribute(r#"["map", ["map", "bool"]]"#);
    let [before, after] = [true, false].map(|flag| {
        let entries: Vec<String> = (0..5000).map(|index| format!(r#""k{index}": {flag}"#)).collect();
        schema
            .read_json(format!(r#"{{"v": {{"{}": {{{}}}}}}}"#, "k".repeat(100_000), entries.join(",")))
            .unwrap()
    });
    let message = "past the total path size limit of 268435456 bytes";
    assert_refused(setwise::diff(&before, &after), message);
    assert_refused(setwise::check(&before, &after), message);
    assert_refused(setwise::patch(&before, &after), message);
}

#[test]
fn labels_count_towards_the_total_path_size_with_their_escapes() {
    let schema = attribute(r#"["set", ["object", {"name": "string", "tags": ["map", "number"]}]]"#);
    let changes_under = |letter: &str| {
        let [before, after] = [1, 2].map(|number| {
            let tags: Vec<String> = (0..300_000).map(|key| format!(r#""{key}": {number}"#)).collect();
            let element = format!(r#"{{"name": "{}", "tags": {{{}}}}}"#, letter.repeat(160), tags.join(","));
            schema.read_json(format!(r#"{{"v": [{element}]}}"#)).unwrap()
        });
        setwise::diff(&before, &after).map(|diff| diff.changes().count())
    };
    assert_eq!(changes_under("n").unwrap(), 300_000);
    assert_refused(changes_under(r"\u0001"), "past the total path size limit of 268435456 bytes");
}

#[test]
fn the_long_name_of_an_unset_attribute_is_not_read_for_each_element() {
    let schema =
        attribute(&format!(r#"["set", ["object", {{"a": "number", "{}": "bool"}}]]"#, "k".repeat(1 << 20)));
    let elements: Vec<String> = (1..=300_000).map(|number| format!(r#"{{"a": {number}}}"#)).collect();
    let [before, after] = [elements.join(","), String::new()]
        .map(|all| schema.read_json(format!(r#"{{"v": [{all}]}}"#)).unwrap());
    assert_eq!(setwise::diff(&before, &after).unwrap().changes().count(), 300_000);
}

#[test]
fn a_long_name_is_no_label() {
    let schema = attribute(r#"["list", ["object", {"name": "string", "on": "bool"}]]"#);
    let path_with_name_of = |length: usize| {
        let element =
            |on: bool| format!(r#"{{"v": [{{"name": "{}", "on": {on}}}, {{}}]}}"#, "n".repeat(length));
        let [before, after] = [true, false].map(|on| schema.read_json(element(on)).unwrap());
        setwise::diff(&before, &after).unwrap().changes().next().unwrap().path()
    };
    assert_eq!(path_with_name_of(2), r#"v[name="nn"].on"#);
    assert_eq!(path_with_name_of(2000), "v[0].on");
}

#[test]
fn many_elements_merged_into_one_are_not_each_compared_with_it() {
    let schema = attribute(r#"["set", ["object", {"name": "string", "ports": ["set", "number"]}]]"#);
    let ports: Vec<String> = (1..=20_000).map(|port| port.to_string()).collect();
    let apart: Vec<String> =
        ports.iter().map(|port| format!(r#"{{"name": "r{port}", "ports": [{port}]}}"#)).collect();
    let before = schema.read_json(format!(r#"{{"v": [{}]}}"#, apart.join(","))).unwrap();
    let after = schema
        .read_json(format!(r#"{{"v": [{{"name": "r777", "ports": [{}]}}]}}"#, ports.join(",")))
        .unwrap();
    let pairing = setwise::pair(before.get("v").unwrap(), after.get("v").unwrap()).unwrap();
    assert_eq!(pairing.changed().map(|pair| pair.indexes()).collect::<Vec<_>>(), [(776, 0)]);
}

#[test]
fn too_many_elements_that_check_cannot_tell_apart() {
    let fields: Vec<String> = (0..14).map(|bit| format!(r#""b{bit}": "bool""#)).collect();
    let schema = attribute(&format!(r#"["set", ["object", {{"z": "number", {}}}]]"#, fields.join(",")));
    // Every element has its unknowns in other places, and none fits any result.
    let set = |one: &str, z: &dyn Fn(usize) -> String| {
        let element = |index: usize| {
            let bits = (0..14)
                .map(|bit| format!(r#""b{bit}": {}"#, if index >> bit & 1 == 1 { one } else { "true" }));
            format!(r#"{{"z": {}, {}}}"#, z(index), bits.collect::<Vec<_>>().join(","))
        };
        schema
            .read_json(format!(r#"{{"v": [{}]}}"#, (0..3000).map(element).collect::<Vec<_>>().join(",")))
            .unwrap()
    };
    let unknown = r#"{"$unknown": true}"#;
    let planned = set(unknown, &|index| if index == 0 { unknown.into() } else { "0".into() });
    let error = setwise::check(&planned, &set("false", &|index| (index + 1).to_string())).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Limit, "v".into()));
    assert!(error.message().starts_with("past the set matching limit"), "{error}");
}

/// Runs every operation, and returns how many changes and violations there are.
fn run_everything(schema: &Schema, a: &Value, b: &Value) -> [usize; 2] {
    assert!(!setwise::equivalent(a, b).unwrap());
    let results = [
        setwise::prune(b),
        setwise::refresh(a, b),
        setwise::propose(a, b),
        setwise::carry_stable(a, b, b),
        setwise::drop_phantoms(b, a),
        schema.read_json(b.to_json()),
        schema.read_msgpack(&b.to_msgpack().unwrap()),
    ];
    assert!(results.into_iter().all(|result| setwise::equivalent(&result.unwrap(), b).unwrap()));
    assert!(setwise::patch(a, b).unwrap().to_json_patch().starts_with(r#"[{"op":"replace""#));
    setwise::predict_phantoms(a, b).unwrap();
    if let Ok(mut hasher) = setwise::sdk::Hasher::new(b.get("v").unwrap()) {
        assert_eq!(hasher.collisions(b.get("v").unwrap()).unwrap(), []);
    }
    let (diff, check) = (setwise::diff(a, b).unwrap(), setwise::check(a, b).unwrap());
    assert!(diff.to_json().contains("new") && check.to_json().contains("new"));
    [diff.changes().count(), check.violations().count()]
}

#[test]
fn the_deepest_values_need_no_more_than_a_stack_of_one_mebibyte() {
    let blocks = |mode: &str| {
        let open = format!(
            r#"{{"attributes": {{"name": {{"type": "string"}}}}, "block_types": {{"v": {{"nesting_mode": "{mode}", "block": "#
        );
        let levels = DEPTH / 2 - 1;
        let schema = nested(&open, r#"{"attributes": {"w": {"type": "string"}}}"#, "}}}", levels);
        (schema, nested(r#"{"name": "a", "v": ["#, r#"{"w": "@"}"#, ", {}]}", levels))
    };
    let typed = |ty: String, open: &str, close: &str| {
        let schema = format!(r#"{{"attributes": {{"v": {{"type": {ty}}}}}}}"#);
        (schema, format!(r#"{{"v": {}}}"#, nested(open, r#""@""#, close, DEPTH - 1)))
    };
    let collections = |kind: &str| nested(&format!(r#"["{kind}","#), r#""string""#, "]", DEPTH - 1);
    let cases = [
        blocks("set"),
        blocks("list"),
        typed(collections("set"), "[", "]"),
        typed(collections("list"), "[", "]"),
        typed(collections("map"), r#"{"k":"#, "}"),
        typed(r#""dynamic""#.into(), r#"{"k":"#, "}"),
        typed(r#""dynamic""#.into(), r#"["shared","#, "]"),
    ];
    let run = move || {
        for (schema, value) in cases {
            let schema = Schema::from_json(schema).unwrap().with_rules(&Rules::new()).unwrap();
            let [a, b] = ["old", "new"].map(|text| schema.read_json(value.replace('@', text)).unwrap());
            assert!(!run_everything(&schema, &a, &b).contains(&0));
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}
