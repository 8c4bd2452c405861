//! What there is to tell the user once the command has ended.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use setwise::lifecycle::{Target, targets};

use crate::{Note, RulesFile};

/// Nothing here is left half changed by a panic.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Report {
    pub(crate) file: RulesFile,
    /// The positions of the rules that are for a provider of this run.
    in_use: Mutex<BTreeSet<usize>>,
    fired: Mutex<BTreeSet<usize>>,
    warnings: Mutex<Vec<Note>>,
}

impl Report {
    pub(crate) fn new(file: RulesFile) -> Self {
        Self { file, in_use: Mutex::default(), fired: Mutex::default(), warnings: Mutex::default() }
    }

    pub(crate) fn note_in_use(&self, rules: &[usize]) {
        locked(&self.in_use).extend(rules);
    }

    pub(crate) fn is_in_use(&self, rule: usize) -> bool {
        locked(&self.in_use).contains(&rule)
    }

    pub(crate) fn note_fired(&self, rules: &[usize]) {
        locked(&self.fired).extend(rules);
    }

    pub(crate) fn have_fired(&self, rules: &[usize]) -> bool {
        let fired = locked(&self.fired);
        rules.iter().all(|rule| fired.contains(rule))
    }

    pub(crate) fn warn(&self, warning: Note) {
        let mut warnings = locked(&self.warnings);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub(crate) fn take_warnings(&self) -> Vec<Note> {
        std::mem::take(&mut locked(&self.warnings))
    }

    /// Every rule, by its position and place, under what became of it.
    pub(crate) fn summary(&self) -> Note {
        let (fired, mut groups) = (locked(&self.fired), [const { Vec::new() }; 3]);
        for (rule, target) in targets(&self.file.rules).enumerate() {
            let group = if fired.contains(&rule) {
                0
            } else if self.is_in_use(rule) {
                1
            } else {
                2
            };
            groups[group].push(format!("rule[{rule}] {}", place(target)));
        }
        let headed = ["fired", "idle", "for no provider here"].into_iter().zip(&groups);
        let listed = headed.filter(|(_, rules)| !rules.is_empty());
        let parts = listed.map(|(heading, rules)| format!("{heading}: {}", rules.join(", ")));
        let none = groups[0].is_empty().then(|| "no rule fired".to_owned());
        Note::new(&self.file.name, none.into_iter().chain(parts).collect::<Vec<_>>().join("; "))
    }
}

fn place(Target { resource, path, .. }: Target<'_>) -> String {
    if path.is_empty() { resource.into() } else { format!("{resource}.{path}") }
}

#[cfg(test)]
mod tests {
    use setwise::{Rule, Rules};

    use super::*;

    #[test]
    fn the_summary_accounts_for_every_rule_and_quotes_no_value() {
        let rules = Rules::new()
            .with(Rule::at("a.b").resource("x_thing").mask("SECRET"))
            .with(Rule::at("").resource("x_*").zero(setwise::Zero::Same))
            .with(Rule::at("c").resource("y_thing").local());
        let report = Report::new(RulesFile { name: "setwise.toml".into(), rules });
        report.note_in_use(&[0, 1]);
        let rest = "for no provider here: rule[2] y_thing.c";
        assert_eq!(
            report.summary().to_string(),
            format!("setwise.toml: no rule fired; idle: rule[0] x_thing.a.b, rule[1] x_*; {rest}")
        );
        report.note_fired(&[0]);
        assert_eq!(
            report.summary().to_string(),
            format!("setwise.toml: fired: rule[0] x_thing.a.b; idle: rule[1] x_*; {rest}")
        );
    }
}
