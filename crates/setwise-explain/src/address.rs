//! The parts of an address, a reference or a path.

use setwise_model::Step;
use setwise_wire::plan::instance_keys;

/// Where each name of an address ends, with its keys: `module.a["x.y"].t.n` has four.
pub(crate) fn name_ends(address: &str) -> impl Iterator<Item = usize> {
    let mut keys = instance_keys(address).peekable();
    let dots = address.match_indices('.').map(|(at, _)| at).filter(move |&at| {
        while keys.next_if(|key| key.end <= at).is_some() {}
        keys.peek().is_none_or(|key| at < key.start)
    });
    dots.chain([address.len()])
}

/// The names of an address, each with its keys.
pub(crate) fn names(address: &str) -> impl Iterator<Item = &str> {
    name_ends(address).scan(0, |start, end| Some(&address[std::mem::replace(start, end + 1)..end]))
}

/// An address without its last key, and that key with its brackets. It is empty if none ends the address.
pub(crate) fn split_key(address: &str) -> (&str, &str) {
    let last = address.ends_with(']').then(|| instance_keys(address).last()).flatten();
    address.split_at(last.map_or(address.len(), |key| key.start))
}

/// The module instances around an address, from the outermost.
pub(crate) fn modules(address: &str) -> impl Iterator<Item = &str> {
    let calls = names(address).step_by(2).take_while(|&name| name == "module");
    calls.zip(name_ends(address).skip(1).step_by(2)).map(|(_, end)| &address[..end])
}

/// The module instance in which a resource or a module call is written, with a dot after it. It is
/// empty for the root module.
pub(crate) fn scope(address: &str) -> &str {
    let around = modules(address).filter(|module| module.len() < address.len()).last();
    &address[..around.map_or(0, |module| module.len() + 1)]
}

/// The instance keys of an address, each with its brackets, from the outermost.
pub(crate) fn keys(address: &str) -> impl Iterator<Item = &str> {
    instance_keys(address).map(|key| &address[key])
}

/// What a `moved` block could name to move an instance along with others: each module call, module
/// instance and resource around it, from the outermost. For `module.a[0].t.n[1]` they are `module.a`,
/// `module.a[0]` and `module.a[0].t.n`.
pub(crate) fn containers(address: &str) -> impl Iterator<Item = &str> {
    let unkeyed = |keyed| Some(split_key(keyed)).filter(|(_, key)| !key.is_empty()).map(|(rest, _)| rest);
    modules(address)
        .flat_map(move |module| unkeyed(module).into_iter().chain([module]))
        .chain(unkeyed(address))
}

/// The attribute of a resource that a path begins with.
pub(crate) fn top_level(path: &[Step]) -> Option<&str> {
    if let Some(Step::Field(name) | Step::Key(name)) = path.first() { Some(name) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_or_bracket_in_a_key_parts_nothing() {
        let address = r#"module.a["x.]y"].module.b.t.n["module.c"]"#;
        assert_eq!(
            names(address).collect::<Vec<_>>(),
            ["module", r#"a["x.]y"]"#, "module", "b", "t", r#"n["module.c"]"#]
        );
        assert_eq!(split_key(address).1, r#"["module.c"]"#);
        assert_eq!(split_key("module.a[0].t.n"), ("module.a[0].t.n", ""));
        assert_eq!(scope(address), r#"module.a["x.]y"].module.b."#);
        assert_eq!(scope("module.a.module.b[0]"), "module.a.");
        assert_eq!(scope("t.module"), "");
    }
}
