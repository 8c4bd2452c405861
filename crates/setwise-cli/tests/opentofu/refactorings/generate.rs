//! Seeded refactorings: layouts before, and the layouts of the same items after.

use super::layout::{Layout, Repeat};

pub const KINDS: [&str; 11] = [
    "resources renamed",
    "module renamed",
    "into or out of a module",
    "module split",
    "modules merged",
    "resources merged",
    "resource split",
    "count to for_each",
    "keys renamed",
    "keys leave and come",
    "renamed while keys leave and come",
];

pub struct Generator {
    random: u64,
    /// The last number that an item or a name has.
    last: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: seed, last: 0 }
    }

    fn below(&mut self, count: usize) -> usize {
        self.random =
            self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 33) as usize % count
    }

    fn number(&mut self) -> usize {
        self.last += 1;
        self.last
    }

    fn name(&mut self) -> String {
        format!("n{}", self.number())
    }

    /// One in four has stores that are all alike.
    fn layout(&mut self, repeats: &[Repeat], needs_module: bool) -> Layout {
        let repeat = repeats[self.below(repeats.len())];
        let count = if repeat == Repeat::Once { 1 } else { 2 + self.below(2) };
        let module = (needs_module || self.below(2) == 0).then(|| self.name());
        Layout {
            items: (0..count).map(|_| self.number()).collect(),
            is_named: self.below(4) > 0,
            suffix: self.name(),
            repeats_module: module.is_some() && repeat != Repeat::Once && self.below(2) == 0,
            module,
            link_module: None,
            repeat,
        }
    }

    fn renamed(&mut self, layout: &Layout) -> Layout {
        match layout.module.is_some() && self.below(2) == 0 {
            true => Layout { module: Some(self.name()), ..layout.clone() },
            false => Layout { suffix: self.name(), ..layout.clone() },
        }
    }

    /// The first item under the layout's own names, which Terraform may move by itself, and the rest
    /// under others.
    fn parts(&mut self, whole: &Layout) -> Vec<Layout> {
        let (first, rest) = whole.items.split_at(1);
        let repeat = if whole.repeat == Repeat::Count { Repeat::Once } else { whole.repeat };
        let repeats_module = whole.repeats_module && repeat != Repeat::Once;
        let first = Layout { items: first.into(), repeat, repeats_module, ..whole.clone() };
        let mut rest = Layout { items: rest.into(), ..whole.clone() };
        if whole.repeats_module {
            rest.module = Some(self.name())
        } else {
            rest.suffix = self.name()
        }
        vec![first, rest]
    }

    pub fn refactoring(&mut self, kind: &str) -> [Vec<Layout>; 2] {
        const KEYED: Repeat = Repeat::ForEach('k');
        const ANY: &[Repeat] = &[Repeat::Once, Repeat::Count, KEYED];
        let old = match kind {
            "module renamed" => self.layout(ANY, true),
            "module split" | "modules merged" | "into or out of a module" => {
                Layout { repeats_module: false, ..self.layout(ANY, true) }
            }
            "resources merged" | "resource split" => self.layout(&ANY[1..], false),
            "count to for_each" => self.layout(&[Repeat::Count], false),
            "resources renamed" => self.layout(ANY, false),
            _ => self.layout(&[KEYED], false),
        };
        let new = match kind {
            "resources renamed" => Layout { suffix: self.name(), ..old.clone() },
            "module renamed" => Layout { module: Some(self.name()), ..old.clone() },
            "into or out of a module" => {
                let mut sides = [vec![Layout { module: None, ..old.clone() }], vec![old]];
                sides.rotate_left(self.below(2));
                return sides;
            }
            "module split" => {
                Layout { module: Some(self.name()), link_module: Some(self.name()), ..old.clone() }
            }
            "modules merged" => {
                let other = Layout { repeats_module: false, ..self.layout(ANY, true) };
                let module = if self.below(2) == 0 { old.module.clone() } else { Some(self.name()) };
                let merged = [&old, &other].map(|part| Layout { module: module.clone(), ..part.clone() });
                return [vec![old, other], merged.into()];
            }
            "resources merged" => {
                return [self.parts(&old), vec![if self.below(2) == 0 { old } else { self.renamed(&old) }]];
            }
            "resource split" => return [vec![old.clone()], self.parts(&old)],
            "count to for_each" => Layout { repeat: KEYED, ..old.clone() },
            "keys renamed" => Layout { repeat: Repeat::ForEach('r'), ..old.clone() },
            _ => {
                let mut new = if kind == "keys leave and come" { old.clone() } else { self.renamed(&old) };
                new.items[0] = self.number();
                new
            }
        };
        [vec![old], vec![new]]
    }
}
