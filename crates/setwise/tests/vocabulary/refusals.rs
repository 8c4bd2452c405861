//! A rule that cannot have an effect is never silently ignored.

use serde_json::{Value as Json, json};
use setwise::ErrorKind;

use crate::{attributes, schema, try_schema};

fn block() -> Json {
    let element = json!(["object", {"name": "string", "value": "string"}]);
    attributes(json!({
        "text": "string", "size": "number", "tags": ["map", "string"], "any": "dynamic", "env": ["set", element],
        "pools": ["map", element], "name": {"type": "string", "required": true}, "out": {"type": ["map", "string"], "computed": true},
    }))
}

#[test]
fn each_refusal_says_why() {
    let cases = [
        ("path = 'text.a', local = true", "has parts only if its `compare` ends in `json`"),
        (
            "path = 'size', compare = 'duration'",
            "rule[0].compare: applies to strings, but `size` is a number",
        ),
        ("path = 'text', compare = []", "expected 1 to 16 spellings"),
        ("path = 'text', compare = 'durations'", "did you mean `duration`?"),
        ("path = 'text', compare = { replace = 'a' }", "or `replace` and `with`"),
        ("path = 'text', compare = { replace = '(', with = '' }", "is no regular expression"),
        ("path = 'text', compare = { replace = '(a)', with = '$2x' }", "uses the group `2`"),
        ("path = 'text', compare = { split = '' }", "needs a separator"),
        ("path = 'text', compare = { same = ['a', 'b'] }", "expected a list of texts"),
        ("path = 'text', compare = { same = [['a']] }", "groups of two or more"),
        (
            "path = 'text', compare = { same = [['a', 'b'], ['b', 'c']] }",
            "groups 0 and 1 of `same` share a text",
        ),
        ("path = 'text', mask = ['a']", "`[]` or `{ null = true }`"),
        ("path = 'name', computed = true", "`name` is required"),
        ("path = 'tags.a', unknown = true", "`tags.a` is a key"),
        ("path = 'text', extra = true", "rule[0].extra: applies to a map or a document"),
        ("path = 'tags', extra = []", "names no key"),
        ("path = 'name', implied = 'x'", "`name` is required, so never null"),
        ("path = 'size', implied = 'x'", "rule[0].implied: expected a number, found a string"),
        ("path = 'env.value', ignore_changes = true", "rule[0].ignore_changes: needs a `key`"),
        ("path = 'out', ignore_changes = true", "applies to what is configured and stored"),
        (
            "path = 'text', where = { a = 1 }, local = true",
            "rule[0].where: holds in the elements of a collection",
        ),
        ("path = 'env.value', where = { nmae = 'a' }, local = true", "did you mean `name`?"),
        ("path = 'env.value', where = {}, local = true", "it would match every element"),
        (
            "path = 'env.value', where = { value = 'a' }, local = true",
            "rule[0].where: tests a `local` or `mask` attribute",
        ),
        ("path = 'any.a', default = 1", "use `implied`"),
        ("path = 'any.a', float = true", "cannot hold for only some keys"),
        ("path = 'any.items.0.a', local = true", "no indexes"),
        ("path = 'tags.\"a', local = true", "opens a quote"),
        ("path = 'pools.vlaue', local = true", "did you mean `value`?"),
    ];
    for (rule, expected) in cases {
        let error = try_schema(&block(), &format!("{{ {rule} }}")).expect_err(rule);
        assert_eq!(error.kind(), ErrorKind::Rule, "{error}");
        assert!(error.to_string().contains(expected), "{rule}: {error}");
    }
}

#[test]
fn a_rule_that_loads_and_does_nothing_is_a_warning() {
    let warnings = |rules| schema(&block(), rules).warnings();
    assert_eq!(
        warnings("{ path = 'env', ordered = false }"),
        ["`ordered` has no effect on `env`: a set has no order"]
    );
    assert_eq!(
        warnings("{ path = 'name', default = 'x' }"),
        ["`default` has no effect on `name`: it is required, so never null"]
    );
    assert_eq!(
        warnings("{ path = 'text', local = true, compare = 'json' }, { path = 'text.a', extra = true }"),
        ["`extra` has no effect on `text`: `local` covers it, so the API's answer is never read"]
    );
    assert_eq!(warnings("{ path = 'env', key = 'name' }, { path = 'tags', extra = true }"), [""; 0]);
}

#[test]
fn patterns_that_overlap_without_end_meet_a_limit() {
    let rules: Vec<String> = (0..20).map(|n| format!("{{ path = 'tags.*{n}x*', local = true }}")).collect();
    assert_eq!(try_schema(&block(), &rules.join(",")).unwrap_err().kind(), ErrorKind::Limit);
}
