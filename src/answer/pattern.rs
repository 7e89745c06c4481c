//! Regular expressions, compiled when first used.

use regex::Regex;
use regex_automata::meta;
use regex_automata::util::syntax;

const VALID: &str = "patterns are constants, and the tests use each";

/// Declares lazy regular expressions, each as `NAME = PIECE, PIECE;`. The pieces are joined as they stand.
macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $($piece:expr),+;)+) => {$(
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::answer::pattern::compile(&[$($piece),+]));
    )+};
}
pub(super) use patterns;

/// Like `patterns!`, for long lists of phrases that every text is searched for, even before the first frame.
macro_rules! phrases {
    ($($(#[$doc:meta])* $name:ident = $($piece:expr),+;)+) => {$(
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex_automata::meta::Regex> =
            std::sync::LazyLock::new(|| $crate::answer::pattern::compile_quickly(&[$($piece),+]));
    )+};
}
pub(super) use phrases;

/// Joins the pieces of a pattern. `\s` becomes a space or a newline, the only white space in plain text. Classes and
/// word boundaries become ASCII: Unicode ones are slow to compile, and slow on text with a single Greek letter in it.
fn source(pieces: &[&str]) -> String {
    pieces.concat().replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]").replace(r"\s", r"[ \n]")
}

pub fn compile(pieces: &[&str]) -> Regex {
    Regex::new(&source(pieces)).expect(VALID)
}

/// Compiles without a search table for the phrases, which takes longer to build than it saves. `(?-u:…)` may hold
/// a negated class, which then counts bytes and compiles far sooner; a match must not end in such a class.
pub fn compile_quickly(pieces: &[&str]) -> meta::Regex {
    meta::Regex::builder()
        .configure(meta::Config::new().auto_prefilter(false).onepass(false).dfa(false))
        .syntax(syntax::Config::new().utf8(false))
        .build(&source(pieces))
        .expect(VALID)
}
