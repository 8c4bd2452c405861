//! A *draft*: a rule that the search tries, with the comments that will stand above it in the file.

use setwise_rules::{Choice, Name, Rule, Setting, matches_pattern, to_toml};

use crate::Addition;
use crate::chain::{self, Pair};

/// One key of a rule at one path. Its type, and the resource that it is tied to, are added later.
#[derive(Clone)]
pub(crate) struct Draft {
    pub(crate) path: String,
    /// Several only for `ignore`. A `compare` holds just the spellings to add to those in force.
    pub(crate) settings: Vec<Setting>,
    /// What happens at the path, as the rest of a sentence: "is answered in another order".
    pub(crate) seen: String,
    /// What the rule hides from then on, as a sentence.
    pub(crate) hides: String,
    /// The question that the user must answer before uncommenting the rule, if there is one.
    pub(crate) question: Option<Question>,
    /// The map keys and values of the resource that appear in the rule. They must be checked for secrets.
    pub(crate) quoted: Vec<String>,
    /// The texts that a `compare` makes the same.
    pub(crate) pairs: Vec<Pair>,
}

/// Why a rule that works is still not known to be right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// A configured value is read back as nothing, or as another number or flag.
    Unreturned,
    /// A configured text is read back as another.
    Synonym,
    /// The apply was to remove the value, and it is still there.
    NotRemoved,
    /// The difference may have arisen between the plan and the apply.
    NotWritten,
    /// The value changed between two reads.
    StillChanging,
    /// The rule would make two secrets the same that are not the same text.
    Secret,
    /// The rule would hide any member of a collection, since it cannot list those that were seen.
    WholeCollection,
    /// The rule would plan the prior value in every update.
    Lasting,
    /// The provider plans a particular computed value that the API does not give.
    Signal,
    /// The only evidence is one plan.
    OnePlan,
    /// Nothing ties it to the resource in which it was seen.
    WholeType,
    /// It is of use only with another rule that has a question.
    Supporting,
}

impl Question {
    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::Unreturned => {
                "Does the API hold the configured value, and only not show it? Check in its console. \
                 If not, the write was lost: no rule can help, and the provider must be fixed."
            }
            Self::Synonym => {
                "Are the two texts one value to the API? \
                 If not, the write was lost: no rule can help, and the provider must be fixed."
            }
            Self::NotRemoved => {
                "Is this the server's own value? If you had configured it and have now removed it, \
                 the write was lost: no rule can help, and the provider must be fixed."
            }
            Self::NotWritten => {
                "Did the server do this by itself? This apply did not write it, so someone may have \
                 changed it since the plan."
            }
            Self::StillChanging => "Did the server do this by itself? It changed while it was watched.",
            Self::Secret => "Does the API really take both spellings of this secret as one?",
            Self::WholeCollection => {
                "May all of it be left to the server? No rule can list what the server added."
            }
            Self::Lasting => {
                "Does the API keep this value through every update? If not, an update will fail."
            }
            Self::Signal => {
                "Does the object match its configuration? A provider may plan such a value, a checksum for one, \
                 to say that it does not. The rule would then hide later edits too."
            }
            Self::OnePlan => {
                "Does this change come back straight after an apply? One plan cannot tell it from an edit \
                 or from drift. `setwise learn -- tofu apply` can."
            }
            Self::WholeType => {
                "Does it hold for every resource of this type? If not, add `only`: no attribute that may be \
                 written here identifies this one."
            }
            Self::Supporting => {
                "Do you accept the other commented-out rule for this attribute? This one ends nothing alone."
            }
        }
    }
}

impl Draft {
    pub(crate) fn new(path: String, setting: Setting, seen: &str, hides: &str) -> Self {
        let (seen, hides) = (seen.into(), hides.into());
        Self {
            path,
            settings: vec![setting],
            seen,
            hides,
            question: None,
            quoted: Vec::new(),
            pairs: Vec::new(),
        }
    }

    /// The draft with this question, unless it has one already.
    pub(crate) fn asking(mut self, question: Option<Question>) -> Self {
        self.question = self.question.or(question);
        self
    }

    pub(crate) fn quoting(mut self, texts: impl IntoIterator<Item = String>) -> Self {
        self.quoted.extend(texts);
        self
    }

    /// The top-level attribute that it is about.
    pub(crate) fn attribute(&self) -> &str {
        attribute_of(&self.path)
    }

    pub(crate) fn spellings(&self) -> Option<&[Choice]> {
        chain::in_settings(&self.settings)
    }

    /// Whether it hides a value, and so must be tied to one resource. Any other rule is about the type.
    pub(crate) fn hides_a_value(&self) -> bool {
        match &self.settings[0] {
            Setting::Compare(choices) => choices.iter().any(|choice| matches!(choice, Choice::Same(_))),
            Setting::Key(_) | Setting::ZeroDistinct(_) | Setting::Ordered(_) | Setting::Unknown(_) => false,
            _ => true,
        }
    }

    /// Whether it is a spelling under which two texts mean the same to any reader.
    pub(crate) fn loses_no_meaning(&self) -> bool {
        use Name::{Duration, Ip, Json, Policy, Quantity, Time};
        matches!(self.spellings(), Some([Choice::Named(Json | Policy | Duration | Time | Ip | Quantity)]))
    }

    /// Rules that hide more have a higher rank.
    pub(crate) fn rank(&self) -> (bool, bool, usize) {
        const NARROWEST_FIRST: [&str; 11] = [
            "compare", "key", "zero", "ordered", "implied", "mask", "extra", "ignore", "unknown", "computed",
            "stable",
        ];
        let position = NARROWEST_FIRST.iter().position(|&key| key == self.settings[0].key());
        (self.question.is_some(), self.hides_a_value(), position.unwrap_or(NARROWEST_FIRST.len()))
    }

    /// The draft as TOML, which tells it from any other. `None` if a file cannot hold it.
    pub(crate) fn text(&self) -> Option<String> {
        to_toml(&[Rule { path: self.path.clone(), settings: self.settings.clone(), ..Rule::default() }]).ok()
    }

    /// `only` is a JSON object, and is used if the draft hides a value.
    pub(crate) fn rule(&self, type_name: &str, only: Option<&str>) -> Rule {
        Rule {
            resource: Some(type_name.into()),
            path: self.path.clone(),
            only: only.filter(|_| self.hides_a_value()).map(str::to_owned).into_iter().collect(),
            settings: self.settings.clone(),
            ..Rule::default()
        }
    }

    /// The draft as it goes into a file. `occasion` begins its first comment.
    pub(crate) fn addition(&self, type_name: &str, only: Option<&str>, occasion: &str) -> Addition {
        let is_untied = self.hides_a_value() && only.is_none();
        let questions = self.question.into_iter().chain(is_untied.then_some(Question::WholeType));
        let question = questions.map(Question::text).collect::<Vec<_>>().join(" ");
        Addition {
            rule: self.rule(type_name, only),
            comments: vec![
                format!("{occasion}: `{}` {}.", self.path, self.seen),
                format!("Hides from now on: {}", self.hides),
            ],
            question: Some(question).filter(|text| !text.is_empty()),
            pairs: self.pairs.clone(),
        }
    }
}

/// The first step of a path. An attribute's name is never quoted.
pub(crate) fn attribute_of(path: &str) -> &str {
    path.split('.').next().unwrap_or_default()
}

/// The rules in force, and after them the drafts. A drafted `compare` extends the one in force at its path.
/// `None` if it cannot.
pub(crate) fn with_drafts(
    in_force: &[Rule],
    drafts: &[Draft],
    type_name: &str,
    only: Option<&str>,
) -> Option<Vec<Rule>> {
    let mut rules = in_force.to_vec();
    let (tied, general): (Vec<&Draft>, Vec<&Draft>) = drafts.iter().partition(|draft| draft.hides_a_value());
    for draft in general.into_iter().chain(tied) {
        let mut rule = draft.rule(type_name, only);
        if let Some(added) = draft.spellings() {
            let is_here = |rule: &&Rule| rule.condition.is_none() && matches_pattern(&rule.path, &draft.path);
            let earlier =
                rules.iter().rev().filter(is_here).find_map(|rule| chain::in_settings(&rule.settings));
            rule.settings =
                vec![Setting::Compare(chain::extend(earlier.unwrap_or_default(), added, &draft.pairs)?)];
        }
        rules.push(rule);
    }
    Some(rules)
}

/// Comments out each draft in an attribute where another draft has a question, since by itself it would
/// not end the diff. Unless `can_tie`, each draft that hides a value will have a question.
pub(crate) fn share_questions(drafts: &mut [Draft], can_tie: bool) {
    let will_ask = |draft: &Draft| draft.question.is_some() || (draft.hides_a_value() && !can_tie);
    let asked = drafts.iter().filter(|draft| will_ask(draft));
    let asked: Vec<String> = asked.map(|draft| draft.attribute().to_owned()).collect();
    for draft in drafts {
        if !will_ask(draft) && asked.iter().any(|attribute| attribute == draft.attribute()) {
            draft.question = Some(Question::Supporting);
        }
    }
}
