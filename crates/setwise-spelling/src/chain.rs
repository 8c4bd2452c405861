//! The spellings that a `compare` rule can list, and how a list of them is combined into one.

use std::sync::Arc;

use setwise_model::{Error, ErrorKind, Notation, Result, Spelling};

use crate::named::{Name, Reader};
use crate::replace::Replace;
use crate::same::Same;
use crate::split::Split;

/// One spelling of a `compare` rule.
#[derive(Clone, Debug)]
pub enum Choice {
    /// A built-in spelling, such as `duration`.
    Named(Name),
    /// An unordered list with this separator. Later spellings apply to each member.
    Split(String),
    /// Every match of a regular expression is replaced.
    Replace {
        /// The expression.
        pattern: String,
        /// Its replacement, in which `$1` is a group.
        with: String,
    },
    /// The texts in each group are one value.
    Same(Vec<Vec<String>>),
    /// A spelling that the caller implements.
    Custom(Arc<dyn Spelling>),
}

/// A `compare` rule, ready for use.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// What applies to the text; `None` if nothing does.
    pub spelling: Option<Arc<dyn Spelling>>,
    /// The notation that comes last, if the whole text is one document.
    pub notation: Option<Notation>,
}

/// The spellings, applied in order.
pub fn compile(choices: &[Choice]) -> Result<Compiled> {
    const MOST: usize = 16;
    if choices.is_empty() || choices.len() > MOST {
        return Err(invalid(format!("expected 1 to {MOST} spellings")));
    }
    let notation = match choices.last() {
        _ if choices.iter().any(|choice| matches!(choice, Choice::Split(_))) => None,
        Some(Choice::Named(name)) => match name.reader() {
            Reader::Document(notation) => Some(notation),
            Reader::Bytes | Reader::Text(_) => None,
        },
        _ => None,
    };
    let chain = chain(&choices[..choices.len() - usize::from(notation.is_some())])?;
    Ok(Compiled { spelling: (!chain.0.is_empty()).then(|| Arc::new(chain) as _), notation })
}

fn chain(choices: &[Choice]) -> Result<Chain> {
    let mut spellings: Vec<Arc<dyn Spelling>> = Vec::new();
    for (index, choice) in choices.iter().enumerate() {
        match choice {
            Choice::Named(name) => match name.reader() {
                Reader::Bytes => {}
                Reader::Text(spelling) => spellings.push(spelling),
                Reader::Document(notation) => spellings.push(Arc::new(notation)),
            },
            Choice::Same(groups) => spellings.push(Arc::new(Same::new(groups, &Chain(spellings.clone()))?)),
            Choice::Custom(spelling) => spellings.push(Arc::clone(spelling)),
            Choice::Replace { pattern, with } => spellings.push(Arc::new(Replace::new(pattern, with)?)),
            Choice::Split(separator) => {
                spellings.push(Arc::new(Split::new(separator, chain(&choices[index + 1..])?)?));
                break;
            }
        }
    }
    Ok(Chain(spellings))
}

/// Spellings in order. One that cannot read the text hands it on unchanged.
pub(crate) struct Chain(Vec<Arc<dyn Spelling>>);

impl Spelling for Chain {
    fn canonical(&self, text: &str) -> Option<String> {
        // Each may lengthen the text, and together they must not multiply it without end.
        let longest = 1024 + text.len().saturating_mul(256);
        let mut form: Option<String> = None;
        for spelling in &self.0 {
            form = spelling.canonical(form.as_deref().unwrap_or(text)).or(form);
            if form.as_ref().is_some_and(|form| form.len() > longest) {
                return None;
            }
        }
        form
    }

    fn is_numeric(&self) -> bool {
        self.0.last().is_some_and(|spelling| spelling.is_numeric())
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Rule, message)
}
