//! Decides from names alone which providers a rule may be for, so that no other provider is started.

/// Whether a resource type that fits `pattern` could be of the provider `type_name`. Types begin
/// with their provider's name, or its first word: `google-beta` has `google_storage_bucket`.
pub(crate) fn may_name(pattern: &str, type_name: &str) -> bool {
    let first_word = type_name.split('-').next().unwrap_or_default();
    let stems = [first_word.into(), type_name.into(), type_name.replace('-', "")];
    stems.iter().any(|stem: &String| {
        let prefix = format!("{stem}_");
        let fits_start = pattern.split_once('*').is_some_and(|(start, _)| prefix.starts_with(start));
        fits_start || pattern.starts_with(&prefix) || pattern == stem
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_names_the_providers_whose_types_it_could_fit() {
        let providers = ["aws", "awscc", "google", "google-beta", "azure-preview", "http"];
        let cases: [(&str, &[&str]); 8] = [
            ("aws_s3_bucket", &["aws"]),
            ("aws*", &["aws", "awscc"]),
            ("google_*_rule", &["google", "google-beta"]),
            ("azurepreview_budget", &["azure-preview"]),
            ("http", &["http"]),
            ("vault_policy", &[]),
            ("*_bucket", &providers),
            ("*", &providers),
        ];
        for (pattern, expected) in cases {
            let named: Vec<&str> =
                providers.into_iter().filter(|provider| may_name(pattern, provider)).collect();
            assert_eq!(named, expected, "{pattern:?}");
        }
    }
}
