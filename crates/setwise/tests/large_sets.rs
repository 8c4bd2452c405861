//! The SDK's order for sets that are hashed in batches, on threads, and dealt into buckets.

use serde_json::{Value as Json, json};
use setwise::Schema;
use setwise::sdk::{Hasher, hash_string};

fn schema() -> Schema {
    Schema::from_json(r#"{"attributes": {"s": {"type": ["set", "string"], "sensitive": true}}}"#).unwrap()
}

#[test]
fn a_set_of_any_size_is_listed_by_its_codes_as_text_without_repeats() {
    for size in [0, 1, 16, 17, 590, 600, 4096, 4097, 20_000] {
        let member = |n: usize| (n % 7 != 3).then(|| format!("member-{}", n % (1 + size * 9 / 10)));
        let members: Vec<Option<String>> = (0..size).map(member).collect();
        let mut expected: Vec<u32> =
            members.iter().flatten().map(|text| hash_string(&format!("{text};"))).collect();
        expected.sort_by_cached_key(u32::to_string);
        expected.dedup();

        let value = schema().read_json(json!({"s": members}).to_string()).unwrap();
        let set = Hasher::new(value.get("s").unwrap()).unwrap().set(value.get("s").unwrap()).unwrap();
        assert!(set.codes().eq(expected.iter().copied()), "{size}");
        assert!(
            set.list().map(|member| hash_string(&format!("{};", member.as_str().unwrap()))).eq(expected),
            "{size}"
        );
        assert!(!format!("{set:?}").contains("member"), "{size}");
    }
}

#[test]
fn the_error_is_that_of_the_first_element_that_has_one() {
    let member = |n: usize| if n >= 5000 { json!({"$unknown": true}) } else { json!(n.to_string()) };
    let value =
        schema().read_json(json!({"s": (0..20_000).map(member).collect::<Json>()}).to_string()).unwrap();
    let error = Hasher::new(value.get("s").unwrap()).unwrap().set(value.get("s").unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "[5000]: the SDK cannot hash an unknown value");
}
