//! Looks up what the configuration has for one attribute of a resource: nothing, a constant, or an
//! expression that may be unknown.
//!
//! The blocks of a set have no order, so every block that could be the element is tried, and the
//! answer is the one that most points to the user. At most [`MOST_SEARCHED`] are tried for each
//! lookup.

use std::sync::PoisonError;

use setwise_model::{Arena, Kind, Shape, View};
use setwise_reconcile::Descent;
use setwise_wire::plan::without_keys;

use crate::authorship::Authorship;

/// With more blocks of a set than this, or more references in an expression, one of them is assumed
/// to be unknown.
pub(crate) const MOST_SEARCHED: usize = 256;

/// What the configuration has for an attribute, from the least sign that the user caused an
/// unknown there to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setting {
    /// Its block is there, without it.
    Unset,
    /// It, or an attribute that holds it, is set to a constant.
    Constant,
    /// It is set by an expression whose references are known. A call such as `uuid()` could
    /// still make it unknown, and a plan does not show calls.
    Derived,
    /// Its block is not there, but a plan leaves `dynamic` blocks out.
    Unseen,
    /// It is set by an expression that may be unknown.
    MayBeUnknown,
}

/// One resource's expressions.
pub(crate) struct Expressions<'c> {
    pub(crate) authorship: &'c Authorship<'c>,
    pub(crate) body: Option<&'c Arena>,
    /// The address of its module with a dot after it, or empty for the root module.
    pub(crate) module: String,
}

impl Expressions<'_> {
    pub(crate) fn setting(&self, descents: &[Descent<'_>]) -> Setting {
        self.body
            .map_or(Setting::Unseen, |body| self.search(View::root(body, Shape::dynamic()), descents, true))
    }

    /// `written` is a block's body, or the array of a nested block's bodies. Unless
    /// `is_certain`, it may belong to another element of a set.
    fn search(&self, written: View<'_>, descents: &[Descent<'_>], is_certain: bool) -> Setting {
        match (descents.split_first(), written.kind()) {
            (Some((Descent::Field(name) | Descent::Key(name), rest)), Kind::Map) => match written.get(name) {
                Some(found) if is_certain && rest.is_empty() && is_expression(found, rest) => {
                    if self.constant(found).is_some() { Setting::Constant } else { Setting::MayBeUnknown }
                }
                Some(found) if is_expression(found, rest) => self.expression(found, rest.is_empty()),
                Some(found) => self.search(found, rest, is_certain),
                None if rest.is_empty() => Setting::Unset,
                None => Setting::Unseen,
            },
            (Some((Descent::Index(index), rest)), Kind::List) if *index < written.count() => {
                self.search(written.child(*index), rest, is_certain)
            }
            (
                Some((&Descent::Element { sides: [_, planned], positions: (_, Some(index)) }, rest)),
                Kind::List,
            ) => {
                if planned.shape().member().is_some()
                    && planned.kind() == Kind::List
                    && planned.count() == written.count()
                {
                    return self.search(written.child(index), rest, is_certain);
                } else if written.count() > MOST_SEARCHED {
                    return Setting::MayBeUnknown;
                }
                let candidates =
                    written.children().filter(|body| self.may_describe(*body, planned.child(index)));
                let is_certain =
                    is_certain && planned.count() == written.count() && candidates.clone().count() == 1;
                let found = candidates
                    .map(|body| self.search(body, rest, is_certain))
                    .max()
                    .unwrap_or(Setting::Unseen);
                if planned.count() > written.count() { found.max(Setting::Unseen) } else { found }
            }
            _ => Setting::Unseen,
        }
    }

    /// Classifies one expression. Unless `is_exact`, it sets an enclosing attribute and its references
    /// may be for another part of that, so only a reference to something that the plan changes counts.
    fn expression(&self, expression: View<'_>, is_exact: bool) -> Setting {
        let may_be_unknown = |reference: View<'_>| {
            let reference = without_keys(reference.text());
            let names: Vec<&str> = reference.split('.').collect();
            let resource =
                |length: usize| format!("{}{}", self.module, names[..length.min(names.len())].join("."));
            match names[0] {
                "count" | "path" | "terraform" | "tofu" => false,
                "var" => !self.module.is_empty(),
                "local" | "module" | "each" | "ephemeral" => true,
                first => {
                    is_exact || self.authorship.is_changing(&resource(if first == "data" { 3 } else { 2 }))
                }
            }
        };
        match expression.get("references") {
            Some(all) if all.count() <= MOST_SEARCHED && !all.children().any(may_be_unknown) => {
                Setting::Derived
            }
            None if self.constant(expression).is_some() => Setting::Constant,
            _ => Setting::MayBeUnknown,
        }
    }

    /// The value of a constant expression. In a JSON configuration a template also has a
    /// `constant_value`, which is its text, and that does not count.
    pub(crate) fn constant<'v>(&self, expression: View<'v>) -> Option<View<'v>> {
        const SHORT: usize = 256;
        let value = expression.get("constant_value").filter(|_| expression.get("references").is_none())?;
        let is_template = |part: View<'_>| {
            part.kind() == Kind::String && (part.text().contains("${") || part.text().contains("%{"))
        };
        // Every change of every instance may ask about one long literal.
        let holds_template = if value.count() == 0 && value.text().len() <= SHORT {
            is_template(value)
        } else {
            let place = (std::ptr::from_ref(value.arena()).addr(), value.node().start(), value.is_scalar());
            let mut known = self.authorship.templates.lock().unwrap_or_else(PoisonError::into_inner);
            *known.entry(place).or_insert_with(|| value.any(&is_template))
        };
        (!holds_template).then_some(value)
    }

    /// Whether a written block can be this element: no constant name says otherwise.
    fn may_describe(&self, body: View<'_>, element: View<'_>) -> bool {
        ["name", "key"].into_iter().all(|name| {
            let written = body.get(name).and_then(|expression| self.constant(expression));
            written.zip(element.get(name)).is_none_or(|(a, b)| {
                !a.is_scalar() || !b.is_scalar() || a.text().eq_ignore_ascii_case(b.text())
            })
        })
    }
}

pub(crate) fn is_expression(written: View<'_>, rest: &[Descent<'_>]) -> bool {
    let has_list = |key: &str| {
        written
            .get(key)
            .is_some_and(|list| list.is_sequence() && list.children().take(1).all(View::is_scalar))
    };
    let is_call = written.count() == 0 && !matches!(rest, [Descent::Field(_), ..]);
    written.kind() == Kind::Map
        && (is_call || written.get("constant_value").is_some() || has_list("references"))
}
