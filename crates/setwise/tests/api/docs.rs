//! The library's page quotes the examples. The documentation tests compile and run what it quotes.

const PAGE: &str = include_str!("../../../../docs/library.md");

#[test]
fn the_page_quotes_each_example_whole() {
    let examples = [
        include_str!("../../examples/hash_a_set.rs"),
        include_str!("../../examples/pair_elements.rs"),
        include_str!("../../examples/drop_zeros.rs"),
        include_str!("../../examples/reconcile_a_read.rs"),
    ];
    for example in examples {
        let (title, program) = example.split_once("\n\n").unwrap();
        assert!(PAGE.contains(&format!("```rust\n{program}```")), "docs/library.md differs from: {title}");
    }
}
