//! What differs between two values, with real changes apart from noise.
//!
//! # Guarantees
//!
//! - Nothing is hidden: applying every entry to `before` gives `after`.
//! - Equivalent values have no changes.
//! - Reordering a set changes neither the entries nor their order.

use setwise_match::{Order, Pair, Pairing, Positions, Purpose, moves, pair};
use setwise_model::{Kind, Node, Result, Shape, Syntax, Type, View, limits, zip_named};
use setwise_zero::{Comparer, Lens, identical};
use smallvec::SmallVec;

use crate::exposure::reveals_secret_of;
use crate::trail::{Link, Place, Trail, read_ahead};

/// What happened at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Op {
    /// An attribute or map entry has another value.
    Update,
    /// A block or member is new.
    Add,
    /// A block or member is gone.
    Remove,
    /// A list element has another place among its neighbours.
    Move {
        /// Its earlier index.
        from: usize,
        /// Its later index.
        to: usize,
    },
}

impl Op {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Update => "update",
            Self::Add => "add",
            Self::Remove => "remove",
            Self::Move { .. } => "move",
        }
    }
}

/// Why a difference is not a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Noise {
    /// Null became zero, or zero null.
    Zero,
    /// The provider sets the attribute, and nothing shows that the user caused it.
    Computed,
    /// A `compare`, `ordered` or `implied` rule excuses it.
    Spelling,
}

impl Noise {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Zero => "zero",
            Self::Computed => "computed",
            Self::Spelling => "spelling",
        }
    }
}

/// One difference. The side that an added or removed value lacks is [`Kind::Absent`].
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// Where.
    pub place: Place,
    /// What happened.
    pub op: Op,
    /// `None` for a real change.
    pub noise: Option<Noise>,
    /// The earlier value.
    pub before: View<'a>,
    /// The later value.
    pub after: View<'a>,
}

impl Entry<'_> {
    /// Whether the values are secrets as a whole. Parts of them may be even if not.
    pub fn is_sensitive(&self) -> bool {
        self.before.is_sensitive() || self.after.is_sensitive()
    }
}

/// All differences between two values.
#[derive(Debug, Default)]
pub struct Diff<'a> {
    /// Changes and noise, attribute by attribute.
    pub entries: Vec<Entry<'a>>,
    /// The places that they refer to.
    pub trail: Trail<'a>,
    /// Collections where pairing reached its work limit, and may have missed pairs.
    pub bounded: Vec<Place>,
    /// Arrays that were reordered and have no schema. That is a change if they are lists, and none if
    /// they are sets.
    pub maybe_reordered: Vec<Place>,
}

impl<'a> Diff<'a> {
    /// A diff that says only that a whole sensitive value was updated.
    pub fn of_secret(shape: &'a Shape, becomes_unknown: bool) -> Self {
        let before = View::empty(shape, Kind::Absent).marked(true);
        let after = if becomes_unknown { View::new(before.arena(), shape, Node::UNKNOWN) } else { before };
        let entry = Entry { place: Place::ROOT, op: Op::Update, noise: None, before, after };
        Self { entries: vec![entry], ..Self::default() }
    }

    /// Refuses a diff that is too large to write out.
    pub fn check_size(&self) -> Result<()> {
        limits::check_path_size(self.path_bytes(limits::PATH_BYTES))
    }

    /// The total bytes of its paths. While the total is within `enough`, the result may be an
    /// overestimate that is also within it.
    pub fn path_bytes(&self, enough: usize) -> usize {
        let remarks = self.bounded.iter().chain(&self.maybe_reordered).copied();
        self.trail.path_bytes(self.entries.iter().map(|entry| entry.place).chain(remarks), enough)
    }

    /// Whether any entry is a real change.
    pub fn has_changes(&self) -> bool {
        self.entries.iter().any(|entry| entry.noise.is_none())
    }

    /// The entries to show. Unless `reveal`, those inside one sensitive map become one update
    /// of that map, since its keys are secrets too.
    pub fn shown(&self, reveal: bool) -> impl Iterator<Item = Entry<'a>> {
        let secret_map = move |entry: &Entry<'_>| self.trail.secret_map(entry.place).filter(|_| !reveal);
        self.entries.chunk_by(move |a, b| secret_map(a).is_some() && secret_map(a) == secret_map(b)).map(
            move |run| {
                let Some(place) = secret_map(&run[0]) else { return run[0] };
                let hidden = View::empty(run[0].after.shape(), Kind::Absent).marked(true);
                let noise = run[0].noise.filter(|_| run.iter().all(|entry| entry.noise.is_some()));
                Entry { place, op: Op::Update, noise, before: hidden, after: hidden }
            },
        )
    }
}

/// The differences between two values of one shape.
pub fn diff<'a>(before: View<'a>, after: View<'a>) -> Diff<'a> {
    let mut walk = Walk::default();
    if !identical(before, after) {
        walk.values(Place::ROOT, before, after, Scope::default());
    }
    walk.diff
}

/// What the places around a value say about it.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// It is in a computed-only attribute.
    output: bool,
    /// The nearest attribute around it is computed.
    computed: bool,
    /// It is called `id`.
    is_id: bool,
    /// It is an element of an array.
    is_element: bool,
}

#[derive(Default)]
struct Walk<'a> {
    comparer: Comparer<'a>,
    diff: Diff<'a>,
}

impl<'a> Walk<'a> {
    fn report(
        &mut self,
        place: Place,
        op: Op,
        noise: Option<Noise>,
        [before, after]: [View<'a>; 2],
        scope: Scope,
    ) {
        let noise = noise.or(scope.output.then_some(Noise::Computed));
        self.diff.entries.push(Entry { place, op, noise, before, after });
    }

    /// Runs `visit` at a newly entered place, which is forgotten if nothing is found there.
    fn at(&mut self, place: Place, visit: impl FnOnce(&mut Self)) {
        let found = |diff: &Diff<'_>| diff.entries.len() + diff.bounded.len() + diff.maybe_reordered.len();
        let earlier = found(&self.diff);
        visit(self);
        if found(&self.diff) == earlier {
            self.diff.trail.leave(place);
        }
    }

    /// Two values that are not identical.
    fn values(&mut self, place: Place, before: View<'a>, after: View<'a>, mut scope: Scope) {
        // A mark on one side covers both: the old value of a new secret is as secret.
        let (a, b) = (before.marked(after.is_sensitive()), after.marked(before.is_sensitive()));
        let flags = &b.shape().flags;
        scope.output |= flags.output;
        if flags.syntax != Syntax::Member {
            scope.computed = flags.computed;
        }
        let both = |test: fn(View<'a>) -> bool| [a, b].into_iter().all(|side| side.is_null() || test(side));
        if a.is_null() && b.is_null() {
        } else if a.is_unknown() || b.is_unknown() {
            // The fields of an object type have no flags, but nobody configures an `id` in one.
            let computed = flags.computed || (scope.computed && scope.is_id);
            self.report(place, Op::Update, computed.then_some(Noise::Computed), [a, b], scope);
        } else if flags.compared_by_rule
            && (a.count() == 0) != (b.count() == 0)
            && self.comparer.same(Lens::MEANING, a, b)
        {
            self.report(place, Op::Update, Some(Noise::Spelling), [a, b], scope);
        } else if a.is_null_or_zero() && b.is_null_or_zero() {
            // Without a schema, two zeros that are not identical are of two types.
            let is_untyped = matches!(b.shape().ty, Type::Untyped);
            let is_flip = !flags.zero_distinct
                && (a.is_null() || b.is_null() || (!is_untyped && self.comparer.same(Lens::MEANING, a, b)));
            self.report(place, Op::Update, is_flip.then_some(Noise::Zero), [a, b], scope);
        } else if let (Type::Tuple(_), Kind::List, Kind::List) = (&b.shape().ty, a.kind(), b.kind()) {
            for (index, (x, y)) in
                a.children().zip(b.children()).enumerate().filter(|(_, (x, y))| !identical(*x, *y))
            {
                let place = self.diff.trail.enter(place, Link::Index(index));
                self.at(place, |walk| walk.values(place, x, y, scope));
            }
        } else if both(View::is_sequence)
            && !matches!(b.shape().ty, Type::Tuple(_))
            && (a.is_null() || b.is_null() || a.kind() == b.kind())
        {
            self.elements(place, a, b, scope);
            self.note_emptied(place, a, b, scope);
        } else if (a.has_names() && b.has_names()) || (both(is_plain_map) && !scope.is_element) {
            self.named(place, a, b, scope);
            self.note_emptied(place, a, b, scope);
        } else if both(View::has_names) && !matches!(b.shape().ty, Type::Dynamic) {
            self.report(place, if a.is_null() { Op::Add } else { Op::Remove }, None, [a, b], scope);
        } else {
            let excused = self.comparer.same(Lens::MEANING, a, b);
            self.report(place, Op::Update, excused.then_some(Noise::Spelling), [a, b], scope);
        }
    }

    /// Records the last step from an emptied collection to null, which removing its members does not
    /// cover.
    fn note_emptied(&mut self, place: Place, before: View<'a>, after: View<'a>, scope: Scope) {
        if after.is_null() {
            let emptied = View::empty(before.shape(), before.kind()).marked(before.is_sensitive());
            self.report(place, Op::Update, Some(Noise::Zero), [emptied, after], scope);
        }
    }

    fn named(&mut self, place: Place, before: View<'a>, after: View<'a>, scope: Scope) {
        let holder = if after.is_null() { before } else { after };
        let is_block = holder.is_sensitive() && scope.is_element && look_like_blocks(before, after);
        let mut visit = |slot: usize, name: &'a str, a: Option<View<'a>>, b: Option<View<'a>>| {
            if a.zip(b).is_some_and(|(a, b)| identical(a, b)) {
                return;
            }
            let place = self.diff.trail.enter_named(place, holder, (slot, name), is_block);
            let scope = Scope { is_id: name == "id", is_element: false, ..scope };
            self.at(place, |walk| match (a, b) {
                (Some(a), Some(b)) => walk.values(place, a, b, scope),
                _ => walk.one_sided(
                    place,
                    a,
                    b,
                    a.or(b).is_some_and(|entry| entry.kind() == Kind::Object),
                    scope,
                ),
            });
        };
        if holder.kind() == Kind::Object {
            before
                .named()
                .zip(after.children())
                .enumerate()
                .for_each(|(slot, ((name, a), b))| visit(slot, name, Some(a), Some(b)));
        } else {
            zip_named(before, after).enumerate().for_each(|(slot, (name, a, b))| visit(slot, name, a, b));
        }
    }

    /// A value that only one side has: an addition or removal if `is_element`, else an update.
    fn one_sided(
        &mut self,
        place: Place,
        before: Option<View<'a>>,
        after: Option<View<'a>>,
        is_element: bool,
        scope: Scope,
    ) {
        let Some(value) = before.or(after) else { return };
        let absent = View::empty(value.shape(), Kind::Absent).marked(value.is_sensitive());
        let op = match (is_element, before) {
            (false, _) => Op::Update,
            (true, None) => Op::Add,
            (true, Some(_)) => Op::Remove,
        };
        let vanishes =
            !scope.is_element && value.shape().flags.absent_is_null && Lens::MEANING.counts_as_null(value);
        let noise = vanishes.then_some(if value.is_null_or_zero() { Noise::Zero } else { Noise::Spelling });
        self.report(place, op, noise, [before.unwrap_or(absent), after.unwrap_or(absent)], scope);
    }

    fn elements(&mut self, place: Place, before: View<'a>, after: View<'a>, scope: Scope) {
        let pairing = pair(&mut self.comparer, Purpose::Diff, before, after);
        if pairing.hit_bound() {
            self.diff.bounded.push(place);
        }
        let moved = self.moved(place, [before, after], &pairing);
        let has_moved = |to: usize| moved.binary_search_by_key(&to, |pair| pair.after).is_ok();
        let mut touched: SmallVec<[Positions; 8]> =
            pairing.removed().map(|from| (Some(from), None)).collect();
        let untouched = |to: usize| pairing.is_identical(to) && !has_moved(to);
        touched.extend(
            (0..after.count()).filter(|&to| !untouched(to)).map(|to| (pairing.before_of(to), Some(to))),
        );
        let values = |(from, to): Positions| (from.map(|i| before.child(i)), to.map(|i| after.child(i)));
        let excused = (pairing.order() == Order::Unordered).then_some(Noise::Spelling);
        if touched.len() > 1 && (before.kind() == Kind::Set || after.kind() == Kind::Set) {
            self.sort_by_value(&mut touched, [before, after]);
        }
        let collection = self.diff.trail.add_collection([before, after], pairing);
        // Each has at least one entry. Doubling from here keeps the spare capacity in proportion.
        self.diff.entries.reserve(touched.len());
        self.diff.trail.reserve_elements(collection, touched.len());
        let scope = Scope { is_id: false, is_element: true, ..scope };
        for (step, &positions) in touched.iter().enumerate() {
            read_ahead([before, after], &touched, step);
            let place = self.diff.trail.enter_element(place, collection, positions);
            self.at(place, |walk| match (values(positions), positions) {
                ((Some(a), Some(b)), (Some(from), Some(to))) => {
                    if has_moved(to) {
                        walk.report(place, Op::Move { from, to }, excused, [a, b], scope);
                    }
                    if !identical(a, b) {
                        walk.values(place, a, b, scope);
                    }
                }
                ((Some(old), None), (Some(from), _))
                    if before.kind() == Kind::List && from < after.count() =>
                {
                    // The element that takes its position may be its new version, with the same text
                    // marked sensitive.
                    let is_replaced = walk.diff.trail.is_added(collection, from);
                    let old = old.marked(is_replaced && reveals_secret_of(old, after.child(from)));
                    walk.one_sided(place, Some(old), None, true, scope);
                }
                ((a, b), _) => walk.one_sided(place, a, b, true, scope),
            });
        }
    }

    /// Additions last, then by title, then by fingerprint.
    fn sort_by_value(&mut self, touched: &mut [Positions], [before, after]: [View<'a>; 2]) {
        let values = |(from, to): Positions| [from.map(|i| before.child(i)), to.map(|i| after.child(i))];
        // Copied side by side, the titles stay in the cache while they are sorted.
        let mut titles = SmallVec::<[u8; 256]>::new();
        let mut keyed = SmallVec::<[Titled; 8]>::with_capacity(touched.len());
        // In this order, the titles are read front to back.
        touched.sort_unstable();
        for &(from, to) in &*touched {
            let element =
                from.map(|index| before.child(index)).or_else(|| to.map(|index| after.child(index)));
            let (length, text) = element.map_or((0, ""), title);
            let title = [titles.len(), titles.len() + text.len()].map(|offset| offset as u32);
            let positions = [from, to].map(|index| index.map_or(Titled::NOWHERE, |index| index as u32));
            keyed.push(Titled { length: length as u32, title, positions });
            titles.extend_from_slice(text.as_bytes());
        }
        let titles = &titles[..];
        let key = |entry: &Titled| {
            let [start, end] = entry.title.map(|offset| offset as usize);
            (entry.positions().0.is_none(), entry.length, &titles[start..end])
        };
        keyed.sort_by(|a, b| key(a).cmp(&key(b)));
        for ties in keyed.chunk_by_mut(|a, b| key(a) == key(b)) {
            ties.sort_by_cached_key(|entry| {
                values(entry.positions())
                    .map(|side| side.map(|value| self.comparer.fingerprint(Lens::TIE_BREAK, value)))
            });
        }
        touched.iter_mut().zip(keyed).for_each(|(positions, entry)| *positions = entry.positions());
    }

    /// The pairs to report as moves, in the later order.
    fn moved(&mut self, place: Place, [before, after]: [View<'a>; 2], pairing: &Pairing) -> Vec<Pair> {
        if before.kind() != Kind::List || before.count() < 2 {
            return Vec::new();
        }
        let moved = moves(pairing.pairs());
        // Terraform writes a set in a fixed order, so identical elements change places only in a list.
        let unchanged =
            pairing.pairs().filter(|pair| identical(before.child(pair.before), after.child(pair.after)));
        if pairing.order() == Order::Unsure
            && !moved.is_empty()
            && unchanged.is_sorted_by_key(|pair| pair.before)
        {
            self.diff.maybe_reordered.push(place);
            return Vec::new();
        }
        moved
    }
}

/// An element to be sorted by its [`title`]. It is small, so that a large set's stay in the cache.
struct Titled {
    length: u32,
    /// Where its text starts and ends among the copied titles.
    title: [u32; 2],
    positions: [u32; 2],
}

impl Titled {
    /// The position on the side that lacks the element.
    const NOWHERE: u32 = u32::MAX;

    fn positions(&self) -> Positions {
        self.positions.map(|index| (index != Self::NOWHERE).then_some(index as usize)).into()
    }
}

/// Whether it is a map. Without a schema, an object that holds only text is taken for one.
fn is_plain_map(value: View<'_>) -> bool {
    match value.shape().ty {
        Type::Map(_) => true,
        Type::Untyped => {
            value.kind() == Kind::Map
                && value.children().all(|entry| entry.kind() == Kind::String || entry.is_unknown())
        }
        _ => false,
    }
}

/// Without a schema, two elements with the same keys, all spelled like attributes, are blocks.
fn look_like_blocks(a: View<'_>, b: View<'_>) -> bool {
    let is_attribute = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_')
    };
    matches!(a.shape().ty, Type::Untyped)
        && zip_named(a, b).all(|(name, x, y)| x.is_some() && y.is_some() && is_attribute(name))
}

/// What to list an element of a set under: its name, or else its first text or number, or
/// itself. Numbers sort by length first.
fn title(element: View<'_>) -> (usize, &str) {
    let fields = (0..element.count()).filter(|_| element.kind() == Kind::Object).rev();
    let scalars =
        fields.filter(|&index| element.child(index).is_scalar() && !element.child(index).is_null_or_zero());
    let name =
        scalars.max_by_key(|&index| (element.naming(index), element.child(index).kind() == Kind::String));
    match name.map_or(element, |index| element.child(index)) {
        secret if secret.is_sensitive() => (0, ""),
        number if number.kind() == Kind::Int => (number.text().len(), number.text()),
        other => (0, other.text()),
    }
}
