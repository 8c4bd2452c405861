//! The differences between what the API gave and what is planned, each with the path that a rule for
//! it would have.

use setwise_model::{Kind, Type, View};
use setwise_reconcile::{Descent, Noise, Op, diff};
use setwise_rules::key_step;

/// The step for a key that cannot be written, or is a secret.
const ANY_KEY: &str = "*";

/// One difference. In each pair of sides, the API's is first.
#[derive(Clone)]
pub(super) struct Difference<'a> {
    /// The path to it. For an element that is added, removed or moved, this is the path to its
    /// collection.
    pub(super) steps: Vec<Step>,
    pub(super) op: Op,
    pub(super) noise: Option<Noise>,
    pub(super) sides: [View<'a>; 2],
    /// Its direct parent, on each side that has one.
    pub(super) holders: [Option<View<'a>>; 2],
    pub(super) position: Position,
    /// The lists and sets around it, outermost first, each with the length of its path.
    pub(super) collections: Vec<(usize, [View<'a>; 2])>,
    /// How many of the steps lead to the outermost document around it.
    pub(super) document_at: Option<usize>,
    /// It is a string that holds a document, whose own differences are visited next.
    pub(super) is_opened: bool,
}

/// One step of a path.
#[derive(Clone)]
pub(super) struct Step {
    /// The attribute's name or the map's key.
    pub(super) name: String,
    /// How a rule writes it.
    written: String,
    is_key: bool,
}

/// Whether a value is an attribute, a map entry or an element of its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Attribute,
    /// Of a map, or of an object in a document.
    Entry,
    /// Of a list or set.
    Element,
}

impl Step {
    /// The step that leads to the child of this name.
    pub(super) fn to(holder: View<'_>, name: &str) -> Self {
        let is_key = !matches!(holder.shape().ty, Type::Object(_));
        let written = match key_step(name) {
            _ if !is_key => name.into(),
            Some(step) if !holder.is_sensitive() => {
                let could_be_attribute =
                    !holder.shape().innermost().fields().is_empty() && !step.starts_with('"');
                if could_be_attribute { format!("\"{step}\"") } else { step }
            }
            _ => ANY_KEY.into(),
        };
        Self { name: name.into(), written, is_key }
    }
}

/// The steps as a rule's `path`.
pub(super) fn path(steps: &[Step]) -> String {
    steps.iter().map(|step| &*step.written).collect::<Vec<_>>().join(".")
}

/// The keys that the path repeats, which are data and not names from the schema.
pub(super) fn keys(steps: &[Step]) -> Vec<String> {
    steps.iter().filter(|step| step.is_key && step.written != ANY_KEY).map(|step| step.name.clone()).collect()
}

/// Whether the path has a `*` in place of a key that cannot be written, and so names more than one place.
pub(super) fn is_vague(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.written == ANY_KEY)
}

/// The values that these names lead to, in every element on the way.
pub(crate) fn column<'a>(root: View<'a>, names: &[&str]) -> Vec<View<'a>> {
    fn collect<'a>(value: View<'a>, names: &[&str], found: &mut Vec<View<'a>>) {
        match names.split_first() {
            None => found.push(value),
            Some(_) if value.is_sequence() => {
                value.children().for_each(|member| collect(member, names, found))
            }
            Some((name, rest)) => value.get(name).into_iter().for_each(|child| collect(child, rest, found)),
        }
    }
    let mut found = Vec::new();
    collect(root, names, &mut found);
    found
}

impl Difference<'_> {
    pub(super) fn path(&self) -> String {
        path(&self.steps)
    }

    /// The names that lead to it, or to the outermost document around it.
    pub(super) fn names(&self) -> Vec<&str> {
        self.steps[..self.document_at.unwrap_or(self.steps.len())].iter().map(|step| &*step.name).collect()
    }

    /// The same difference, taken as one of the whole map or collection that holds it.
    pub(super) fn of_holder(&self) -> Option<Self> {
        let planned = self.holders[1]?;
        let mut whole = self.clone();
        whole.sides = [self.holders[0].unwrap_or(View::empty(planned.shape(), Kind::Null)), planned];
        match std::mem::replace(&mut whole.position, Position::Attribute) {
            Position::Element => _ = whole.collections.pop(),
            Position::Entry | Position::Attribute => _ = whole.steps.pop(),
        }
        Some(whole)
    }
}

/// Visits each difference, noise included, and then those inside it if it is a document.
pub(super) fn visit_differences(sides: [View<'_>; 2], visit: &mut dyn FnMut(&Difference<'_>)) {
    visit_within(&[], None, sides, visit);
}

fn visit_within(
    above: &[Step],
    document_at: Option<usize>,
    roots: [View<'_>; 2],
    visit: &mut dyn FnMut(&Difference<'_>),
) {
    let found = diff(roots[0], roots[1]);
    for entry in found.entries.iter().filter(|entry| document_at.is_none() || entry.noise.is_none()) {
        let opened = entry.before.document().zip(entry.after.document());
        let mut difference = Difference {
            steps: above.to_vec(),
            op: entry.op,
            noise: entry.noise,
            sides: [entry.before, entry.after],
            holders: [None; 2],
            position: Position::Attribute,
            collections: Vec::new(),
            document_at,
            is_opened: opened.is_some(),
        };
        let mut values = roots.map(Some);
        for descent in found.trail.descents(entry.place) {
            (difference.holders, difference.position) = (values, Position::Attribute);
            values = match descent {
                Descent::Field(name) | Descent::Key(name) => {
                    let holder = values.into_iter().flatten().max_by_key(|holder| holder.is_sensitive());
                    difference.steps.extend(holder.map(|holder| Step::to(holder, name)));
                    if values.iter().flatten().any(|holder| holder.kind() == Kind::Map) {
                        difference.position = Position::Entry;
                    }
                    values.map(|holder| holder?.get(name))
                }
                Descent::Index(index) => values.map(|holder| {
                    holder.filter(|tuple| index < tuple.count()).map(|tuple| tuple.child(index))
                }),
                Descent::Element { sides, positions: (api, planned) } => {
                    difference.position = Position::Element;
                    difference.collections.push((difference.steps.len(), sides));
                    [api.map(|index| sides[0].child(index)), planned.map(|index| sides[1].child(index))]
                }
            };
        }
        visit(&difference);
        if let Some((api, planned)) = opened {
            let document_at = document_at.or(Some(difference.steps.len()));
            visit_within(&difference.steps, document_at, [api.root(), planned.root()], visit);
        }
    }
}
