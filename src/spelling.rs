//! The nearest right name for a misspelt one.

/// The name that is most like `word`, or `None` if no name is near enough for `word` to be a slip.
pub fn nearest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored = names.into_iter().map(|name| (strsim::normalized_damerau_levenshtein(&word, name), name));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// A word that names nothing. The message gives the nearest right name, or else all of them.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownName(String);

/// The error for a `word` that is none of the `names` of a `what`.
pub fn unknown<'a>(what: &str, word: &str, names: impl IntoIterator<Item = &'a str>) -> UnknownName {
    let names: Vec<&str> = names.into_iter().collect();
    UnknownName(match nearest(word, names.iter().copied()) {
        Some(name) => format!("unknown {what} \"{word}\"; did you mean \"{name}\"?"),
        None => format!("unknown {what} \"{word}\"; choose from {}", names.join(", ")),
    })
}

/// Writes a name in lower case, with `-` for `_` or a space.
pub fn normal(word: &str) -> String {
    word.trim().to_lowercase().replace(['_', ' '], "-")
}

/// Finds the item of `all` whose `name` is the [normal] form of `word`.
pub fn choose<T: Copy>(
    what: &str,
    word: &str,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, UnknownName> {
    let wanted = normal(word);
    let found = all.iter().copied().find(|&item| name(item) == wanted);
    found.ok_or_else(|| unknown(what, word, all.iter().map(|&item| name(item))))
}
