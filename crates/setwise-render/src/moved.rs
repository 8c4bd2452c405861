//! The `moved` blocks of a review.

use std::collections::BTreeSet;
use std::fmt::Write;

use setwise_explain::{Move, Review};
use setwise_model::is_unprintable;
use setwise_report::Object;

use crate::json::plan_name;
use crate::markdown::fenced;
use crate::{Format, printable};

/// Text that can be pasted into the root module. A block that would show a secret is left out.
pub fn moved(review: &Review, format: Format) -> String {
    let blocks = review.moves.iter().filter(|block| !block.hides_a_key);
    let mut out = String::new();
    if format == Format::Json {
        Object::write(&mut out, |object| {
            object.text("format_version", "1.0");
            object.objects("moved", blocks, |object, block| {
                object.text("from", &block.from);
                object.text("to", &block.to);
                plan_name(object, review, block.plan);
            });
        });
        return out + "\n";
    }
    let mut plan = None;
    for block in blocks {
        out.extend((!out.is_empty()).then_some('\n'));
        if plan.replace(block.plan) != Some(block.plan) && review.plans.len() > 1 {
            _ = writeln!(out, "# For {}\n", printable(&review.plans[block.plan].name));
        }
        write_block(&mut out, review, block);
    }
    if format == Format::Markdown && !out.is_empty() { fenced("hcl", &out) } else { out }
}

fn write_block(out: &mut String, review: &Review, block: &Move) {
    let edited: BTreeSet<&str> =
        block.renames.iter().flat_map(|&at| &review.renames[at].edited).map(String::as_str).collect();
    if !edited.is_empty() {
        let names = printable(&Vec::from_iter(edited).join(", "));
        _ = writeln!(out, "# Also edited: {names}. Plan again to see that this needs no replacement.");
    }
    _ = writeln!(out, "moved {{\n  from = {}\n  to   = {}\n}}", escaped(&block.from), escaped(&block.to));
}

/// With HCL's escapes for what a terminal would obey or hide.
fn escaped(address: &str) -> String {
    address
        .chars()
        .map(|c| if is_unprintable(c) { format!("\\U{:08x}", u32::from(c)) } else { c.into() })
        .collect()
}
