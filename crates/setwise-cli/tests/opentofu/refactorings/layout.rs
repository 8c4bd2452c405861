//! One way to write some items as resources.
//!
//! Each item is three `terraform_data` objects: a `store` that has the item's name or only a common
//! setting, a `link` that has nothing but the store's id, and a `spare` that has no value at all.

use crate::project::Files;

pub const ROLES: [&str; 3] = ["store", "link", "spare"];

#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Once,
    Count,
    /// With the letter that its keys begin with.
    ForEach(char),
}

#[derive(Clone)]
pub struct Layout {
    /// Each is unique in its project.
    pub items: Vec<usize>,
    /// Whether a store has a name of its own.
    pub is_named: bool,
    /// What ends the names of its resources.
    pub suffix: String,
    pub module: Option<String>,
    /// Another module, if the links are apart from their stores.
    pub link_module: Option<String>,
    pub repeat: Repeat,
    /// Whether `count` or `for_each` is on the module, and not on the resources.
    pub repeats_module: bool,
}

impl Layout {
    /// Each object, as an item and a role, with its address.
    pub fn objects(&self) -> impl Iterator<Item = ((usize, &'static str), String)> {
        self.items.iter().enumerate().flat_map(move |(index, &item)| {
            let key = match self.repeat {
                Repeat::Once => String::new(),
                Repeat::Count => format!("[{index}]"),
                Repeat::ForEach(letter) => format!("[\"{letter}{item}\"]"),
            };
            ROLES.map(|role| {
                let (outer, inner) = if self.repeats_module { (&*key, "") } else { ("", &*key) };
                let module =
                    self.module_of(role).map_or(String::new(), |name| format!("module.{name}{outer}."));
                ((item, role), format!("{module}terraform_data.{role}_{}{inner}", self.suffix))
            })
        })
    }

    fn module_of(&self, role: &str) -> Option<&String> {
        self.link_module.as_ref().filter(|_| role == "link").or(self.module.as_ref())
    }

    /// The line that repeats a block, the expression for an instance's name, and the one for its key.
    fn repetition(&self) -> (String, String, &'static str) {
        let name = |item: &usize| format!("\"item number {item}\"");
        match self.repeat {
            Repeat::Once => (String::new(), name(&self.items[0]), ""),
            Repeat::Count => {
                let names = Vec::from_iter(self.items.iter().map(name)).join(", ");
                (format!("count = {}", self.items.len()), format!("[{names}][count.index]"), "[count.index]")
            }
            Repeat::ForEach(letter) => {
                let entries = self.items.iter().map(|item| format!("{letter}{item} = {}", name(item)));
                (
                    format!("for_each = {{ {} }}", Vec::from_iter(entries).join(", ")),
                    "each.value".into(),
                    "[each.key]",
                )
            }
        }
    }

    /// Adds its resources to `files`, and the arguments of its modules to `calls`.
    fn write(&self, files: &mut Files, calls: &mut Files) {
        let mut add = |module: Option<&String>, text: String| {
            *files.entry(module.map_or("main.tf".into(), |name| format!("{name}/main.tf"))).or_default() +=
                &text;
        };
        let (suffix, (mut repeat, mut name, mut key)) = (&self.suffix, self.repetition());
        for module in self.module.iter().chain(&self.link_module) {
            calls.entry(module.clone()).or_default();
        }
        if let Some(module) = self.module.as_ref().filter(|_| self.repeats_module) {
            *calls.entry(module.clone()).or_default() += &format!("{repeat}\nname = {name}\n");
            add(Some(module), "variable \"name\" {}\n".into());
            (repeat, name, key) = (String::new(), "var.name".into(), "");
        }
        let mut store = format!("terraform_data.store_{suffix}");
        if let (Some(module), Some(link_module)) = (&self.module, &self.link_module) {
            add(Some(module), format!("output \"stores_{suffix}\" {{ value = {store} }}\n"));
            add(Some(link_module), format!("variable \"stores_{suffix}\" {{}}\n"));
            *calls.entry(link_module.clone()).or_default() +=
                &format!("stores_{suffix} = module.{module}.stores_{suffix}\n");
            store = format!("var.stores_{suffix}");
        }
        let input = if self.is_named { name } else { "\"standard\"".into() };
        let bodies =
            [format!("input = {input}"), format!("triggers_replace = {store}{key}.id"), String::new()];
        for (role, body) in ROLES.into_iter().zip(bodies) {
            add(
                self.module_of(role),
                format!("resource \"terraform_data\" \"{role}_{suffix}\" {{\n{repeat}\n{body}\n}}\n"),
            );
        }
    }
}

/// The configuration that holds these layouts.
pub fn files(layouts: &[Layout]) -> Files {
    let (mut files, mut calls) = (Files::new(), Files::new());
    layouts.iter().for_each(|layout| layout.write(&mut files, &mut calls));
    let call = |(name, arguments)| format!("module \"{name}\" {{\nsource = \"./{name}\"\n{arguments}}}\n");
    files.entry("main.tf".into()).or_default().extend(calls.iter().map(call));
    files
}
