//! A user's text inside a message.

const LONGEST: usize = 60;
const MOST_LISTED: usize = 12;

/// Puts `text` in quotes, on one line, shortened and without control characters.
pub fn quote(text: &str) -> String {
    let mut chars = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = chars.by_ref().take(LONGEST).collect();
    format!("\"{shown}{}\"", if chars.next().is_some() { "…" } else { "" })
}

/// Quotes the first few `texts`, and counts the rest.
pub fn quote_all(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut texts = texts.into_iter();
    let shown: Vec<_> = texts.by_ref().take(MOST_LISTED).map(|text| quote(text.as_ref())).collect();
    match texts.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
