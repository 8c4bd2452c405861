//! `learn` adds to a rules file, and loses nothing of it.

use setwise_learn::{Addition, Fate, amend};
use setwise_rules::{Choice, Name, Rule, Setting, from_toml, to_toml};

use crate::generate::Dice;

/// Pieces of the text that a provider may supply.
const PIECES: &[&str] = &[
    "a",
    "b",
    " ",
    "\n",
    "\r",
    "\"",
    "'",
    "'''",
    "\\",
    "#? ",
    "[[rule]]",
    "local = true",
    "\u{1b}",
    "\u{2028}",
    "é",
];
const PATHS: &[&str] = &["a", "b", "a.b"];
const SPELLINGS: &[Name] =
    &[Name::Trim, Name::IgnoreCase, Name::Duration, Name::Json, Name::Policy, Name::Yaml];

fn text(dice: &mut Dice<'_>) -> String {
    (0..=dice.below(5)).map(|_| dice.pick(PIECES)).collect()
}

fn addition(dice: &mut Dice<'_>) -> Addition {
    let setting = match dice.below(6) {
        0 | 1 => Setting::Compare(vec![Choice::Named(dice.pick(SPELLINGS))]),
        2 => Setting::Mask(text(dice).into()),
        3 => Setting::Extra(vec![text(dice)]),
        4 => Setting::ZeroDistinct(false),
        _ => Setting::Local(true),
    };
    let mut only = String::from("{\"name\":");
    setwise_model::push_quoted(&mut only, &if dice.one_in(2) { text(dice) } else { "x".into() });
    let rule = Rule {
        resource: Some(dice.pick(&["t", "u"]).into()),
        path: dice.pick(PATHS).into(),
        only: dice.one_in(3).then(|| only + "}").into_iter().collect(),
        settings: vec![setting],
        ..Rule::default()
    };
    Addition {
        rule,
        comments: vec![text(dice)],
        question: dice.one_in(3).then(|| text(dice)),
        pairs: Vec::new(),
    }
}

/// A file in the ways that people write one.
fn file(dice: &mut Dice<'_>) -> String {
    let mut lines = vec![dice.pick(&["", "\u{feff}# Rules", "version = 1", "\u{feff}"]).to_owned()];
    for _ in 0..dice.below(5) {
        lines.push(dice.pick(&["", "# why", "#? [[rule]]", "#? not a rule"]).into());
        lines.push(dice.pick(&["[[rule]]", "[[ rule ]] # here"]).into());
        lines.push(dice.pick(&["resource = 't'", "resource = \"*\"", ""]).into());
        lines.push(format!("path = '{}'", dice.pick(PATHS)));
        lines.push(dice.pick(&["", "", "only = { name = 'x' }", "where = { kind = 'k' }"]).into());
        let keys = [
            "compare = 'trim'",
            "\t\"compare\"=['ip', 'json']  # both",
            "compare = [\n  'time', # zones\n]",
            "compare.split = ','",
            "[rule.compare]\nsplit = ';'",
            "zero = 'distinct'",
            "mask = '''\n#? [[rule]]\n'''",
            "local = true",
        ];
        lines.push(dice.pick(&keys).into());
    }
    let text = lines.join("\n") + dice.pick(&["", "\n", "\n# The end"]);
    if dice.one_in(3) { text.replace('\n', "\r\n") } else { text }
}

fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn parse(text: &str) -> Option<Vec<Rule>> {
    from_toml(without_byte_order_mark(text)).ok()
}

/// The rule without its `compare`, and the spellings of that, each as TOML.
fn parts(rule: &Rule) -> (String, Vec<String>) {
    let written =
        |settings: Vec<Setting>, rule: &Rule| to_toml(&[Rule { settings, ..rule.clone() }]).unwrap();
    let (mut others, mut spellings) = (Vec::new(), Vec::new());
    for setting in &rule.settings {
        match setting {
            Setting::Compare(choices) => spellings.extend(choices.iter().map(|choice| match choice {
                // One notation may give way to another, which includes it.
                Choice::Named(Name::Json | Name::Policy | Name::Yaml) => "a notation".into(),
                _ => written(vec![Setting::Compare(vec![choice.clone()])], &Rule::default()),
            })),
            other => others.push(other.clone()),
        }
    }
    (written(others, rule), spellings)
}

fn check(file: &str, dice: &mut Dice<'_>) {
    let additions: Vec<Addition> = (0..=dice.below(4)).map(|_| addition(dice)).collect();
    let (Some(before), amended) = (parse(file), amend(file, &additions)) else {
        return assert!(amend(file, &additions).is_err(), "a broken file was amended");
    };
    assert_eq!(amend(file, &[]).unwrap().text, file);
    let Ok(amended) = amended else {
        let takes_tables = parse(&format!("{file}\n[[rule]]\nlocal = true\n")).is_some();
        return assert!(!takes_tables, "{file:?} was refused");
    };
    let text = &amended.text;
    let after = parse(text).unwrap_or_else(|| panic!("{text:?} is no rules file"));

    assert_eq!(file.starts_with('\u{feff}'), text.starts_with('\u{feff}'), "{text:?}");
    let mut lines = without_byte_order_mark(text).lines();
    for line in without_byte_order_mark(file).lines() {
        let comment = line.rsplit_once('#').map_or("", |(_, comment)| comment);
        let is_kept = |new: &str| {
            new == line || (line.contains("compare") && new.contains("compare") && new.ends_with(comment))
        };
        assert!(lines.any(is_kept), "{line:?} is not in its place in {text:?}");
    }
    for (old, new) in before.iter().zip(&after) {
        let (old, new) = (parts(old), parts(new));
        assert!(
            old.0 == new.0 && old.1.iter().all(|spelling| new.1.contains(spelling)),
            "{old:?} became {new:?}"
        );
    }
    let live = additions.iter().zip(&amended.fates).filter(|(_, fate)| **fate == Fate::Added);
    let live: Vec<&Rule> = live.map(|(addition, _)| &addition.rule).collect();
    let is_like = |a: &Rule, b: &Rule| {
        (&a.resource, &a.path, a.settings[0].key()) == (&b.resource, &b.path, b.settings[0].key())
    };
    for rule in &after[before.len()..] {
        assert!(live.iter().any(|added| is_like(added, rule)), "nobody added {rule:?} to {text:?}");
    }
    for (addition, fate) in additions.iter().zip(&amended.fates) {
        assert!(
            addition.question.is_none() || *fate != Fate::Added || live.len() > 1,
            "a question went live in {text:?}"
        );
        let Rule { resource, path, settings, .. } = &addition.rule;
        let (_, wanted) = parts(&addition.rule);
        let reaches = |rule: &&Rule| {
            let is_general = rule.only.is_empty() && rule.condition.is_none();
            is_general
                && rule.is_for(resource.as_deref().unwrap())
                && rule.path == *path
                && !parts(rule).1.is_empty()
        };
        if *fate == Fate::Added && addition.rule.only.is_empty() && !wanted.is_empty() {
            let in_force = parts(after.iter().rfind(reaches).unwrap()).1;
            let earlier = before.iter().rfind(reaches).map(|rule| parts(rule).1).unwrap_or_default();
            assert!(
                wanted.iter().chain(&earlier).all(|spelling| in_force.contains(spelling)),
                "{settings:?} in {text:?}"
            );
        }
    }

    assert_eq!(amend(text, &additions).unwrap().text, *text, "a second run changes the file");
    // The check is skipped if the file already has `#? ` lines, since those may hold anything.
    if !file.contains("#? ") {
        let accepted =
            parse(&text.replace("\n#? ", "\n")).unwrap_or_else(|| panic!("{text:?} cannot be accepted"));
        assert_eq!(accepted.len() > after.len(), amended.fates.contains(&Fate::Asked), "{text:?}");
    }
}

/// Every line and rule stays in its place, a `compare` only gains spellings, no text becomes a rule, a
/// question is not live until it is accepted, and a second run changes nothing.
pub fn keeps_the_file(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    check(&file(dice), dice);
}

/// The same for any file, which is all but the first 64 bytes. Those choose the additions.
pub fn keeps_any_file(bytes: &[u8]) {
    let (choices, file) = bytes.split_at(bytes.len().min(64));
    check(&String::from_utf8_lossy(file), &mut Dice::new(choices));
}
