//! The text of a rules file: what it holds, where, and how it is written back.

use std::collections::BTreeMap;
use std::ops::Range;

use setwise_model::{Error, ErrorKind, Result};
use setwise_rules::{Choice, Rule, Setting, from_toml, to_toml};
use toml::de::DeTable;

use crate::{chain, printable};

/// Begins each line of a commented-out rule.
const ASKED: &str = "#? ";
const WIDTH: usize = 100;

/// A table to append, with its comments.
pub(super) struct Block {
    pub(super) rule: Rule,
    pub(super) comments: Vec<String>,
    pub(super) question: Option<String>,
}

/// Where a `compare` key stands that has a line to itself.
struct ComparePlace {
    line_start: usize,
    value: Range<usize>,
}

pub(super) struct Source<'a> {
    byte_order_mark: &'a str,
    text: &'a str,
    pub(super) rules: Vec<Rule>,
    /// The rules that are commented out with [`ASKED`].
    pub(super) questions: Vec<Rule>,
    /// By the position of the rule.
    places: BTreeMap<usize, ComparePlace>,
    /// The comments for each rule whose `compare` has been extended.
    extended: BTreeMap<usize, Vec<String>>,
}

impl<'a> Source<'a> {
    pub(super) fn read(whole: &'a str) -> Result<Self> {
        let text = whole.strip_prefix('\u{feff}').unwrap_or(whole);
        Ok(Self {
            byte_order_mark: &whole[..whole.len() - text.len()],
            text,
            rules: from_toml(text)?,
            questions: questions(text),
            places: compare_places(text).unwrap_or_default(),
            extended: BTreeMap::new(),
        })
    }

    /// Whether [`Self::extend`] can rewrite this rule and lose no comment.
    pub(super) fn can_extend(&self, rule: usize) -> bool {
        self.places.contains_key(&rule)
    }

    pub(super) fn extend(&mut self, rule: usize, choices: Vec<Choice>, comments: &[String]) {
        for setting in &mut self.rules[rule].settings {
            if let Setting::Compare(own) = setting {
                own.clone_from(&choices);
            }
        }
        self.extended.entry(rule).or_default().extend_from_slice(comments);
    }

    /// The file with its extensions, and the blocks at its end.
    pub(super) fn write(&self, blocks: &[Block]) -> Result<String> {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut out, mut copied) = (String::new(), 0);
        for (rule, comments) in &self.extended {
            let place = &self.places[rule];
            out.push_str(&self.text[copied..place.line_start]);
            out.push_str(&commented(comments).replace('\n', newline));
            out.push_str(&self.text[place.line_start..place.value.start]);
            out.extend(chain::in_settings(&self.rules[*rule].settings).and_then(chain::to_text));
            copied = place.value.end;
        }
        out.push_str(&self.text[copied..]);
        for block in blocks {
            while !out.is_empty() && !out.ends_with("\n\n") && !out.ends_with("\n\r\n") {
                out.push_str(newline);
            }
            out.push_str(&block.text()?.replace('\n', newline));
        }
        let live = blocks.iter().filter(|block| block.question.is_none()).count();
        match from_toml(&out) {
            Ok(rules)
                if rules.len() == self.rules.len() + live && (blocks.is_empty() || !self.is_inline()) =>
            {
                Ok(format!("{}{out}", self.byte_order_mark))
            }
            Err(error) if !self.is_inline() => Err(error),
            _ => {
                Err(Error::new(ErrorKind::Rule, "its rules are not `[[rule]]` tables, so none can be added"))
            }
        }
    }

    /// Whether the file has `rule = [...]`, after which no `[[rule]]` may follow.
    fn is_inline(&self) -> bool {
        DeTable::parse(&format!("{}\n[[rule]]\n", self.text)).is_err()
    }
}

impl Block {
    fn text(&self) -> Result<String> {
        let table = to_toml(std::slice::from_ref(&self.rule))?;
        let Some(question) = &self.question else { return Ok(commented(&self.comments) + &table) };
        let advice = [
            format!("Question: {question}"),
            format!("To accept the rule, remove `{ASKED}` from its lines."),
        ];
        let lines = table.lines().flat_map(|line| [ASKED, line, "\n"]);
        Ok(commented(&self.comments) + &commented(&advice) + &lines.collect::<String>())
    }
}

/// Each sentence as comment lines, wrapped between words.
fn commented(sentences: &[String]) -> String {
    let mut out = String::new();
    for sentence in sentences {
        let mut line = String::from("#");
        for word in printable(sentence).split(' ') {
            if line.len() > 1 && line.len() + 1 + word.len() > WIDTH {
                out.extend([&std::mem::replace(&mut line, "#  ".into()), "\n"]);
            }
            line.extend([" ", word]);
        }
        out.extend([&line, "\n"]);
    }
    out
}

/// Parses the commented-out rules. One that has been edited so that it no longer parses is skipped.
fn questions(text: &str) -> Vec<Rule> {
    let mut tables: Vec<String> = Vec::new();
    for line in text.lines().filter_map(|line| line.strip_prefix(ASKED)) {
        tables.extend((line.trim() == "[[rule]]").then(String::new));
        tables.last_mut().into_iter().for_each(|table| table.extend([line, "\n"]));
    }
    tables.iter().filter_map(|table| from_toml(table).ok()).flatten().collect()
}

fn compare_places(text: &str) -> Option<BTreeMap<usize, ComparePlace>> {
    let document = DeTable::parse(text).ok()?;
    let (_, tables) = document.get_ref().iter().find(|(key, _)| key.get_ref() == "rule")?;
    let place = |table: &DeTable<'_>| {
        let (key, value) = table.iter().find(|(key, _)| key.get_ref() == "compare")?;
        let (key, value) = (key.span(), value.span());
        let indented = text[..key.start].trim_end_matches([' ', '\t']);
        let is_plain = indented.ends_with('\n') && text.get(key.end..value.start)?.trim() == "=";
        let has_comments = text[value.clone()].contains('\n');
        (is_plain && !has_comments).then_some(ComparePlace { line_start: indented.len(), value })
    };
    let tables = tables.get_ref().as_array()?.iter().enumerate();
    Some(tables.filter_map(|(index, table)| Some((index, place(table.get_ref().as_table()?)?))).collect())
}
