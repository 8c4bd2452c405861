//! `same`: the texts in each listed group are one value, and no others are.

use std::collections::BTreeMap;

use setwise_model::{Result, Spelling};

use crate::chain::{Chain, invalid};

pub(crate) struct Same {
    /// For each listed text, the position in `forms` of its group's.
    groups: BTreeMap<String, usize>,
    forms: Vec<String>,
}

impl Same {
    /// `earlier` are the spellings that come before this one in the rule. They are applied to the listed
    /// texts too.
    pub(crate) fn new(listed: &[Vec<String>], earlier: &Chain) -> Result<Self> {
        if listed.is_empty() || listed.iter().any(|group| group.len() < 2) {
            return Err(invalid(r#"`same` needs groups of two or more texts, such as [["utf-8", "UTF8"]]"#));
        }
        let mut same = Self { groups: BTreeMap::new(), forms: Vec::new() };
        for (position, group) in listed.iter().enumerate() {
            let texts = group.iter().map(|text| earlier.canonical(text).unwrap_or_else(|| text.clone()));
            let texts: Vec<String> = texts.collect();
            // The smallest text is the canonical form. So a group that lists `""` is equivalent to null
            // wherever `""` is.
            same.forms.extend(texts.iter().min().cloned());
            for text in texts {
                if let Some(other) = same.groups.insert(text, position).filter(|&other| other != position) {
                    return Err(invalid(format!(
                        "groups {other} and {position} of `same` share a text; join them"
                    )));
                }
            }
        }
        Ok(same)
    }
}

impl Spelling for Same {
    fn canonical(&self, text: &str) -> Option<String> {
        self.groups.get(text).map(|&group| self.forms[group].clone())
    }
}
