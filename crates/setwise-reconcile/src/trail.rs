//! Remembers where a walk over two values found something, without building any path.
//!
//! A [`Place`] is one step and a link to its parent, and a [`Trail`] is the tree of them. A path such
//! as `ingress[name="web"].port` is worked out only when someone asks for it, because choosing the
//! attributes that label an element costs more than the walk.

use std::sync::OnceLock;

use setwise_match::{LONGEST_LABEL, Pairing, Positions, labels, longest_label};
use setwise_model::{Kind, Path, Step, Type, View, limits};

/// A place in a [`Trail`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place(u32);

impl Place {
    /// The whole value.
    pub const ROOT: Self = Self(u32::MAX);
}

/// One step of a place.
#[derive(Clone, Copy, Debug)]
pub enum Descent<'a> {
    /// Into an attribute, or a part of a value that has no schema.
    Field(&'a str),
    /// Into an entry of a map.
    Key(&'a str),
    /// Into a position that is compared with itself.
    Index(usize),
    /// Into an element of two paired collections.
    Element {
        /// The earlier and the later collection.
        sides: [View<'a>; 2],
        /// Its position in each.
        positions: Positions,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Link<'a> {
    Field(&'a str),
    Key(&'a str),
    Index(usize),
    Element { collection: u32, slot: u32 },
}

#[derive(Clone, Copy, Debug)]
struct Branch<'a> {
    parent: Place,
    link: Link<'a>,
    /// The outermost sensitive map around it, whose keys are as secret as its values.
    secret_map: Option<Place>,
}

#[derive(Debug)]
struct Collection<'a> {
    sides: [View<'a>; 2],
    pairing: Pairing,
    elements: Vec<Positions>,
    /// Without and with sensitive values.
    labels: [OnceLock<Vec<Option<Step>>>; 2],
}

/// A tree of places.
#[derive(Debug, Default)]
pub struct Trail<'a> {
    branches: Vec<Branch<'a>>,
    collections: Vec<Collection<'a>>,
}

impl<'a> Trail<'a> {
    pub(crate) fn enter(&mut self, parent: Place, link: Link<'a>) -> Place {
        self.branches.push(Branch { parent, link, secret_map: self.secret_map(parent) });
        Place(self.branches.len() as u32 - 1)
    }

    /// Enters the child called `name` of `holder`. `names_are_fields` says that the holder is
    /// a block although it has no schema.
    pub(crate) fn enter_named(
        &mut self,
        parent: Place,
        holder: View<'a>,
        name: &'a str,
        names_are_fields: bool,
    ) -> Place {
        let is_map = matches!(holder.shape().ty, Type::Map(_));
        let place = self.enter(parent, if is_map { Link::Key(name) } else { Link::Field(name) });
        if holder.is_sensitive() && holder.kind() != Kind::Object && !names_are_fields {
            self.branches[place.0 as usize].secret_map.get_or_insert(parent);
        }
        place
    }

    pub(crate) fn add_collection(&mut self, sides: [View<'a>; 2], pairing: Pairing) -> usize {
        self.collections.push(Collection {
            sides,
            pairing,
            elements: Vec::new(),
            labels: Default::default(),
        });
        self.collections.len() - 1
    }

    /// Whether an element of a collection's later side has no partner.
    pub(crate) fn is_added(&self, collection: usize, index: usize) -> bool {
        self.collections[collection].pairing.before_of(index).is_none()
    }

    pub(crate) fn enter_element(&mut self, parent: Place, collection: usize, positions: Positions) -> Place {
        let elements = &mut self.collections[collection].elements;
        elements.push(positions);
        let link = Link::Element { collection: collection as u32, slot: elements.len() as u32 - 1 };
        self.enter(parent, link)
    }

    /// Forgets the last place entered at its level, and all below it: nothing was found there.
    pub(crate) fn leave(&mut self, place: Place) {
        if let Link::Element { collection, .. } = self.branches[place.0 as usize].link {
            self.collections[collection as usize].elements.pop();
        }
        self.branches.truncate(place.0 as usize);
    }

    /// The sensitive map that holds this place, if any. Nothing inside it may be named.
    pub fn secret_map(&self, place: Place) -> Option<Place> {
        self.branches.get(place.0 as usize)?.secret_map
    }

    /// The links to a place, outermost first. Unless `reveal`, they end at a sensitive map.
    fn links(&self, place: Place, reveal: bool) -> impl Iterator<Item = Link<'a>> {
        let last = self.secret_map(place).filter(|_| !reveal).unwrap_or(place);
        let branch = |place: Place| self.branches.get(place.0 as usize);
        let links: smallvec::SmallVec<[Link<'a>; 8]> =
            std::iter::successors(branch(last), |inner| branch(inner.parent))
                .map(|branch| branch.link)
                .collect();
        links.into_iter().rev()
    }

    /// The steps to a place, outermost first.
    pub fn descents(&self, place: Place) -> impl Iterator<Item = Descent<'a>> {
        self.links(place, true).map(|link| match link {
            Link::Field(name) => Descent::Field(name),
            Link::Key(key) => Descent::Key(key),
            Link::Index(index) => Descent::Index(index),
            Link::Element { collection, slot } => {
                let collection = &self.collections[collection as usize];
                Descent::Element { sides: collection.sides, positions: collection.elements[slot as usize] }
            }
        })
    }

    /// The path that says which element. Unless `reveal`, it holds nothing sensitive.
    pub fn path(&self, place: Place, reveal: bool) -> Path {
        let step = |link: Link<'_>| match link {
            Link::Field(name) => Some(Step::Field(name.into())),
            Link::Key(key) => Some(Step::Key(key.into())),
            Link::Index(index) => Some(Step::Index(index)),
            Link::Element { collection, slot } => self.label(collection, slot, reveal).cloned(),
        };
        self.links(place, reveal).filter_map(step).collect::<Vec<_>>().into()
    }

    fn label(&self, collection: u32, slot: u32, reveal: bool) -> Option<&Step> {
        let Collection { sides, pairing, elements, labels: known } = &self.collections[collection as usize];
        known[usize::from(reveal)].get_or_init(|| labels(*sides, pairing, elements, reveal))[slot as usize]
            .as_ref()
    }

    /// The total bytes of the paths of these places. Labels are costly, so an overestimate is returned
    /// instead if that is within `enough`.
    pub(crate) fn path_bytes(&self, places: impl Iterator<Item = Place> + Clone, enough: usize) -> usize {
        let total = |label_size: &dyn Fn(u32, u32) -> usize| {
            let mut sizes: Vec<usize> = Vec::with_capacity(self.branches.len());
            let size_of = |sizes: &[usize], place: Place| sizes.get(place.0 as usize).copied().unwrap_or(0);
            for branch in &self.branches {
                let own = match branch.link {
                    Link::Field(name) | Link::Key(name) => name.len(),
                    Link::Index(_) => 0,
                    Link::Element { collection, slot } => label_size(collection, slot),
                };
                sizes.push(size_of(&sizes, branch.parent) + limits::STEP_BYTES + own);
            }
            places.clone().map(|place| size_of(&sizes, place)).fold(0, usize::saturating_add)
        };
        let exact = |collection, slot| match self.label(collection, slot, false) {
            Some(Step::Label(parts)) => parts.iter().map(|part| part.0.len() + part.1.len()).sum(),
            _ => 0,
        };
        let by_collection = || {
            let longest: Vec<usize> =
                self.pairings().map(|(sides, pairing)| longest_label(sides, pairing)).collect();
            total(&|collection, _| longest[collection as usize])
        };
        let within = |most: usize| (most <= enough).then_some(most);
        within(total(&|_, _| LONGEST_LABEL))
            .or_else(|| within(by_collection()))
            .unwrap_or_else(|| total(&exact))
    }

    /// The path with names only. A map's key is a name only where no attribute follows it.
    pub fn attribute(&self, place: Place, reveal: bool) -> String {
        let mut text = String::with_capacity(48);
        let mut end_of_fields = 0;
        for link in self.links(place, reveal) {
            let (Link::Field(name) | Link::Key(name)) = link else { continue };
            let is_field = matches!(link, Link::Field(_));
            if is_field {
                text.truncate(end_of_fields);
            }
            text.extend((!text.is_empty()).then_some('.'));
            text.push_str(name);
            if is_field {
                end_of_fields = text.len();
            }
        }
        text
    }

    /// Every two collections that were paired on the way, with the pairing.
    pub fn pairings(&self) -> impl Iterator<Item = ([View<'a>; 2], &Pairing)> {
        self.collections.iter().map(|collection| (collection.sides, &collection.pairing))
    }
}

/// [`View::read_ahead`] on both sides, for a loop that is at `step` of these elements.
pub(crate) fn read_ahead([before, after]: [View<'_>; 2], elements: &[Positions], step: usize) {
    before.read_ahead(step..elements.len(), |step| elements[step].0);
    after.read_ahead(step..elements.len(), |step| elements[step].1);
}
