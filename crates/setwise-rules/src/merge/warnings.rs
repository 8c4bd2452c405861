//! Rules that load, but are risky or have no effect.

use setwise_model::{Shape, Type};

/// What is allowed but risky, or has no effect, in the rules that were merged into `shape`.
pub fn warnings(shape: &Shape) -> Vec<String> {
    let mut found = Vec::new();
    if shape.any(&|shape| !shape.rules().named_by.is_empty()) {
        visit(shape, "", None, false, &mut found);
    }
    found.sort_unstable();
    found.dedup();
    [setwise_hash::recipe_warnings(shape), found].concat()
}

fn visit(shape: &Shape, path: &str, unread: Option<&str>, in_output: bool, found: &mut Vec<String>) {
    let (flags, rules) = (&shape.flags, shape.rules());
    let in_output = in_output || flags.output;
    let is_set = matches!(shape.ty, Type::Set(_));
    let unread = unread.or(rules.local.then_some("`local` covers it, so the API's answer is never read"));
    let masks_nothing = unread.filter(|_| rules.mask.is_some());
    let unmerged =
        unread.or(in_output.then_some("only the provider sets it, so the API's answer is taken whole"));
    let idle = [
        ("ordered", flags.unordered && is_set, "a set has no order"),
        ("ordered", flags.unordered && !is_set && flags.at_most_one, "it holds at most one block"),
        ("key", !rules.key.is_empty() && flags.at_most_one, "it holds at most one block, which always pairs"),
        ("default", rules.default.is_some() && flags.required, "it is required, so never null"),
        ("mask", masks_nothing.is_some(), masks_nothing.unwrap_or_default()),
        ("ignore", !rules.ignore.is_empty() && unmerged.is_some(), unmerged.unwrap_or_default()),
        ("extra", !rules.extra.is_empty() && unmerged.is_some(), unmerged.unwrap_or_default()),
        ("local", rules.local && flags.write_only, "it is write-only, so never stored"),
    ];
    for (key, _, why) in idle.into_iter().filter(|entry| entry.1) {
        found.push(format!("`{key}` has no effect on `{path}`: {why}"));
    }
    for member in shape.member().into_iter().chain(rules.cases.iter().map(|case| &case.shape)) {
        visit(member, path, unread, in_output, found);
    }
    for field in shape.fields() {
        let dot = if path.is_empty() { "" } else { "." };
        visit(&field.shape, &format!("{path}{dot}{}", field.name), unread, in_output, found);
    }
}
