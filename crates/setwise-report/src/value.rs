//! A value that owns its parts and holds no secret.

use setwise_model::{Kind, Shape, View};

use crate::{json, words};

/// A value, or what stands in for one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// The side of a change that lacks the element or map entry.
    #[default]
    Absent,
    /// Null.
    Null,
    /// Known only after apply.
    Unknown,
    /// A secret, which was taken out.
    Sensitive,
    /// True or false.
    Bool(bool),
    /// Exact decimal text.
    Number(String),
    /// A string.
    Text(String),
    /// A string that holds JSON.
    Document(Box<Document>),
    /// A list or tuple.
    List(Vec<Value>),
    /// A set, in an order that does not depend on the input's.
    Set(Vec<Value>),
    /// A map, in the order of its keys.
    Map(Vec<(String, Value)>),
    /// A resource, block or object, in the order of its names.
    Block(Vec<Attribute>),
}

/// A string and the data that it spells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// As written.
    pub text: String,
    /// As parsed.
    pub content: Value,
}

/// A named part of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: Value,
    /// How much it tells a reader.
    pub role: Role,
}

/// How much an attribute tells a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It has a value that may have been configured.
    Set,
    /// It is null, or a zero that means the same and that nobody wrote.
    Unset,
    /// Only the provider sets it.
    Output,
    /// The provider will fill it in.
    Pending,
    /// It is `tags_all`, and says no more than `tags`.
    RepeatsTags,
}

/// Which optional details a report includes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Verbosity {
    /// Sensitive values stay in.
    pub secrets: bool,
    /// Noise is listed, not counted, and a block keeps its null attributes.
    pub noise: bool,
}

impl Value {
    /// The string, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Document(document) => Some(&document.text),
            _ => None,
        }
    }

    /// An attribute of a block, or an entry of a map.
    pub fn get(&self, name: &str) -> Option<&Self> {
        self.entries().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The members of a list or set; none for anything else.
    pub fn members(&self) -> &[Self] {
        match self {
            Self::List(members) | Self::Set(members) => members,
            _ => &[],
        }
    }

    /// The attributes of a block or the entries of a map; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let entries = if let Self::Map(entries) = self { &entries[..] } else { &[] };
        let attributes = if let Self::Block(attributes) = self { &attributes[..] } else { &[] };
        let entries = entries.iter().map(|(key, value)| (&**key, value));
        entries.chain(attributes.iter().map(|attribute| (&*attribute.name, &attribute.value)))
    }

    /// Whether `test` holds for it or for anything inside it, also inside a document.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Document(document) => document.content.any(test),
                Self::List(members) | Self::Set(members) => members.iter().any(|member| member.any(test)),
                _ => self.entries().any(|(_, value)| value.any(test)),
            }
    }
}

/// Copies a value for a report, replacing secrets unless `verbosity` reveals them. Without a schema, an
/// object counts as a block if `is_block` or if it is in an array, and otherwise as a map.
pub fn value(view: View<'_>, is_block: bool, verbosity: Verbosity) -> Value {
    let is_block = is_block && std::ptr::eq(view.shape(), Shape::untyped(false));
    match view.kind() {
        Kind::Null => Value::Null,
        Kind::Absent => Value::Absent,
        Kind::Unknown => Value::Unknown,
        _ if view.is_sensitive() && !verbosity.secrets => Value::Sensitive,
        Kind::Bool => Value::Bool(!view.is_null_or_zero()),
        Kind::Int | Kind::Decimal => Value::Number(view.text().into()),
        Kind::String => Value::Text(view.text().into()),
        Kind::List => Value::List(view.children().map(|member| value(member, true, verbosity)).collect()),
        Kind::Set => {
            let mut members: Vec<Value> =
                view.children().map(|member| value(member, true, verbosity)).collect();
            // Two members may have the same JSON because their secrets are hidden, so their inline text
            // breaks the tie.
            members.sort_by_cached_key(|member| {
                (
                    json::without_nulls(member),
                    member.any(&|part| matches!(part, Value::Sensitive)).then(|| words::inline(member)),
                )
            });
            Value::Set(members)
        }
        Kind::Map if !is_block => Value::Map(
            view.named().map(|(key, entry)| (key.into(), value(entry, false, verbosity))).collect(),
        ),
        Kind::Map | Kind::Object => {
            let kept = view
                .named()
                .filter(|(_, field)| field.kind() != Kind::Absent && (verbosity.noise || !field.is_null()));
            let attribute = |(name, field): (&str, View<'_>)| Attribute {
                name: name.into(),
                value: value(field, false, verbosity),
                role: role(field),
            };
            let mut attributes = Vec::with_capacity(kept.clone().count());
            attributes.extend(kept.map(attribute));
            Value::Block(attributes)
        }
    }
}

fn role(field: View<'_>) -> Role {
    let (shape, flags) = (field.shape(), &field.shape().flags);
    let is_meaningless_zero =
        field.is_null_or_zero() && (shape.is_block_collection() || !(flags.required || flags.zero_distinct));
    if field.is_null() || is_meaningless_zero {
        Role::Unset
    } else if field.is_unknown() && (flags.computed || shape.is_schemaless()) {
        Role::Pending
    } else if flags.output {
        Role::Output
    } else {
        Role::Set
    }
}
