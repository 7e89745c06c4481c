//! Regular expressions, compiled when first used.

use regex::Regex;

/// Declares a lazy regular expression from pieces that are joined as they stand.
macro_rules! pattern {
    ($(#[$doc:meta])* $name:ident = $($piece:expr),+ $(,)?) => {
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::answer::pattern::compile(&[$($piece),+]));
    };
}
pub(super) use pattern;

/// `\s` is a space or a newline, the only white space in plain text. Classes and word boundaries are made
/// ASCII: Unicode ones are slow to compile, and slow to run on text with a single Greek letter in it.
pub fn compile(pieces: &[&str]) -> Regex {
    let source = pieces.concat().replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]").replace(r"\s", r"[ \n]");
    Regex::new(&source).expect("patterns are constants, and the tests use each")
}
