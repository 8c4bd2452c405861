//! Adds rules to the text of a rules file.
//!
//! # Guarantees
//!
//! - Every comment and rule of the file stays, in its order. Only a `compare` is rewritten, to hold more.
//! - Adding the same rules again changes nothing, whether they are live or commented out.
//! - Whatever a rule or comment holds stays text: it cannot begin another rule.
//! - Each line of a commented-out rule begins with `#? `, and removing that makes it live.
//!
//! It takes time near linear in the file and the additions.

mod source;
mod spellings;

use std::collections::{BTreeMap, HashMap, HashSet};

use setwise_model::Result;
use setwise_rules::{Rule, Setting, to_toml};
use setwise_zero::hash_bytes;

use crate::chain;
use source::{Block, Source};

const CONTRADICTS: &str =
    "Is the rule above that says otherwise about this path wrong? This one overrides it.";

/// A rule to add.
#[derive(Clone)]
pub struct Addition {
    /// It names one type and has one key. A `compare` holds only the spellings to add.
    pub rule: Rule,
    /// The sentences that stand above it.
    pub comments: Vec<String>,
    /// With a question, the rule is commented out.
    pub question: Option<String>,
    /// Pairs of texts that its `compare` must still make the same once it is joined with another.
    pub pairs: Vec<[String; 2]>,
}

/// What became of an addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is now in the file, and in force.
    Added,
    /// It is now in the file, commented out.
    Asked,
    /// The file already had it, in force.
    WasLive,
    /// The file had it already, commented out.
    WasAsked,
    /// It was not added, because no order of its spellings and those in the file makes its `pairs` equal.
    Clashes,
}

/// A rules file with its additions.
#[derive(Debug)]
pub struct Amended {
    /// The whole file.
    pub text: String,
    /// One for each addition.
    pub fates: Vec<Fate>,
}

/// The TOML rules file `text`, which may be empty, with the additions that it lacks.
///
/// It fails if the file is not valid, or has its rules in an inline array, after which no table may follow.
pub fn amend(text: &str, additions: &[Addition]) -> Result<Amended> {
    let mut source = Source::read(text)?;
    let mut fates = vec![Fate::Clashes; additions.len()];
    let mut new = NewRules::beside(&source)?;
    for (members, placement) in spellings::place(&mut source, additions) {
        let fate = match placement {
            spellings::Placement::Settled(fate) => fate,
            spellings::Placement::Append(addition) => new.add(addition)?,
        };
        members.into_iter().for_each(|index| fates[index] = fate);
    }
    for (index, addition) in additions.iter().enumerate() {
        if chain::in_settings(&addition.rule.settings).is_none() {
            fates[index] = new.add(addition.clone())?;
        }
    }
    Ok(Amended { text: source.write(&new.blocks)?, fates })
}

/// The tables to append. Rules that differ only in `only` share one.
struct NewRules {
    /// What the file says already, live or commented out, as [`statements`] has it.
    said: HashMap<String, Fate>,
    /// The type, path and key of each live rule of the file that makes a choice for a whole type.
    chosen: HashSet<(String, String, &'static str)>,
    blocks: Vec<Block>,
    /// The position of each block, by its rule without `only`, and its question.
    positions: BTreeMap<(String, bool, Option<String>), usize>,
    /// The type, path, key and resource of each rule among the blocks that has `only`.
    places: HashSet<(Option<String>, String, &'static str, String)>,
}

impl NewRules {
    fn beside(source: &Source<'_>) -> Result<Self> {
        let mut said = HashMap::new();
        for (rules, fate) in [(&source.questions, Fate::WasAsked), (&source.rules, Fate::WasLive)] {
            for rule in rules {
                said.extend(statements(rule)?.into_iter().map(|statement| (statement, fate)));
            }
        }
        let chosen = source.rules.iter().flat_map(choices).collect();
        Ok(Self { said, chosen, blocks: Vec::new(), positions: BTreeMap::new(), places: HashSet::new() })
    }

    fn add(&mut self, Addition { rule, comments, mut question, .. }: Addition) -> Result<Fate> {
        let statements = statements(&rule)?;
        let known: Option<Vec<Fate>> =
            statements.iter().map(|statement| self.said.get(statement).copied()).collect();
        let asked = known.iter().flatten().find(|fate| matches!(fate, Fate::Asked | Fate::WasAsked)).copied();
        if known.is_some() && asked.is_none() {
            // A `compare` comes here only if it is not the one in force, so a later one has overridden it.
            let is_overridden = chain::in_settings(&rule.settings).is_some();
            if let Some(&fate) =
                known.iter().flatten().next().filter(|&&fate| !is_overridden || fate == Fate::Added)
            {
                return Ok(fate);
            }
        }
        if question.is_none() && choices(&rule).any(|choice| self.chosen.contains(&choice)) {
            question = Some(CONTRADICTS.into());
        }
        if let Some(fate) = asked.filter(|_| question.is_some()) {
            return Ok(fate);
        }
        let fate = if question.is_some() { Fate::Asked } else { Fate::Added };
        self.said.extend(statements.into_iter().map(|statement| (statement, fate)));
        let general = to_toml(&[Rule { only: Vec::new(), ..rule.clone() }])?;
        let key = (general, rule.only.is_empty(), question.clone());
        // A later rule wins, so one that follows another with its resource, path and key cannot move up.
        let places = rule.only.iter().map(|only| {
            Ok((rule.resource.clone(), rule.path.clone(), rule.settings[0].key(), canonical_only(only)?))
        });
        for place in places.collect::<Result<Vec<_>>>()? {
            if !self.places.insert(place) {
                self.positions.remove(&key);
            }
        }
        let position = *self.positions.entry(key).or_insert(self.blocks.len());
        match self.blocks.get_mut(position) {
            Some(block) => block.rule.only.extend(rule.only),
            None => self.blocks.push(Block { rule, comments, question }),
        }
        Ok(fate)
    }
}

/// What the rule says, as one text for each of its keys and each resource that it is tied to.
fn statements(rule: &Rule) -> Result<Vec<String>> {
    let mut by_key: BTreeMap<&str, Vec<Setting>> = BTreeMap::new();
    rule.settings.iter().for_each(|setting| by_key.entry(setting.key()).or_default().push(setting.clone()));
    let mut resources = rule.only.iter().map(|only| canonical_only(only)).collect::<Result<Vec<_>>>()?;
    resources.extend(resources.is_empty().then(String::new));
    let mut statements = Vec::new();
    for settings in by_key.into_values() {
        // A long list for many resources is not repeated for each.
        let said = hash_bytes(0, to_toml(&[Rule { only: Vec::new(), settings, ..rule.clone() }])?.as_bytes());
        statements.extend(resources.iter().map(|only| format!("{only}{said}")));
    }
    Ok(statements)
}

/// One alternative of `only`, however its JSON is laid out.
fn canonical_only(json: &str) -> Result<String> {
    to_toml(&[Rule { only: vec![json.into()], ..Rule::default() }])
}

fn choices(rule: &Rule) -> impl Iterator<Item = (String, String, &'static str)> {
    let is_general = rule.only.is_empty() && rule.condition.is_none();
    let keys = rule
        .settings
        .iter()
        .map(Setting::key)
        .filter(move |key| is_general && ["key", "zero", "ordered", "unknown"].contains(key));
    keys.map(|key| (rule.resource.clone().unwrap_or_default(), rule.path.clone(), key))
}
