//! The nearest valid name, for an error message.

/// Longer text is no misspelling of any name, and comparing it would be slow.
const LONGEST_NAME: usize = 200;

/// The candidate nearest to `wrong`, with its distance in edits.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(usize, &'a str)> {
    let comparable = |name: &&str| name.len().max(wrong.len()) <= LONGEST_NAME;
    candidates.into_iter().filter(comparable).map(|name| (strsim::osa_distance(wrong, name), name)).min()
}

/// A clause that suggests the nearest candidate, or nothing if there is none.
pub fn did_you_mean<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(wrong, candidates) {
        Some((distance, name)) if distance <= 1 + wrong.len() / 2 => format!("; did you mean `{name}`?"),
        Some((_, name)) => format!("; the nearest is `{name}`"),
        None => String::new(),
    }
}
