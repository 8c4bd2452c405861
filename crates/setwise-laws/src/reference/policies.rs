//! Evaluates IAM-style policies the slow way, on every request of a small universe.

use serde_json::Value as Json;

pub(crate) const ACTION_PATTERNS: [&str; 6] = ["s3:Get", "s3:Put", "s3:*", "*", "S3:G?t", "kms:*"];
pub(crate) const RESOURCE_PATTERNS: [&str; 8] =
    ["b/x", "b/*", "*", "b/x/*", "b/${user}/*", "b/${user}", "b/?", "*user*"];
pub(crate) const CONDITION_PATTERNS: [&str; 4] = ["x", "y", "x*", "${user}"];
pub(crate) const OPERATORS: [&str; 5] =
    ["StringEquals", "StringLike", "StringNotEquals", "StringNotLike", "StringEqualsIfExists"];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    action: &'static str,
    resource: &'static str,
    /// What `${user}` stands for.
    user: &'static str,
    /// The value of the condition key.
    team: Option<&'static str>,
}

fn universe() -> Vec<Access> {
    let mut all = Vec::new();
    for action in ["s3:get", "s3:got", "s3:put", "s3:list", "kms:sign", "iam:pass"] {
        for resource in ["b/x", "b/y", "b/yy", "b/x/1", "b/yy/1", "b/${user}", "b/${user}/1", "c/user", "c"] {
            for user in ["x", "yy"] {
                let teams = [None, Some("x"), Some("y"), Some("yy"), Some("xx"), Some("x*"), Some("${user}")];
                all.extend(teams.map(|team| Access { action, resource, user, team }));
            }
        }
    }
    all
}

fn is_like(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([b'*', rest @ ..], _) => (0..=text.len()).any(|skipped| is_like(rest, &text[skipped..])),
        ([own, rest @ ..], [other, more @ ..]) => (own == other || *own == b'?') && is_like(rest, more),
        _ => pattern.is_empty() && text.is_empty(),
    }
}

fn applies(statement: &Json, has_variables: bool, access: Access) -> bool {
    let any = |values: &Json, test: &dyn Fn(&str) -> bool| {
        let texts = values
            .as_array()
            .map_or(std::slice::from_ref(values), Vec::as_slice)
            .iter()
            .filter_map(Json::as_str);
        texts
            .into_iter()
            .any(|text| if has_variables { test(&text.replace("${user}", access.user)) } else { test(text) })
    };
    let part = |name: &str, negation: &str, test: &dyn Fn(&str) -> bool| match statement.get(name) {
        Some(values) => any(values, test),
        None => !any(&statement[negation], test),
    };
    let holds = |(operator, keys): (&String, &Json)| match access.team {
        None => operator.contains("Not") || operator.ends_with("IfExists"),
        Some(team) => {
            let test = |value: &str| {
                if operator.contains("Like") {
                    is_like(value.as_bytes(), team.as_bytes())
                } else {
                    value == team
                }
            };
            any(&keys["team"], &test) != operator.contains("Not")
        }
    };
    part("Action", "NotAction", &|pattern| {
        is_like(pattern.to_lowercase().as_bytes(), access.action.as_bytes())
    }) && part("Resource", "NotResource", &|pattern| is_like(pattern.as_bytes(), access.resource.as_bytes()))
        && statement["Condition"].as_object().into_iter().flatten().all(holds)
}

/// A request that the new policy allows and the old did not, or that only the old one denies.
pub(crate) fn newly_permitted(old: &Json, new: &Json) -> Option<Access> {
    universe().into_iter().find(|&access| {
        let has = |policy: &Json, effect: &str| {
            let mut statements = policy["Statement"].as_array().into_iter().flatten();
            statements
                .any(|own| own["Effect"] == effect && applies(own, policy["Version"] == "2012-10-17", access))
        };
        !has(new, "Deny") && (has(old, "Deny") || (has(new, "Allow") && !has(old, "Allow")))
    })
}
