//! `setwise moved` as it is used: refactor, paste the blocks, and plan again.
//!
//! Each project holds one refactoring of every kind, all of one resource type, so that each is a decoy
//! for the others. `SETWISE_PROJECTS` sets how many there are, and `--nocapture` shows what was found.

mod generate;
mod layout;

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::project::Project;
use generate::{Generator, KINDS};
use layout::{Layout, ROLES};

/// For each kind of refactoring and of object, how many renames were found, and how many there were.
type Tally = BTreeMap<(&'static str, &'static str), [usize; 2]>;

/// For each object in the state, its address there and the one at which the plan keeps it, if it does.
fn fates(changes: &[Json]) -> BTreeMap<String, Option<String>> {
    let fate = |change: &Json| {
        let address = change["address"].as_str()?;
        let is_kept = !change["change"]["actions"].as_array()?.contains(&"delete".into());
        change["change"]["before"]["id"].as_str()?;
        Some((change["previous_address"].as_str().unwrap_or(address).into(), is_kept.then(|| address.into())))
    };
    changes.iter().filter_map(fate).collect()
}

fn refactor(seed: u64, tally: &mut Tally) {
    let mut generator = Generator::new(seed);
    let refactorings = KINDS.map(|kind| (kind, generator.refactoring(kind)));
    let side = |side: usize| -> Vec<Layout> {
        refactorings.iter().flat_map(|(_, sides)| sides[side].clone()).collect()
    };
    let project = Project::new(&layout::files(&side(0)), &layout::files(&side(1)));
    let without_blocks = fates(&project.changes());
    let blocks = project.setwise(&["moved"]);
    project.write("moved.tf", &blocks);
    let printed = project.tofu("plan -no-color -out=tfplan");
    assert!(!printed.contains("Warning:"), "seed {seed}:\n{printed}\n{blocks}");
    let with_blocks = fates(&project.changes());

    for (kind, [before, after]) in &refactorings {
        let true_addresses: BTreeMap<_, _> = after.iter().flat_map(Layout::objects).collect();
        for (layout, (object, address)) in
            before.iter().flat_map(|own| own.objects().map(move |object| (own, object)))
        {
            let (was_kept, kept, truth) =
                (&without_blocks[&address], &with_blocks[&address], true_addresses.get(&object));
            assert!(
                kept.is_none() || kept.as_ref() == truth,
                "seed {seed}: {address} goes to {kept:?}, not {truth:?}\n{blocks}"
            );
            assert!(
                was_kept.is_none() || kept.is_some(),
                "seed {seed}: {address} is now destroyed\n{blocks}"
            );
            if was_kept.is_none() && truth.is_some() {
                let class = if layout.is_named { object.1 } else { "nameless" };
                if kept.is_none() && matches!(class, "store" | "link") {
                    println!("seed {seed}: {address} is not moved to {truth:?}");
                }
                let [found, all] = tally.entry((kind, class)).or_default();
                (*found, *all) = (*found + usize::from(kept.is_some()), *all + 1);
            }
        }
    }
}

#[test]
fn pasted_blocks_keep_each_object_at_its_true_address() {
    let projects = std::env::var("SETWISE_PROJECTS").map_or(4, |count| count.parse().unwrap());
    let mut tally = Tally::new();
    (1..=projects).for_each(|seed| refactor(seed, &mut tally));

    let sum = |is_wanted: &dyn Fn(&str, &str) -> bool| {
        let rows = tally.iter().filter(|((kind, class), _)| is_wanted(kind, class));
        rows.fold([0, 0], |[found, all], (_, row)| [found + row[0], all + row[1]])
    };
    let classes = ROLES.into_iter().chain(["nameless"]);
    for kind in KINDS {
        let cells =
            classes.clone().map(|class| format!("{class} {:?}", sum(&|k, c| (k, c) == (kind, class))));
        println!("{kind}: {}", Vec::from_iter(cells).join(", "));
    }
    println!("in all: {:?}", sum(&|_, _| true));
    let [found, all] = sum(&|kind, class| matches!(class, "store" | "link") || kind == "module renamed");
    assert!(all > 0 && found == all, "only {found} of the {all} renames for which there is evidence");
}
