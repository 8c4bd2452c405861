//! What to send to an API that takes partial updates.
//!
//! Zeros and removals are sent. What is unchanged, never set, unknown or computed-only is not.
//! A merge patch cannot reach into an array, so an array that changed is sent whole.

use setwise_match::{Purpose, pair};
use setwise_model::{Arena, Builder, Kind, Node, Result, View, limits, zip_named};
use setwise_zero::{Comparer, Lens, identical};

use crate::partners::counterpart;

/// The RFC 7386 merge patch from `prior` to `planned`.
pub fn patch(prior: View<'_>, planned: View<'_>) -> Result<Arena> {
    let mut out = Builder::default();
    let mut comparer = Comparer::default();
    let root = match changed(&mut comparer, &mut out, prior, planned)? {
        Some(root) => root,
        None if planned.is_null() => Node::NULL,
        None => {
            let nothing = vec![Node::ABSENT; planned.shape().fields().len()];
            out.container(Kind::Object, &nothing)?
        }
    };
    let patch = out.finish(root);
    limits::check_path_size(path_bytes(View::root(&patch, planned.shape()), 0))?;
    Ok(patch)
}

/// The size of the paths of a patch's edits, each of which begins with `above` bytes.
fn path_bytes(patch: View<'_>, above: usize) -> usize {
    let sent = patch.named().filter(|(_, child)| child.kind() != Kind::Absent);
    let sizes = sent.map(|(name, child)| path_bytes(child, above + limits::STEP_BYTES + name.len()));
    sizes.fold(0, usize::saturating_add).max(above)
}

/// The patch of one place; `None` if there is nothing to send.
fn changed<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: View<'a>,
    planned: View<'a>,
) -> Result<Option<Node>> {
    let secret = prior.is_sensitive() || planned.is_sensitive();
    let node = if planned.shape().flags.output || planned.is_unknown() {
        None
    } else if planned.has_names() && prior.kind() == planned.kind() {
        entries(comparer, out, prior, planned)?
    } else if !must_send(comparer, prior, planned) || has_unknown_member(planned) {
        None
    } else {
        Some(whole(out, planned, false)?)
    };
    Ok(node.map(|node| node.marked(secret)))
}

fn entries<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: View<'a>,
    planned: View<'a>,
) -> Result<Option<Node>> {
    let mut children = Vec::new();
    for (name, before, after) in zip_named(prior, planned) {
        let sent = match (before, after) {
            (_, Some(after)) => {
                changed(comparer, out, before.unwrap_or(View::empty(after.shape(), Kind::Null)), after)?
            }
            (_, None) => Some(Node::NULL),
        };
        match (planned.kind(), sent) {
            (Kind::Object, _) => children.push(sent.unwrap_or(Node::ABSENT)),
            (_, Some(sent)) => children.extend([out.string(name)?, sent]),
            (_, None) => {}
        }
    }
    let has_any = children.iter().any(|child| child.kind() != Kind::Absent);
    has_any.then(|| out.container(planned.kind(), &children)).transpose()
}

/// Whether something known changed. Null to zero counts, and zero to null only if distinct.
fn must_send<'a>(comparer: &mut Comparer<'a>, prior: View<'a>, planned: View<'a>) -> bool {
    if planned.shape().flags.output || planned.is_unknown() || identical(prior, planned) {
        false
    } else if prior.is_null() {
        !planned.is_null()
    } else if planned.count() == 0 || prior.kind() != planned.kind() {
        !comparer.same(Lens::MEANING, prior, planned)
    } else if prior.count() != planned.count() {
        true
    } else if planned.is_unordered() {
        let pairing = pair(comparer, Purpose::Diff, prior, planned);
        pairing.added().next().is_some()
            || pairing
                .pairs()
                .any(|pair| must_send(comparer, prior.child(pair.before), planned.child(pair.after)))
    } else {
        let mut children = planned.children().enumerate();
        children.any(|(index, after)| {
            counterpart(prior, planned, index).is_none_or(|before| must_send(comparer, before, after))
        })
    }
}

/// An array without its unknown member would tell the API to remove that member.
fn has_unknown_member(value: View<'_>) -> bool {
    value.is_sequence() && value.children().any(|member| member.is_unknown() || has_unknown_member(member))
}

/// All of a value that is known and set. Outside an array, a null entry would be a removal.
fn whole(out: &mut Builder, value: View<'_>, in_array: bool) -> Result<Node> {
    let unsendable = |child: View<'_>| child.is_unknown() || has_unknown_member(child);
    if value.kind() != Kind::Map {
        let is_object = value.kind() == Kind::Object;
        return out.rebuild(value, |out, _, child| {
            let left_out = child.is_null() || unsendable(child) || (child.shape().flags.output && !in_array);
            if is_object && left_out { Ok(Node::ABSENT) } else { whole(out, child, in_array || !is_object) }
        });
    }
    let mut children = Vec::new();
    for (key, entry) in
        value.named().filter(|(_, entry)| !unsendable(*entry) && (in_array || !entry.is_null()))
    {
        children.extend([out.string(key)?, whole(out, entry, in_array)?]);
    }
    Ok(out.container(Kind::Map, &children)?.marked(value.is_sensitive()))
}

/// One value that a merge patch sets or removes.
#[derive(Clone, Debug)]
pub struct Edit<'a> {
    /// The attribute names and map keys that lead to it.
    pub names: Vec<&'a str>,
    /// The new value; null for a removal.
    pub value: View<'a>,
    /// Whether prior has a value there.
    pub replaces: bool,
}

/// A merge patch as a list of edits. Unless `reveal`, a sensitive map is one edit, since its
/// keys are secrets too.
pub fn edits<'a>(prior: View<'a>, patch: View<'a>, reveal: bool) -> Vec<Edit<'a>> {
    fn collect<'a>(
        prior: Option<View<'a>>,
        value: View<'a>,
        reveal: bool,
        names: &mut Vec<&'a str>,
        found: &mut Vec<Edit<'a>>,
    ) {
        let hides_its_keys = value.kind() == Kind::Map && value.is_sensitive() && !reveal;
        // The attributes of a new resource are still edits of their own.
        let merges = value.has_names() && (names.is_empty() || prior.is_some_and(View::has_names));
        if merges && !hides_its_keys {
            for (name, child) in value.named().filter(|(_, child)| child.kind() != Kind::Absent) {
                names.push(name);
                collect(prior.and_then(|prior| prior.get(name)), child, reveal, names, found);
                names.pop();
            }
        } else {
            found.push(Edit {
                names: names.clone(),
                value,
                replaces: prior.is_some_and(|prior| !prior.is_null()),
            });
        }
    }
    let mut found = Vec::new();
    if !(prior.is_null() && patch.is_null()) {
        collect(Some(prior), patch, reveal, &mut Vec::new(), &mut found);
    }
    found
}
