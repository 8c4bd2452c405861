//! A schema and its rules as a plain tree, and the two files that say the same.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::tree::Tree;

#[derive(Clone, Debug, Default)]
pub(crate) enum Type {
    #[default]
    String,
    Number,
    Bool,
    Dynamic,
    List(Box<Spec>),
    Set(Box<Spec>),
    Map(Box<Spec>),
    Tuple(Vec<Spec>),
    Object(BTreeMap<&'static str, Spec>),
}

/// How the schema declares a place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    /// Part of a type, or an element of a nested type or block.
    #[default]
    Member,
    Attribute,
    NestedType,
    Block,
    /// Inside a dynamic value.
    Undeclared,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Spec {
    pub(crate) ty: Type,
    pub(crate) form: Form,
    pub(crate) required: bool,
    pub(crate) optional: bool,
    pub(crate) computed: bool,
    pub(crate) sensitive: bool,
    pub(crate) write_only: bool,
    /// A declared key names it, leads through it, or holds it.
    pub(crate) in_key: bool,
    pub(crate) at_most_one: bool,
    pub(crate) group: bool,
    pub(crate) float: bool,
    /// Null and zero differ here, by a rule here or above or as a map's entry.
    pub(crate) distinct: bool,
    /// The `compare` rule of the attribute that holds these strings.
    pub(crate) compare: Option<&'static str>,
    pub(crate) rule: Rule,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rule {
    pub(crate) zero: Option<&'static str>,
    pub(crate) key: Vec<String>,
    pub(crate) unordered: bool,
    pub(crate) local: bool,
    pub(crate) mask: bool,
    /// The server adds the members that have this value, in this attribute if they are objects.
    pub(crate) ignore: Option<(Option<&'static str>, Tree)>,
    pub(crate) default: Option<Tree>,
    pub(crate) stable: bool,
    pub(crate) computed: bool,
    pub(crate) unknown: bool,
    pub(crate) hash: Option<Hash>,
}

#[derive(Clone, Debug)]
pub(crate) enum Hash {
    Builtin(&'static str),
    Recipe(Vec<Part>),
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) field: &'static str,
    pub(crate) fallback: Option<&'static str>,
    pub(crate) prefix: &'static str,
    pub(crate) suffix: &'static str,
    pub(crate) lower: bool,
    pub(crate) bools: &'static str,
    pub(crate) skip_empty: bool,
    pub(crate) members: &'static str,
    pub(crate) lookup: BTreeMap<&'static str, &'static str>,
}

static UNDECLARED: LazyLock<Spec> =
    LazyLock::new(|| Spec { ty: Type::Dynamic, form: Form::Undeclared, distinct: true, ..Spec::default() });

impl Spec {
    pub(crate) fn of(ty: Type) -> Self {
        Self { ty, ..Self::default() }
    }

    pub(crate) fn computed_only(&self) -> bool {
        self.computed && !self.optional
    }

    /// Whether equivalence passes over it.
    pub(crate) fn is_ignored(&self) -> bool {
        self.computed_only() && !self.in_key
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self.ty, Type::String | Type::Number | Type::Bool)
    }

    /// Whether Terraform writes a type before the value: it is dynamic, or a list or map of
    /// blocks that hold something dynamic.
    pub(crate) fn is_typed_on_wire(&self) -> bool {
        let is_dynamic = |spec: &Self| matches!(spec.ty, Type::Dynamic);
        let are_blocks = self.form == Form::Block && matches!(self.ty, Type::List(_) | Type::Map(_));
        is_dynamic(self) || (are_blocks && self.any(&is_dynamic))
    }

    /// The member at a position of a list, set or tuple.
    pub(crate) fn member(&self, index: usize) -> &Self {
        match &self.ty {
            Type::List(member) | Type::Set(member) | Type::Map(member) => member,
            Type::Tuple(members) => &members[index],
            _ => &UNDECLARED,
        }
    }

    /// An attribute of an object, or an entry of a map.
    pub(crate) fn named(&self, name: &str) -> &Self {
        match &self.ty {
            Type::Object(fields) => &fields[name],
            _ => self.member(0),
        }
    }

    pub(crate) fn innermost(&self) -> &Self {
        match &self.ty {
            Type::List(member) | Type::Set(member) | Type::Map(member) => member.innermost(),
            _ => self,
        }
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (&'static str, &Self)> {
        let fields = if let Type::Object(fields) = &self.ty { Some(fields) } else { None };
        fields.into_iter().flatten().map(|(name, field)| (*name, field))
    }

    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match &self.ty {
                Type::List(member) | Type::Set(member) | Type::Map(member) => member.any(test),
                Type::Tuple(members) => members.iter().any(|member| member.any(test)),
                _ => self.fields().any(|(_, field)| field.any(test)),
            }
    }

    /// Whether the value is `""`, `0`, `false` or an empty collection. A block never is.
    pub(crate) fn is_zero(&self, value: &Tree) -> bool {
        match value {
            Tree::Null | Tree::Unknown(_) => false,
            Tree::Bool(value) => !value,
            Tree::Number(text) => text == "0",
            Tree::Text(text) => text.is_empty(),
            Tree::List(members) | Tree::Set(members) => members.is_empty(),
            Tree::Map(entries) => entries.is_empty() && !matches!(self.ty, Type::Object(_)),
        }
    }

    /// What the API returns here, if it has a `mask` rule.
    pub(crate) fn placeholder(&self) -> Tree {
        if matches!(self.ty, Type::String) { Tree::Text("***".into()) } else { self.zero() }
    }

    /// The zero of the type, or null if it has none.
    pub(crate) fn zero(&self) -> Tree {
        match self.ty {
            Type::String => Tree::Text(String::new()),
            Type::Number => Tree::Number("0".into()),
            Type::Bool => Tree::Bool(false),
            Type::List(_) => Tree::List(Vec::new()),
            Type::Set(_) => Tree::Set(Vec::new()),
            Type::Map(_) => Tree::Map(BTreeMap::new()),
            Type::Dynamic | Type::Tuple(_) | Type::Object(_) => Tree::Null,
        }
    }

    /// Calls `visit` on each child of `value`, with its schema.
    pub(crate) fn for_each_child(&self, value: &mut Tree, mut visit: impl FnMut(&Self, &mut Tree)) {
        match value {
            Tree::List(members) | Tree::Set(members) => {
                members.iter_mut().enumerate().for_each(|(index, member)| visit(self.member(index), member));
            }
            Tree::Map(entries) => match &self.ty {
                // Both are in the order of their names, so none needs to be looked up.
                Type::Object(fields) if fields.len() == entries.len() => {
                    fields.values().zip(entries.values_mut()).for_each(|(field, entry)| visit(field, entry));
                }
                _ => entries.iter_mut().for_each(|(name, entry)| visit(self.named(name), entry)),
            },
            _ => {}
        }
    }

    /// A copy of `value` in which `change` has visited every part, inner ones first.
    pub(crate) fn rewritten(&self, value: &Tree, change: &mut impl FnMut(&Self, &mut Tree)) -> Tree {
        let mut copy = value.clone();
        self.rewrite(&mut copy, change);
        copy
    }

    /// The same, in place.
    pub(crate) fn rewrite(&self, value: &mut Tree, change: &mut impl FnMut(&Self, &mut Tree)) {
        self.for_each_child(value, |spec, child| spec.rewrite(child, change));
        change(self, value);
    }

    /// The rules file, as JSON.
    pub(crate) fn rules_json(&self) -> String {
        let mut rules = Vec::new();
        self.collect_rules(&mut String::new(), &mut rules);
        format!(r#"{{"rule":[{}]}}"#, rules.join(","))
    }

    fn collect_rules(&self, path: &mut String, rules: &mut Vec<String>) {
        let (rule, innermost) = (&self.rule, self.innermost());
        let text = |value: &str| json!(value).to_string();
        let flag = |is_set: bool| is_set.then(|| "true".to_owned());
        let pattern = |(field, value): &(Option<&str>, Tree)| {
            field.map_or(value.to_json(), |field| format!(r#"{{"{field}":{}}}"#, value.to_json()))
        };
        let settings = [
            ("zero", rule.zero.map(text)),
            ("key", (!rule.key.is_empty()).then(|| json!(rule.key).to_string())),
            ("ordered", rule.unordered.then(|| "false".into())),
            ("compare", innermost.compare.map(text)),
            ("local", flag(rule.local)),
            ("mask", rule.mask.then(|| self.placeholder().to_json())),
            ("ignore", rule.ignore.as_ref().map(pattern)),
            ("default", rule.default.as_ref().map(Tree::to_json)),
            ("computed", flag(rule.computed)),
            ("unknown", flag(rule.unknown)),
            ("stable", flag(rule.stable)),
            ("float", flag(innermost.float)),
            ("hash", rule.hash.as_ref().map(|hash| hash.to_json().to_string())),
        ];
        let settings: String =
            settings.into_iter().filter_map(|(key, value)| Some(format!(r#","{key}":{}"#, value?))).collect();
        if !settings.is_empty() {
            rules.push(format!(r#"{{"path":"{path}"{settings}}}"#));
        }
        for (name, field) in innermost.fields() {
            let above = path.len();
            path.extend([if above == 0 { "" } else { "." }, name]);
            field.collect_rules(path, rules);
            path.truncate(above);
        }
    }
}

impl Hash {
    fn to_json(&self) -> Value {
        let part_json = |part: &Part| {
            let mut json = json!({
                "field": part.field, "prefix": part.prefix, "suffix": part.suffix, "lower": part.lower,
                "bools": part.bools, "skip_empty": part.skip_empty, "members": part.members, "lookup": part.lookup,
            });
            part.fallback.into_iter().for_each(|field| json["fallback"] = field.into());
            json
        };
        match self {
            Self::Builtin(name) => json!(name),
            Self::Recipe(parts) => parts.iter().map(part_json).collect(),
        }
    }
}
