//! Recognizes an update that only writes its values in another way, such as `1h` for `60m`.
//!
//! Such an update often returns after each apply. The review says so, and still counts it as a change.

use std::sync::LazyLock;

use setwise_model::{Kind, Spelling, View};
use setwise_reconcile::Diff;
use setwise_spelling::{Choice, Compiled, Name, compile};

/// The spellings to try: those under which a real edit is unlikely to look like a respelling.
static SPELLINGS: LazyLock<Vec<Compiled>> = LazyLock::new(|| {
    use Name::{Duration, IgnoreCase, Ip, Json, Policy, Quantity, Time, Trim, Yaml};
    let named = [Duration, Time, Ip, Quantity, Json, Policy, Yaml].map(|name| vec![Choice::Named(name)]);
    let final_mark = Choice::Replace { pattern: "[./]$".into(), with: String::new() };
    let loose = vec![Choice::Named(Trim), final_mark, Choice::Named(IgnoreCase)];
    named.iter().chain([&loose]).filter_map(|choices| compile(choices).ok()).collect()
});

/// Whether there are changes, and each only respells a value.
pub(crate) fn only_respells(diff: &Diff<'_>) -> bool {
    let mut changes = diff.entries.iter().filter(|entry| entry.noise.is_none());
    diff.has_changes() && changes.all(|change| is_respelling(change.before, change.after))
}

fn is_respelling(before: View<'_>, after: View<'_>) -> bool {
    let texts = [before.text(), after.text()];
    match (before.kind(), after.kind()) {
        (Kind::Decimal, Kind::Decimal) => is_widened_float(texts),
        // Digits in a string may be a version or an account, where 15.1 is not 15.10.
        (Kind::String, Kind::String) if texts.iter().all(|text| text.trim().parse::<f64>().is_ok()) => false,
        (Kind::String, Kind::String) => SPELLINGS.iter().any(|compiled| {
            form(compiled, texts[0]).is_some_and(|before| form(compiled, texts[1]) == Some(before))
        }),
        _ => false,
    }
}

fn form(compiled: &Compiled, text: &str) -> Option<String> {
    match compiled.notation {
        // Almost any text is YAML.
        Some(notation) => text.contains(['{', '[', '\n']).then(|| notation.canonical(text))?,
        None => compiled.spelling.as_ref()?.canonical(text),
    }
}

/// Whether one fraction is the other after a trip through a 32-bit float, as 0.10000000149011612 is 0.1.
pub fn is_widened_float(texts: [&str; 2]) -> bool {
    let widens_to = |short: &str, long: &str| match (short.parse::<f32>(), long.parse::<f64>()) {
        (Ok(narrow), Ok(wide)) => {
            let is_shortest = narrow.to_string().parse::<f64>() == short.parse::<f64>();
            narrow.fract() != 0.0 && is_shortest && (f64::from(narrow) - wide).abs() <= wide.abs() * 1e-9
        }
        _ => false,
    };
    widens_to(texts[0], texts[1]) || widens_to(texts[1], texts[0])
}
