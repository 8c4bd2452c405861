//! How strongly an attribute's name suggests that it identifies its element.

/// Ordered from the weakest hint to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameHint {
    /// No hint.
    Plain,
    /// Written for people: it makes a good label, but may be reworded freely.
    Caption,
    /// Names something, though maybe not this element: `id`, `user_name`, `role_arn`.
    Reference,
    /// `name` or `key`.
    Name,
}

impl NameHint {
    /// The hint in an attribute's name.
    pub fn of(name: &str) -> Self {
        match name {
            "name" | "key" => return Self::Name,
            "description" | "title" | "type" | "path" => return Self::Caption,
            _ => {}
        }
        match name.rsplit('_').next() {
            Some(
                "name" | "key" | "id" | "arn" | "identifier" | "username" | "hostname" | "login" | "email"
                | "label" | "sid",
            ) => Self::Reference,
            // As JSON documents spell them.
            Some("Name" | "Key" | "Id" | "Sid") => Self::Reference,
            _ => Self::Plain,
        }
    }
}
