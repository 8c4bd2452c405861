//! Writes a [`Spec`] as Terraform's schema JSON.
//!
//! Every case does this, so it writes text and builds no tree. Attribute names need no escaping.

use crate::spec::{Form, Spec, Type};

impl Spec {
    /// An object, as a block.
    pub(crate) fn block_json(&self) -> String {
        let mut json = String::with_capacity(1024);
        self.write_block(&mut json);
        json
    }

    fn write_block(&self, json: &mut String) {
        json.push_str(r#"{"attributes":"#);
        self.write_fields(json, |field| field.form != Form::Block, Self::write_declaration);
        json.push_str(r#","block_types":"#);
        self.write_fields(json, |field| field.form == Form::Block, Self::write_declaration);
        json.push('}');
    }

    fn write_fields(&self, json: &mut String, is_wanted: fn(&Self) -> bool, write: fn(&Self, &mut String)) {
        write_each(
            json,
            ['{', '}'],
            self.fields().filter(|(_, field)| is_wanted(field)),
            |json, (name, field)| {
                json.extend(["\"", name, "\":"]);
                write(field, json);
            },
        );
    }

    /// The keys are in byte order.
    fn write_declaration(&self, json: &mut String) {
        let mode = match self.ty {
            Type::List(_) => "list",
            Type::Set(_) => "set",
            Type::Map(_) => "map",
            _ if self.group => "group",
            _ => "single",
        };
        let flag =
            |json: &mut String, is_set: bool, entry: &str| json.push_str(if is_set { entry } else { "" });
        json.push('{');
        if self.form == Form::Block {
            json.push_str(r#""block":"#);
            self.innermost().write_block(json);
            json.push(',');
        }
        flag(json, self.computed, r#""computed":true,"#);
        flag(json, self.at_most_one, r#""max_items":1,"#);
        if self.form == Form::NestedType {
            json.push_str(r#""nested_type":{"attributes":"#);
            self.innermost().write_fields(json, |field| field.form != Form::Block, Self::write_declaration);
            json.extend([r#","nesting_mode":""#, mode, r#""},"#]);
        } else if self.form == Form::Block {
            json.extend([r#""nesting_mode":""#, mode, r#"","#]);
        }
        flag(json, self.optional, r#""optional":true,"#);
        flag(json, self.required, r#""required":true,"#);
        flag(json, self.sensitive, r#""sensitive":true,"#);
        if !matches!(self.form, Form::Block | Form::NestedType) {
            json.push_str(r#""type":"#);
            self.write_type(json);
            json.push(',');
        }
        flag(json, self.write_only, r#""write_only":true,"#);
        json.pop(); // the last comma
        json.push('}');
    }

    pub(crate) fn write_type(&self, json: &mut String) {
        match &self.ty {
            _ if self.is_typed_on_wire() => json.push_str(r#""dynamic""#),
            Type::String => json.push_str(r#""string""#),
            Type::Number => json.push_str(r#""number""#),
            Type::Bool => json.push_str(r#""bool""#),
            Type::Dynamic => json.push_str(r#""dynamic""#),
            Type::List(member) => write_compound(json, "list", |json| member.write_type(json)),
            Type::Set(member) => write_compound(json, "set", |json| member.write_type(json)),
            Type::Map(member) => write_compound(json, "map", |json| member.write_type(json)),
            Type::Tuple(members) => write_compound(json, "tuple", |json| {
                write_each(json, ['[', ']'], members.iter(), |json, member| member.write_type(json));
            }),
            Type::Object(_) => {
                write_compound(json, "object", |json| self.write_fields(json, |_| true, Self::write_type))
            }
        }
    }
}

/// Writes a type such as `["list","string"]`.
pub(crate) fn write_compound(json: &mut String, kind: &str, write_inner: impl FnOnce(&mut String)) {
    json.extend(["[\"", kind, "\","]);
    write_inner(json);
    json.push(']');
}

/// Writes items between brackets, with commas.
pub(crate) fn write_each<T>(
    json: &mut String,
    [open, close]: [char; 2],
    items: impl Iterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    json.push(open);
    for (index, item) in items.enumerate() {
        if index > 0 {
            json.push(',');
        }
        write(json, item);
    }
    json.push(close);
}
