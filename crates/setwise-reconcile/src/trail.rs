//! Remembers where a walk over two values found something, without building any path.
//!
//! A [`Place`] is one step and a link to its parent, and a [`Trail`] is the tree of them. A path such
//! as `ingress[name="web"].port` is worked out only when someone asks for it, because choosing the
//! attributes that label an element costs more than the walk.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use setwise_match::{LONGEST_LABEL, Pairing, Positions, labels, longest_label};
use setwise_model::{Field, Kind, Path, Step, Type, View, limits};

/// A place in a [`Trail`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place(NonZeroU32);

impl Place {
    /// The whole value.
    pub const ROOT: Self = Self(NonZeroU32::MAX);

    fn of_branch(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// Its index among the branches. The root's is past the end.
    fn branch(self) -> usize {
        self.0.get() as usize - 1
    }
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

/// A [`Branch`] in 16 bytes, since a large result has millions. Only `Other` can be in a sensitive map.
#[derive(Clone, Copy, Debug)]
enum Packed<'a> {
    /// An attribute of the schema.
    Attribute {
        parent: Place,
        field: &'a Field,
    },
    Index {
        parent: Place,
        index: usize,
    },
    Element {
        parent: Place,
        collection: u32,
        slot: u32,
    },
    /// An index into [`Trail::others`].
    Other(usize),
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
    branches: Vec<Packed<'a>>,
    /// The branches that cannot be packed.
    others: Vec<Branch<'a>>,
    collections: Vec<Collection<'a>>,
}

impl<'a> Trail<'a> {
    pub(crate) fn enter(&mut self, parent: Place, link: Link<'a>) -> Place {
        match (link, self.secret_map(parent)) {
            (Link::Index(index), None) => self.push(Packed::Index { parent, index }),
            (Link::Element { collection, slot }, None) => {
                self.push(Packed::Element { parent, collection, slot })
            }
            (_, secret_map) => self.push_other(Branch { parent, link, secret_map }),
        }
    }

    fn push(&mut self, branch: Packed<'a>) -> Place {
        self.branches.push(branch);
        Place::of_branch(self.branches.len() - 1)
    }

    fn push_other(&mut self, branch: Branch<'a>) -> Place {
        self.others.push(branch);
        self.push(Packed::Other(self.others.len() - 1))
    }

    #[inline]
    fn unpack(&self, branch: &Packed<'a>) -> Branch<'a> {
        let (parent, link) = match *branch {
            Packed::Attribute { parent, field } => (parent, Link::Field(&field.name)),
            Packed::Index { parent, index } => (parent, Link::Index(index)),
            Packed::Element { parent, collection, slot } => (parent, Link::Element { collection, slot }),
            Packed::Other(index) => return self.others[index],
        };
        Branch { parent, link, secret_map: None }
    }

    /// Enters the child called `name` of `holder`, which is at `slot` if the holder is an object.
    /// `names_are_fields` says that the holder is a block although it has no schema.
    pub(crate) fn enter_named(
        &mut self,
        parent: Place,
        holder: View<'a>,
        (slot, name): (usize, &'a str),
        names_are_fields: bool,
    ) -> Place {
        let secret_map = self.secret_map(parent);
        if secret_map.is_none()
            && holder.kind() == Kind::Object
            && let Some(field) = holder.shape().fields().get(slot)
            && std::ptr::eq(&*field.name, name)
        {
            return self.push(Packed::Attribute { parent, field });
        }
        let is_map = matches!(holder.shape().ty, Type::Map(_));
        let link = if is_map { Link::Key(name) } else { Link::Field(name) };
        let is_secret_map = holder.is_sensitive() && holder.kind() != Kind::Object && !names_are_fields;
        self.push_other(Branch { parent, link, secret_map: secret_map.or(is_secret_map.then_some(parent)) })
    }

    /// Makes room for a place at each of so many elements of a collection.
    pub(crate) fn reserve_elements(&mut self, collection: usize, count: usize) {
        self.collections[collection].elements.reserve(count);
        self.branches.reserve(count);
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
        let branch = self.branches[place.branch()];
        if let Link::Element { collection, .. } = self.unpack(&branch).link {
            self.collections[collection as usize].elements.pop();
        }
        if let Packed::Other(index) = branch {
            self.others.truncate(index);
        }
        self.branches.truncate(place.branch());
    }

    /// The sensitive map that holds this place, if any. Nothing inside it may be named.
    pub fn secret_map(&self, place: Place) -> Option<Place> {
        self.unpack(self.branches.get(place.branch())?).secret_map
    }

    /// The links to a place, outermost first. Unless `reveal`, they end at a sensitive map.
    fn links(&self, place: Place, reveal: bool) -> impl Iterator<Item = Link<'a>> {
        let last = self.secret_map(place).filter(|_| !reveal).unwrap_or(place);
        let branch = |place: Place| self.branches.get(place.branch()).map(|branch| self.unpack(branch));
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
            let mut sizes: Vec<u32> = Vec::with_capacity(self.branches.len());
            let size_of =
                |sizes: &[u32], place: Place| sizes.get(place.branch()).map_or(0, |&size| size as usize);
            for branch in self.branches.iter().map(|branch| self.unpack(branch)) {
                let own = match branch.link {
                    Link::Field(name) | Link::Key(name) => name.len(),
                    Link::Index(_) => 0,
                    Link::Element { collection, slot } => label_size(collection, slot),
                };
                let size = size_of(&sizes, branch.parent).saturating_add(limits::STEP_BYTES + own);
                sizes.push(size.try_into().unwrap_or(u32::MAX));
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
