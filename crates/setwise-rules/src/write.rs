//! Writes rules as JSON that reads back as the same rules.

use setwise_model::{Members, Result, push_quoted};
use setwise_spelling::Choice;
use setwise_wire::json::check_syntax;

use crate::read::RULE_KEYS;
use crate::{Hash, Part, Rule, Setting, in_rule, invalid};

/// Keys, each with its value as JSON.
pub(crate) type Entries = Vec<(&'static str, String)>;

/// The rules as a JSON document. A rule that holds a function has no such form.
pub fn to_json(rules: &[Rule]) -> Result<String> {
    let rule = |(index, rule)| entries(rule).map(object).map_err(|error| in_rule(error, index));
    let rules = rules.iter().enumerate().map(rule).collect::<Result<Vec<String>>>()?;
    Ok(object(vec![("rule", array(rules))]))
}

pub(crate) fn entries(rule: &Rule) -> Result<Entries> {
    let mut entries = Entries::new();
    entries.extend(rule.resource.as_deref().map(|resource| ("resource", quoted(resource))));
    entries.extend((!rule.path.is_empty()).then(|| ("path", quoted(&rule.path))));
    entries.extend(rule.condition.clone().map(|json| ("where", json)));
    let (mut ignored, mut extra) = (Vec::new(), Vec::new());
    for setting in &rule.settings {
        let value = match setting {
            Setting::Key(names) => strings(names),
            Setting::ZeroDistinct(distinct) => quoted(if *distinct { "distinct" } else { "same" }),
            Setting::Compare(choices) => one_or_array(
                choices.iter().map(spelling).collect::<Result<_>>().map_err(|e| e.in_field("compare"))?,
            ),
            Setting::Mask(mask) => quoted(mask),
            Setting::Ignore(json) => {
                ignored.push(json.clone());
                one_or_array(ignored.clone())
            }
            Setting::Extra(patterns) => {
                extra.retain(|_| !patterns.is_empty());
                extra.extend_from_slice(patterns);
                if extra.iter().all(|pattern| pattern == "*") {
                    (!extra.is_empty()).to_string()
                } else {
                    strings(&extra)
                }
            }
            Setting::Default(json) | Setting::Implied(json) => json.clone(),
            Setting::Ordered(flag)
            | Setting::Local(flag)
            | Setting::Stable(flag)
            | Setting::Float(flag)
            | Setting::DropPhantoms(flag)
            | Setting::Independent(flag)
            | Setting::ReadIgnoresPrior(flag)
            | Setting::IgnoreChanges(flag) => flag.to_string(),
            Setting::Hash(Hash::String) => quoted("HashString"),
            Setting::Hash(Hash::Int) => quoted("HashInt"),
            Setting::Hash(Hash::Recipe(parts)) => array(parts.iter().map(part)),
            Setting::Hash(Hash::Callback(_)) => return Err(invalid(NO_FORM).in_field("hash")),
        };
        entries.retain(|entry| entry.0 != setting.key());
        entries.push((setting.key(), value));
    }
    entries.sort_by_key(|entry| RULE_KEYS.iter().position(|&key| key == entry.0));
    // The builder takes values as text.
    entries.iter().try_for_each(|(key, json)| check_syntax(json).map_err(|error| error.in_field(key)))?;
    Ok(entries)
}

const NO_FORM: &str = "is a function, which a file cannot hold";

fn spelling(choice: &Choice) -> Result<String> {
    match choice {
        Choice::Named(name) => Ok(quoted(name.word())),
        Choice::Split(separator) => Ok(object(vec![("split", quoted(separator))])),
        Choice::Replace { pattern, with } => {
            Ok(object(vec![("replace", quoted(pattern)), ("with", quoted(with))]))
        }
        Choice::Custom(_) => Err(invalid(NO_FORM)),
    }
}

fn part(part: &Part) -> String {
    let style = &part.style;
    let text = |text: &str| (!text.is_empty()).then(|| quoted(text));
    let members = match style.members {
        Members::Each => "",
        Members::Sorted => "sorted",
        Members::Bracketed => "bracketed",
    };
    // Of two replacements for one text, the first is used.
    let is_first =
        |index: usize| style.lookup[..index].iter().all(|earlier| earlier.0 != style.lookup[index].0);
    let lookup = (0..style.lookup.len()).filter(|&index| is_first(index)).map(|index| &style.lookup[index]);
    let entries = [
        ("field", text(&part.field)),
        ("fallback", part.fallback.as_deref().map(quoted)),
        ("prefix", text(&style.prefix)),
        ("suffix", text(&style.suffix)),
        ("lower", style.lower.then(|| "true".into())),
        ("bools", style.bool_digits.then(|| quoted("digits"))),
        ("skip_empty", style.skip_empty.then(|| "true".into())),
        ("members", text(members)),
        (
            "lookup",
            (!style.lookup.is_empty())
                .then(|| object(lookup.map(|(from, to)| (&**from, quoted(to))).collect())),
        ),
    ];
    object(entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}

fn quoted(text: &str) -> String {
    let mut json = String::new();
    push_quoted(&mut json, text);
    json
}

fn strings(texts: &[String]) -> String {
    array(texts.iter().map(|text| quoted(text)))
}

fn array(members: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", members.into_iter().collect::<Vec<_>>().join(","))
}

/// An array by itself would be read as its members.
fn one_or_array(members: Vec<String>) -> String {
    match &members[..] {
        [only] if !only.starts_with('[') => only.clone(),
        _ => array(members),
    }
}

fn object(entries: Vec<(&str, String)>) -> String {
    let entries: Vec<String> =
        entries.iter().map(|(key, value)| format!("{}:{value}", quoted(key))).collect();
    format!("{{{}}}", entries.join(","))
}
