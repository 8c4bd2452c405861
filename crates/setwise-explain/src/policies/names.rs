//! What the name of an attribute says about policies, where its value cannot be seen or read.

use setwise_model::{Shape, Type};

/// The words that may follow `policy` in the name of an attribute that holds the document.
const DOCUMENT_WORDS: [&str; 9] =
    ["document", "documents", "json", "data", "text", "body", "content", "contents", "template"];
/// What a policy may be attached to.
const HOLDERS: [&str; 9] =
    ["role", "user", "group", "principal", "bucket", "queue", "topic", "target", "resource"];

/// Whether an attribute is named like one that holds a policy document: `assume_role_policy` and
/// `policy_json` are, `policy_arn` is not. In a type such as `aws_organizations_policy`, so is `content`.
pub(super) fn is_policy_name(name: &str, type_name: &str) -> bool {
    let is_policy = |word: &str| matches!(word, "policy" | "policies");
    let mut words = name.rsplit('_');
    match (words.next().unwrap_or_default(), words.next()) {
        // In a manifest, most names that merely end in `Policy` are settings, such as `restartPolicy`.
        (last, _) if is_policy(last) || last == "policyDocument" || last.ends_with("PolicyDocument") => true,
        (last, Some(before)) => is_policy(before) && DOCUMENT_WORDS.contains(&last),
        (only, None) => DOCUMENT_WORDS.contains(&only) && type_name.split('_').any(is_policy),
    }
}

/// Whether a value of this attribute, once it is known, may be or hold a policy document.
pub(super) fn may_hold_policy(name: &str, shape: &Shape, type_name: &str) -> bool {
    let is_text = |shape: &Shape| shape.is_schemaless() || matches!(shape.ty, Type::String);
    let inner = shape.innermost();
    (is_text(inner) && (is_policy_name(name, type_name) || name == "template_body"))
        || inner
            .fields()
            .iter()
            .any(|field| is_text(field.shape.innermost()) && is_policy_name(&field.name, ""))
}

/// Whether an attribute beside a policy says whom or what the policy applies to, as `role`,
/// `queue_url` and a template's `Roles` do.
pub(super) fn is_attachment(name: &str) -> bool {
    HOLDERS.iter().any(|holder| {
        let rest = name.split_at_checked(holder.len()).filter(|(head, _)| head.eq_ignore_ascii_case(holder));
        rest.is_some_and(|(_, rest)| {
            let rest = rest.trim_start_matches('_').trim_end_matches('s');
            ["", "name", "id", "arn", "url"].iter().any(|ending| rest.eq_ignore_ascii_case(ending))
        })
    })
}

/// Whether an attribute only describes what holds a policy.
pub(super) fn is_description(name: &str) -> bool {
    ["description", "comment", "tags", "tags_all"].iter().any(|word| name.eq_ignore_ascii_case(word))
}
