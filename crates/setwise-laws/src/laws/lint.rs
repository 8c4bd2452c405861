//! What `lint` finds, and what its advice does.

use std::collections::BTreeSet;

use setwise::lint::{self, Kind, Report};
use setwise::{Catalog, Rules};
use setwise_cli::lint::LintSources;
use setwise_cli::{Format, OutputStyle, Source};
use setwise_model::is_unprintable;
use setwise_reconcile::predict_phantoms;

use crate::case::Case;
use crate::generate::{self, Dice, Palette};

fn linted(case: &Case, rules: &Rules) -> Report {
    lint::of_catalog(&Catalog::from_json(&case.schema_json).unwrap(), rules, None).unwrap()
}

fn ids(report: &Report) -> BTreeSet<String> {
    report.findings.iter().map(lint::Finding::id).collect()
}

/// The rules of the findings load, and end exactly those findings. Accepting the rest leaves none,
/// and no format prints what a terminal would obey.
pub fn its_advice_ends_its_findings(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let bare = linted(&case, &Rules::new());
    assert_eq!(ids(&bare).len(), bare.findings.len(), "two findings have one id");
    let advice: String = bare.findings.iter().filter_map(|finding| finding.rules.as_deref()).collect();
    let mended = linted(&case, &Rules::from_toml(&advice).unwrap());
    let without_rules = bare.findings.iter().filter(|finding| finding.rules.is_none());
    assert_eq!(ids(&mended), without_rules.map(lint::Finding::id).collect(), "{advice}");

    let source = |name, text: &str| Source { name, text: text.to_owned().into() };
    let run = |accepted: Option<&str>, lists_ids: bool, style: OutputStyle| {
        let (schema, rules) = (source("schema", &case.schema_json), Some(source("rules", &case.rules_json)));
        let accepted = accepted.map(|list| source("accepted", list));
        setwise_cli::lint::run(&LintSources { schema, type_name: None, rules, accepted, lists_ids }, style)
            .unwrap()
    };
    let format = dice.pick(&[Format::Text, Format::Json, Format::Markdown]);
    let (style, list) = (
        OutputStyle { format, all: dice.one_in(2), ..OutputStyle::default() },
        run(None, true, OutputStyle::default()).output,
    );
    let shown = run(None, false, style);
    assert_eq!(shown.found_something, !list.is_empty());
    assert!(!shown.output.chars().any(|c| c != '\n' && is_unprintable(c)), "{}", shown.output);
    let accepted = run(Some(&list), false, style);
    assert!(!accepted.found_something && accepted.warnings.is_empty(), "{accepted:?}");
}

/// A set for which some update is foreseen to have phantoms is reported.
pub fn names_every_set_with_phantoms(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let spec = generate::sdk_set(dice);
    let case = Case::with_rules(dice, spec);
    let prior = generate::value(dice, &case.spec, Palette::KNOWN);
    let planned = generate::edited(dice, &case.spec, &prior, Palette::KNOWN);
    let (prior, planned) = (case.read(&prior), case.read(&planned));
    let has_phantoms = !predict_phantoms(case.view(&prior), case.view(&planned)).unwrap().sets.is_empty();
    let is_reported =
        linted(&case, &Rules::new()).findings.iter().any(|finding| finding.kind == Kind::Phantom);
    assert!(is_reported || !has_phantoms);
    assert!(!is_reported || case.schema_json.contains(r#"["map","#), "a set without a map is reported");
}
