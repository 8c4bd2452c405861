//! A value as a plain tree.

use std::collections::BTreeMap;
use std::fmt;

use setwise_model::{Kind, View};

/// Objects and maps are both `Map`; the schema tells them apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tree {
    Null,
    /// Boxed, since every tree is as large as its largest variant.
    Unknown(Box<Refined>),
    Bool(bool),
    /// In the one spelling that setwise writes.
    Number(String),
    Text(String),
    List(Vec<Tree>),
    Set(Vec<Tree>),
    Map(BTreeMap<String, Tree>),
}

/// What is known about an unknown. A bound is a number, and whether it is inclusive.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Refined {
    pub(crate) null: Option<bool>,
    pub(crate) prefix: Option<String>,
    pub(crate) lower: Option<(String, bool)>,
    pub(crate) upper: Option<(String, bool)>,
    pub(crate) min_len: Option<u64>,
    pub(crate) max_len: Option<u64>,
}

impl Tree {
    pub(crate) fn unknown() -> Self {
        Self::Unknown(Box::default())
    }

    pub(crate) fn of(view: View<'_>) -> Self {
        match view.kind() {
            Kind::Null | Kind::Absent => Self::Null,
            Kind::Unknown => {
                let known = view.refinement().cloned().unwrap_or_default();
                let [lower, upper] =
                    [known.lower, known.upper].map(|bound| bound.map(|b| (b.number, b.inclusive)));
                let (min_len, max_len) = (known.min_len, known.max_len);
                Self::Unknown(Box::new(Refined {
                    null: known.null,
                    prefix: known.prefix,
                    lower,
                    upper,
                    min_len,
                    max_len,
                }))
            }
            Kind::Bool => Self::Bool(view.text() == "true"),
            Kind::Int | Kind::Decimal => Self::Number(view.text().into()),
            Kind::String => Self::Text(view.text().into()),
            Kind::List => Self::List(view.children().map(Self::of).collect()),
            Kind::Set => Self::Set(view.children().map(Self::of).collect()),
            Kind::Map | Kind::Object => {
                Self::Map(view.named().map(|(name, child)| (name.into(), Self::of(child))).collect())
            }
        }
    }

    /// Whether it equals [`Self::of`] the view, without building that.
    pub(crate) fn is(&self, view: View<'_>) -> bool {
        match (self, view.kind()) {
            (Self::Number(text), Kind::Int | Kind::Decimal) | (Self::Text(text), Kind::String) => {
                text == view.text()
            }
            (Self::List(members), Kind::List) | (Self::Set(members), Kind::Set) => {
                members.len() == view.count()
                    && members.iter().zip(view.children()).all(|(own, member)| own.is(member))
            }
            (Self::Map(entries), Kind::Map | Kind::Object) => {
                entries.len() == view.count()
                    && entries
                        .iter()
                        .zip(view.named())
                        .all(|((key, own), (name, entry))| key == name && own.is(entry))
            }
            _ => *self == Self::of(view),
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    /// The members of a list or set; none for anything else.
    pub(crate) fn members(&self) -> &[Self] {
        match self {
            Self::List(members) | Self::Set(members) => members,
            _ => &[],
        }
    }

    /// An attribute or entry; null if there is none.
    pub(crate) fn get(&self, name: &str) -> &Self {
        match self {
            Self::Map(entries) => entries.get(name).unwrap_or(&Self::Null),
            _ => &Self::Null,
        }
    }

    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Map(entries) => entries.values().any(|entry| entry.any(test)),
                _ => self.members().iter().any(|member| member.any(test)),
            }
    }

    pub(crate) fn holds_unknown(&self) -> bool {
        self.any(&Self::is_unknown)
    }

    pub(crate) fn size(&self) -> usize {
        1 + match self {
            Self::Map(entries) => entries.values().map(Self::size).sum::<usize>(),
            _ => self.members().iter().map(Self::size).sum(),
        }
    }

    /// A copy in which `change` has visited every part, inner ones first.
    pub(crate) fn rewritten(&self, change: &mut impl FnMut(&mut Self)) -> Self {
        let mut copy = match self {
            Self::List(members) => Self::List(members.iter().map(|m| m.rewritten(change)).collect()),
            Self::Set(members) => Self::Set(members.iter().map(|m| m.rewritten(change)).collect()),
            Self::Map(entries) => {
                Self::Map(entries.iter().map(|(key, entry)| (key.clone(), entry.rewritten(change))).collect())
            }
            leaf => leaf.clone(),
        };
        change(&mut copy);
        copy
    }

    /// Equal for two values exactly if they differ only in the order of sets.
    pub(crate) fn sorted(&self) -> Self {
        self.rewritten(&mut |part| {
            if let Self::Set(members) = part {
                members.sort();
            }
        })
    }

    /// Without refinements: comparing takes any unknown for any other.
    pub(crate) fn unrefined(&self) -> Self {
        self.rewritten(&mut |part| {
            if part.is_unknown() {
                *part = Self::unknown();
            }
        })
    }

    /// As a value file has it.
    pub(crate) fn to_json(&self) -> String {
        let mut json = Vec::with_capacity(512);
        self.write_json(&mut json);
        String::from_utf8(json).unwrap()
    }

    fn write_json(&self, json: &mut Vec<u8>) {
        let separator = |index: usize| (index > 0).then_some(b',');
        match self {
            Self::Null => json.extend(b"null"),
            Self::Unknown(_) => json.extend(br#"{"$unknown":true}"#),
            Self::Bool(value) => serde_json::to_writer(json, value).unwrap(),
            Self::Number(text) => json.extend(text.as_bytes()),
            Self::Text(text) => serde_json::to_writer(json, text).unwrap(),
            Self::List(members) | Self::Set(members) => {
                json.push(b'[');
                for (index, member) in members.iter().enumerate() {
                    json.extend(separator(index));
                    member.write_json(json);
                }
                json.push(b']');
            }
            Self::Map(entries) => {
                json.push(b'{');
                for (index, (key, entry)) in entries.iter().enumerate() {
                    json.extend(separator(index));
                    serde_json::to_writer(&mut *json, key).unwrap();
                    json.push(b':');
                    entry.write_json(json);
                }
                json.push(b'}');
            }
        }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let described = self.rewritten(&mut |part| match part {
            Self::Unknown(known) if **known != Refined::default() => {
                *part = Self::Number(format!("{known:?}"))
            }
            _ => {}
        });
        f.write_str(&described.to_json())
    }
}
