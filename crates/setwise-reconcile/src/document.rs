//! Writes a document back into its string, after an operation has merged two versions of it.
//!
//! A *document* is the value in a string that a rule reads as JSON, YAML or a policy.

use setwise_model::{Arena, Builder, Node, ParsedDocument, Result, View};
use setwise_zero::{Comparer, Lens};

/// A value made of two documents, each with the string that holds it.
pub(crate) struct Rewritten<'a> {
    pub(crate) value: Arena,
    pub(crate) prior: (View<'a>, &'a ParsedDocument<'a>),
    pub(crate) later: (View<'a>, &'a ParsedDocument<'a>),
}

/// Writes the merged document as text. If it is equivalent to either input, that input's text is reused,
/// to keep its layout.
pub(crate) fn write_back(out: &mut Builder, rewritten: &Rewritten<'_>) -> Result<Node> {
    let Rewritten { value, prior, later } = rewritten;
    let value = View::root(value, later.1.root().shape());
    let mut comparer = Comparer::default();
    if let Some((text, _)) =
        [prior, later].into_iter().find(|side| comparer.same(Lens::MEANING, value, side.1.root()))
    {
        return out.copy(*text);
    }
    // What an earlier spelling made of the text, such as its lower case, is for comparing only.
    if [prior.0, later.0].iter().any(|text| text.spelled().1.trim() != text.text().trim()) {
        return out.copy(later.0);
    }
    Ok(out.string(&later.1.write(value))?.marked(prior.0.is_sensitive() || later.0.is_sensitive()))
}
