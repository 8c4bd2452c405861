//! Tries rules on the resources of one type, and keeps those without which a change stays.

use std::collections::BTreeSet;

use setwise_explain::{Secrets, Update, UpdatedType};
use setwise_model::{Result, Shape, View};
use setwise_reconcile::prefer_remote_zeros;
use setwise_reconcile::refresh;
use setwise_rules::{self as rules, Fit, Rule, Setting};
use setwise_wire::plan::Values;

use super::differences::{Difference, Level, visit_differences};
use super::remedies::{Remedy, remedies};
use super::spellings::Columns;
use super::{Evidence, RealChange, Suggestion};

/// Rules that are tried on one type. Each costs a `refresh` and a `diff` of its changing resources.
const MOST_TRIALS: usize = 256;
/// Differences of one resource that are asked for rules in one round.
const MOST_DIFFERENCES: usize = 64;

/// The changing resources of one type.
pub(super) struct TypeChanges {
    name: String,
    is_sdk: bool,
    /// The type as it is around a provider.
    bare: Shape,
    resources: Vec<Changing>,
}

struct Changing {
    address: String,
    /// What the API gave is `before`, and what is configured `after`.
    values: Values,
    /// The top-level attributes in which the stored state differed from the configuration, if known.
    edited: Option<BTreeSet<String>>,
}

/// What came of the search for one type.
pub(super) struct Findings {
    pub(super) rules: Vec<Suggestion>,
    pub(super) real: Vec<RealChange>,
}

/// What stays under some rules.
#[derive(PartialEq, Eq)]
struct Remainder {
    /// For each resource, the paths of the changes that Terraform would see.
    changes: Vec<Vec<String>>,
    /// All differences, with those inside a document counted one by one.
    differences: usize,
    /// A value could not be carried for want of a key.
    withholds: bool,
}

struct Trial {
    remedy: Remedy,
    /// The state held the configured value until this plan's refresh.
    is_confirmed: bool,
}

impl TypeChanges {
    pub(super) fn new(UpdatedType { name, shape: mut bare, is_sdk, resources }: UpdatedType) -> Self {
        bare.set_zero_distinct(false);
        prefer_remote_zeros(&mut bare);
        let changing = |Update { address, values, stored }| {
            let edited = stored.map(|stored| {
                let mut edited = BTreeSet::new();
                let sides = [&stored, &values.after].map(|value| View::root(value, &bare));
                visit_differences(sides, !is_sdk, &mut |found, _| {
                    edited.extend(found.steps.first().cloned())
                });
                edited
            });
            Changing { address, values, edited }
        };
        let resources = resources.into_iter().map(changing).collect();
        Self { name, is_sdk, bare, resources }
    }

    /// `is_clean`: the plan is taken to hold no real change.
    pub(super) fn search(&self, secrets: &Secrets, is_clean: bool) -> Result<Findings> {
        let is_allowed = |trial: &Trial| match trial.remedy.evidence {
            Evidence::Plain => true,
            Evidence::Likely => is_clean || trial.is_confirmed,
            Evidence::Possible => is_clean && trial.is_confirmed,
        };
        let (mut kept, mut tried) = (Vec::<Trial>::new(), BTreeSet::new());
        let mut remainder = self.replay(&[], &mut |_, _| {})?;
        // A rule that is kept can pair elements or open a document, and so show more to try.
        while remainder.differences > 0 {
            let earlier = kept.len();
            for trial in self.trials(&kept)?.into_iter().filter(is_allowed) {
                if !prepares(&trial) && kept[earlier..].iter().any(prepares) {
                    // The other differences may look otherwise now.
                    break;
                }
                let Ok(text) = rules::to_toml(std::slice::from_ref(&trial.remedy.rule)) else { continue };
                // A placeholder stands where a secret does, so the plan marks it as one.
                let is_mask = matches!(trial.remedy.rule.settings[0], Setting::Mask(_));
                let is_secret = secrets.appear_in(if is_mask { &trial.remedy.rule.path } else { &text });
                if !is_secret && tried.len() < MOST_TRIALS && tried.insert(text) {
                    self.attempt(trial, &mut kept, &mut remainder);
                }
            }
            if kept.len() == earlier {
                break;
            }
        }
        self.findings(kept, &remainder)
    }

    /// Spellings first, since they decide which elements pair. Then the others, narrowest first.
    fn trials(&self, kept: &[Trial]) -> Result<Vec<Trial>> {
        let (mut columns, mut others, mut edited) = (Columns::default(), Vec::new(), BTreeSet::new());
        let mut asked = vec![0; self.resources.len()];
        self.replay(&rules_of(kept), &mut |index, difference| {
            let resource = &self.resources[index];
            let top = difference.steps.first().cloned().unwrap_or_default();
            let is_confirmed = resource.edited.as_ref().is_some_and(|edited| !edited.contains(&top));
            edited.extend((!is_confirmed).then_some(top));
            columns.add(difference);
            asked[index] += 1;
            if asked[index] <= MOST_DIFFERENCES {
                others.extend(remedies(difference).into_iter().map(|remedy| Trial { remedy, is_confirmed }));
            }
        })?;
        let is_spelled =
            |path: &str| kept.iter().any(|trial| trial.remedy.rule.path == path && is_spelling(trial));
        let spellings: Vec<Trial> = (columns.remedies().filter(|remedy| !is_spelled(&remedy.rule.path)))
            .map(|remedy| Trial {
                is_confirmed: !edited.contains(remedy.rule.path.split('.').next().unwrap_or_default()),
                remedy,
            })
            .collect();
        others.sort_by_key(|trial| breadth(&trial.remedy.rule));
        Ok(spellings.into_iter().chain(others).collect())
    }

    /// Keeps the rule if it helps, with keys if it needs them. One that `prepares` stays until the end.
    fn attempt(&self, trial: Trial, kept: &mut Vec<Trial>, remainder: &mut Remainder) {
        let keys = trial.remedy.keys.iter().filter(|key| {
            !kept.iter().any(|other| {
                other.remedy.rule.path == key.path && matches!(other.remedy.rule.settings[0], Setting::Key(_))
            })
        });
        let keys: Vec<Rule> = keys.cloned().collect();
        let with = |keys: &[Rule]| {
            let all = [&rules_of(kept), keys, std::slice::from_ref(&trial.remedy.rule)].concat();
            // A rule that does not apply here is no candidate.
            self.replay(&all, &mut |_, _| {}).ok()
        };
        let alone = with(&[]).map(|left| (left, Vec::new()));
        let keyed = (!keys.is_empty()).then(|| with(&keys)).flatten().map(|left| (left, keys));
        let best = alone.into_iter().chain(keyed).min_by_key(|(left, _)| (left.differences, left.withholds));
        if let Some((left, keys)) =
            best.filter(|(left, _)| left.differences < remainder.differences || prepares(&trial))
        {
            kept.extend(keys.into_iter().map(|rule| Trial { remedy: Remedy::key(rule), is_confirmed: true }));
            kept.push(trial);
            *remainder = left;
        }
    }

    /// Leaves out each rule without which Terraform would see no more, the broadest first.
    fn findings(&self, mut kept: Vec<Trial>, remainder: &Remainder) -> Result<Findings> {
        kept.sort_by_key(|trial| breadth(&trial.remedy.rule));
        let mut needed: Vec<(Trial, Vec<String>)> = Vec::new();
        while let Some(trial) = kept.pop() {
            let others =
                [rules_of(&kept), needed.iter().map(|(trial, _)| trial.remedy.rule.clone()).collect()]
                    .concat();
            // Without the `compare` that opens a document, the rules inside it do not apply.
            let without = self.replay(&others, &mut |_, _| {}).ok();
            let is_helped = |&index: &usize| match &without {
                Some(without) => without.changes[index].len() > remainder.changes[index].len(),
                None => {
                    needed.iter().any(|(_, addresses)| addresses.contains(&self.resources[index].address))
                }
            };
            let helped = (0..self.resources.len())
                .filter(is_helped)
                .map(|index| self.resources[index].address.clone());
            let helped: Vec<String> = helped.collect();
            if !helped.is_empty() {
                needed.push((trial, helped));
            }
        }
        let left = self.replay(
            &needed.iter().map(|(trial, _)| trial.remedy.rule.clone()).collect::<Vec<_>>(),
            &mut |_, _| {},
        )?;
        let real = self.resources.iter().zip(left.changes).filter(|(_, changes)| !changes.is_empty());
        let real = real.map(|(resource, changes)| RealChange {
            address: resource.address.clone(),
            attributes: changes.into_iter().collect::<BTreeSet<_>>().into_iter().collect(),
        });
        Ok(Findings { rules: self.suggestions(needed.into_iter().rev())?, real: real.collect() })
    }

    /// Several values of one key at one path become one rule.
    fn suggestions(&self, needed: impl Iterator<Item = (Trial, Vec<String>)>) -> Result<Vec<Suggestion>> {
        let mut joined: Vec<(Trial, Vec<String>)> = Vec::new();
        for (trial, addresses) in needed {
            let rule = &trial.remedy.rule;
            let is_alike =
                |other: &Rule| other.path == rule.path && other.settings[0].key() == rule.settings[0].key();
            match joined.iter_mut().find(|(other, _)| is_alike(&other.remedy.rule)) {
                Some((other, all)) => {
                    other.remedy.rule.settings.extend(trial.remedy.rule.settings);
                    other.is_confirmed &= trial.is_confirmed;
                    all.extend(addresses);
                }
                None => joined.push((trial, addresses)),
            }
        }
        let suggestion = |(Trial { remedy, is_confirmed }, addresses): (Trial, Vec<String>)| {
            Ok(Suggestion {
                toml: rules::to_toml(&[Rule { resource: Some(self.name.clone()), ..remedy.rule }])?,
                addresses: addresses.into_iter().collect::<BTreeSet<_>>().into_iter().collect(),
                hides: remedy.hides,
                is_presumed: remedy.evidence != Evidence::Plain && !is_confirmed,
            })
        };
        joined.into_iter().map(suggestion).collect()
    }

    /// Stores each configured value, reads the API's answer through the rules, and plans again.
    fn replay(&self, rules: &[Rule], visit: &mut dyn FnMut(usize, &Difference<'_>)) -> Result<Remainder> {
        let mut shape = self.bare.clone();
        rules::merge(&mut shape, rules, Some(&self.name), Fit::OneType)?;
        let mut remainder = Remainder { changes: Vec::new(), differences: 0, withholds: false };
        for (index, resource) in self.resources.iter().enumerate() {
            let [api, configured] =
                [&resource.values.before, &resource.values.after].map(|value| View::root(value, &shape));
            let stored = refresh(configured, api)?;
            remainder.withholds |= !stored.withheld.is_empty();
            let mut changes = Vec::new();
            visit_differences(
                [View::root(&stored.value, &shape), configured],
                !self.is_sdk,
                &mut |difference, level| {
                    changes.extend((level != Level::InDocument).then(|| difference.path()));
                    if level != Level::ParsedDocument {
                        remainder.differences += 1;
                        visit(index, difference);
                    }
                },
            );
            remainder.changes.push(changes);
        }
        Ok(remainder)
    }
}

fn rules_of(trials: &[Trial]) -> Vec<Rule> {
    trials.iter().map(|trial| trial.remedy.rule.clone()).collect()
}

fn is_spelling(trial: &Trial) -> bool {
    matches!(trial.remedy.rule.settings[0], Setting::Compare(_))
}

/// Whether the rule may help only together with a later one, by pairing elements or opening a document.
fn prepares(trial: &Trial) -> bool {
    matches!(trial.remedy.rule.settings[0], Setting::Compare(_) | Setting::Key(_))
}

/// How much a kind of rule can hide.
fn breadth(rule: &Rule) -> usize {
    const NARROWEST_FIRST: [&str; 9] =
        ["key", "compare", "zero", "ordered", "implied", "mask", "extra", "ignore", "local"];
    NARROWEST_FIRST.iter().position(|&key| key == rule.settings[0].key()).unwrap_or(NARROWEST_FIRST.len())
}
