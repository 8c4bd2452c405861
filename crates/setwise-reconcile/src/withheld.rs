//! Reports the values that were *withheld*: not copied from a prior element, because nothing showed
//! well enough that the element is the same one.
//!
//! To *carry* a value is to make that copy, of a `local`, masked or `stable` value. A withheld value costs
//! one visible update, where a wrongly carried one would give an account another's password.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fmt;

use setwise_match::possible_keys;
use setwise_model::{Arena, Kind, View, is_identifier, push_quoted};

use crate::partners::Partner;

const MOST_KEYS_NAMED: usize = 3;

/// The result of an operation that carries values from prior elements to their partners.
#[derive(Debug)]
pub struct Carried {
    /// The result itself.
    pub value: Arena,
    /// The collections in which a value was not copied because its pair was weak, in the order of their
    /// paths.
    pub withheld: Vec<Withheld>,
}

/// A collection in which a `local`, masked or `stable` value was not copied, because it may belong to
/// another element, or a place where `ignore_changes` was skipped. `Display` says so in a sentence that
/// holds no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Withheld {
    collection: String,
    elements: usize,
    cause: Cause,
    /// The attributes that could be its `key`, the likeliest first.
    keys: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    WeakPair,
    /// Keeping prior's value would make a plan that Terraform refuses.
    InvalidPlan,
}

impl Withheld {
    /// The path of the collection, as the rule that gives it a `key` would write it.
    pub fn collection(&self) -> &str {
        &self.collection
    }

    /// How many elements went without a value.
    pub fn elements(&self) -> usize {
        self.elements
    }
}

impl fmt::Display for Withheld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { collection, elements, cause, keys } = self;
        if *cause == Cause::InvalidPlan {
            return write!(
                f,
                "`{collection}`: `ignore_changes` was skipped, since outside SDKv2 Terraform accepts only the \
                 configured value there, or the whole prior value of the same position if neither is null"
            );
        }
        let (noun, subject) = if *elements == 1 { ("element", "it is") } else { ("elements", "each is") };
        write!(
            f,
            "`{collection}`: prior values were withheld from {elements} {noun}, since it is not clear which \
             prior element {subject}; a `key` that is set and unique in `{collection}` would settle it"
        )?;
        for (index, key) in keys.iter().take(MOST_KEYS_NAMED).enumerate() {
            let mut quoted = String::new();
            push_quoted(&mut quoted, key);
            write!(f, "{} `key = [{quoted}]`", if index == 0 { ", such as" } else { " or" })?;
        }
        Ok(())
    }
}

/// Collects [`Withheld`] places during a walk. Names are added as the walk returns, so a walk
/// that withholds nothing pays nothing.
#[derive(Default)]
pub(crate) struct WithheldLog<'a> {
    /// A value was withheld, and the weak pair that is to blame is further out.
    pending: bool,
    /// For each element that went without: the names that lead to its collection, innermost first.
    elements: Vec<(Cause, Vec<Cow<'a, str>>)>,
    /// The possible keys of each collection in which an element went without, by that element's index
    /// in `elements`. They are found once for each collection.
    keys: Vec<(usize, Vec<String>)>,
    /// The collections that have an entry in `keys`, by the address of their members.
    examined: HashSet<usize, ahash::RandomState>,
}

impl<'a> WithheldLog<'a> {
    /// Notes that the value at hand would have been carried, but for a weak pair around it.
    pub(crate) fn withhold(&mut self) {
        self.pending = true;
    }

    /// Notes that the place at hand went without prior's values.
    pub(crate) fn skip(&mut self, cause: Cause) {
        self.elements.push((cause, Vec::new()));
    }

    /// Takes over what the walk of a document in the value at hand has noted.
    pub(crate) fn absorb(&mut self, inner: WithheldLog<'_>) {
        self.pending |= inner.pending;
        self.keys.extend(inner.keys.into_iter().map(|(index, keys)| (self.elements.len() + index, keys)));
        for (cause, names) in inner.elements {
            self.elements.push((cause, names.into_iter().map(|name| name.into_owned().into()).collect()));
        }
    }

    /// What to give [`Self::leave`] after walking a child.
    #[inline]
    pub(crate) fn enter(&self) -> usize {
        self.elements.len()
    }

    /// Ends the walk of the child at `index` of `holder`, whose own partner is `partner`.
    #[inline]
    pub(crate) fn leave(
        &mut self,
        entered: usize,
        partner: Option<Partner<'_>>,
        holder: View<'a>,
        index: usize,
    ) {
        if self.pending && partner.is_some_and(|partner| partner.carries) {
            self.pending = false;
            if self.examined.insert(holder.arena().children(holder.node()).as_ptr().addr()) {
                self.keys.push((self.elements.len(), possible_keys(holder)));
            }
            self.elements.push((Cause::WeakPair, Vec::new()));
        } else if self.elements.len() > entered {
            let name = match holder.kind() {
                Kind::Object => holder.name(index),
                // A rule passes through a map of blocks, and a secret map's keys are secrets too.
                Kind::Map if !holder.shape().innermost().fields().is_empty() => return,
                Kind::Map if holder.is_sensitive() => "*",
                Kind::Map => holder.name(index),
                _ => return,
            };
            self.elements[entered..].iter_mut().for_each(|(_, names)| names.push(name.into()));
        }
    }

    pub(crate) fn close(self, value: Arena) -> Carried {
        let mut paths: Vec<(String, Cause)> =
            self.elements.iter().map(|(cause, names)| (rule_path(names), *cause)).collect();
        // One rule serves every collection at a path, so its key must suit them all.
        let mut keys: HashMap<String, Vec<String>, ahash::RandomState> = HashMap::default();
        for (index, own) in self.keys {
            let shared = keys.entry(paths[index].0.clone());
            shared.and_modify(|shared| shared.retain(|key| own.contains(key))).or_insert(own);
        }
        paths.sort_unstable();
        let place = |run: &[(String, Cause)]| Withheld {
            collection: run[0].0.clone(),
            elements: run.len(),
            cause: run[0].1,
            keys: keys.get(&run[0].0).cloned().unwrap_or_default(),
        };
        Carried { value, withheld: paths.chunk_by(|a, b| a == b).map(place).collect() }
    }
}

fn rule_path(innermost_first: &[Cow<'_, str>]) -> String {
    let mut path = String::new();
    for name in innermost_first.iter().rev() {
        path.extend((!path.is_empty()).then_some('.'));
        if is_identifier(name) || name == "*" { path.push_str(name) } else { push_quoted(&mut path, name) }
    }
    path
}
