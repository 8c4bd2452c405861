//! The `moved` blocks of a review.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Serialize;
use setwise_explain::{Move, Review};
use setwise_model::is_unprintable;
use setwise_report::json;

use crate::json::{FORMAT_VERSION, plan_name};
use crate::markdown::fenced;
use crate::{Format, printable};

#[derive(Serialize)]
struct Blocks<'r> {
    format_version: &'static str,
    moved: Vec<Block<'r>>,
}

#[derive(Serialize)]
struct Block<'r> {
    from: &'r str,
    to: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'r str>,
}

/// Text that can be pasted into the root module. A block that would show a secret is left out.
pub fn moved(review: &Review, format: Format) -> String {
    let blocks = review.moves.iter().filter(|block| !block.hides_a_key);
    if format == Format::Json {
        let moved =
            blocks.map(|own| Block { from: &own.from, to: &own.to, plan: plan_name(review, own.plan) });
        return json::to_string(&Blocks { format_version: FORMAT_VERSION, moved: moved.collect() }) + "\n";
    }
    let mut out = String::new();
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
    if block.is_implied {
        out.push_str("# Terraform makes this move by itself, but not beside the other blocks.\n");
    } else if block.renames.is_empty() {
        out.push_str("# With the block above: one block without a key would move the whole resource.\n");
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
