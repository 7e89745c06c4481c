//! Finds the backslashes in a TOML file's double quotes that were probably not meant as escapes.
//!
//! TOML reads `"\nu"` as a line break and a `u`, and `"\theta"` as a tab and `heta`. Some texts can be meant
//! either way, so none is guessed at: the file is refused, and the message gives a spelling for each meaning.

use std::sync::LazyLock;

use regex::Regex;
use toml_parser::lexer::TokenKind;

use crate::text;

/// LaTeX commands that start like a line break or a tab, beyond those that `text` draws.
const MORE_COMMANDS: &str = "natural ncong newcommand newline newpage ngeqslant ngtr nleftarrow nLeftarrow \
    nleftrightarrow nLeftrightarrow nleqslant nless nolinebreak nparallel nprec nrightarrow nRightarrow nsim \
    nsucc nsupseteq nvdash nwarrow tableofcontents textheight textwidth tiny toprule";

/// Commands that also read as a line break and the start of a line, as in `\ne.g.`, `\ni) first` or `\nmid-point`.
const ALSO_LINE_STARTS: [&str; 7] = ["ne", "neg", "neq", "nexists", "ni", "nmid", "num"];

const USE_SINGLE_QUOTES: &str = "put the text in single quotes, ' or '''";

/// A backslash that was probably not meant as an escape.
pub struct Doubt {
    /// Where the backslash is in the file, in bytes.
    pub offset: usize,
    /// The character that TOML reads there. `None` if the backslash starts no valid escape.
    reading: Option<char>,
    /// The cause and the next step, which quote nothing but LaTeX, since the text may be an API key.
    pub cause: String,
}

/// Every doubtful backslash of a TOML file, in order.
pub fn doubts(toml: &str) -> Vec<Doubt> {
    let mut found = Vec::new();
    for token in toml_parser::Source::new(toml).lex() {
        if !matches!(token.kind(), TokenKind::BasicString | TokenKind::MlBasicString) {
            continue;
        }
        let start = token.span().start();
        let string = &toml[start..token.span().end()];
        let mut escape_end = 0;
        for (at, _) in string.match_indices('\\') {
            if at < escape_end {
                continue;
            }
            escape_end = at + 2;
            if let Some(doubt) = doubt_at(string, at) {
                found.push(Doubt { offset: start + at, ..doubt });
            }
        }
    }
    found
}

/// Spells each doubtful escape as `\uXXXX`, so that a text whose meaning is settled is not refused: a text that a
/// program wrote, or that a stored variant ran with.
pub fn with_escapes_spelt_out(toml: &str) -> String {
    let mut spelt = toml.to_owned();
    for doubt in doubts(toml).iter().rev() {
        if let Some(reading) = doubt.reading {
            let length = if toml[doubt.offset..].starts_with(r"\x") { 4 } else { 2 };
            spelt.replace_range(doubt.offset..doubt.offset + length, &spelt_out(reading));
        }
    }
    spelt
}

fn spelt_out(character: char) -> String {
    format!(r"\u{:04X}", u32::from(character))
}

/// Judges the backslash at byte `at` of a `string` that still has its quotes.
fn doubt_at(string: &str, at: usize) -> Option<Doubt> {
    let (before, after) = (&string[..at], &string[at + 1..]);
    let letters = after.bytes().take_while(u8::is_ascii_alphabetic).count();
    let (word, rest) = after.split_at(letters);
    let is_command = text::is_latex_command(word) || MORE_COMMANDS.split(' ').any(|command| command == word);
    let is_word = letters > 1 && word.bytes().all(|letter| letter.is_ascii_lowercase());
    let hex = |digits: usize| char::from_u32(u32::from_str_radix(after.get(1..=digits)?, 16).ok()?);
    // A tab before a word is at home in a stop sequence, and not in a sentence or a formula.
    let is_prose = || string.contains([' ', '$', '{']);

    let first = after.chars().next()?;
    let (reading, name, is_doubtful) = match first {
        'n' => ('\n', "a line break", is_command && !starts_a_line(before, word, rest)),
        't' => ('\t', "a tab", is_command || (is_word && is_prose() && !indents_a_line(before, rest))),
        'r' => ('\r', "a carriage return", is_command || (is_word && is_prose())),
        'b' => ('\u{8}', "a backspace", letters > 1),
        'f' => ('\u{c}', "a form feed", letters > 1),
        'e' => ('\u{1b}', "a control character", letters > 1),
        'x' if hex(2).is_some() => (hex(2)?, "a character's code", is_word && letters > 3),
        '\\' => ('\\', "one backslash", ends_a_row(string, before, &after[1..])),
        'u' if hex(4).is_some() => return None,
        'U' if hex(8).is_some() => return None,
        '"' | '\n' | '\r' => return None,
        ' ' | '\t' if after.trim_start_matches([' ', '\t']).starts_with(['\n', '\r']) => return None,
        _ => {
            let example = if is_command { format!(r", and \{word} is none") } else { String::new() };
            let cause =
                format!("a backslash in double quotes starts an escape{example}; {USE_SINGLE_QUOTES}");
            return Some(Doubt { offset: at, reading: None, cause });
        }
    };
    if !is_doubtful {
        return None;
    }
    let problem = if is_command { format!(r"\{word} starts with") } else { format!(r"\{first} is read as") };
    let cause = format!(
        "in double quotes, {problem} {name}; for LaTeX or a path, {USE_SINGLE_QUOTES}; for {name}, write {}",
        spelt_out(reading)
    );
    Some(Doubt { offset: at, reading: Some(reading), cause })
}

/// Whether what follows the `command` shows that its `\n` is a line break after all.
fn starts_a_line(before: &str, command: &str, rest: &str) -> bool {
    static NO_OPERAND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:[.,:)']| *=)").expect("a valid pattern"));
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[ -][a-zA-Z]{2}").expect("a valid pattern"));
    if !ALSO_LINE_STARTS.contains(&command) {
        return false;
    }
    // In a formula, letters after the command are its operand.
    let is_set_off = rest.starts_with(' ') && before.ends_with([' ', '$']);
    NO_OPERAND.is_match(rest) || (WORD.is_match(rest) && !is_set_off && !is_in_formula(before, rest))
}

/// Whether a `\t` and a word that is no known command are the indentation and the first word of a line.
fn indents_a_line(before: &str, rest: &str) -> bool {
    let line = before.trim_end_matches(r"\t");
    let is_at_start = line.ends_with(r"\n") || line.ends_with('\n');
    is_at_start && !rest.starts_with('{') && !is_in_formula(before, rest)
}

/// Whether the place between `before` and `rest` is inside `$…$` or `$$…$$`.
fn is_in_formula(before: &str, rest: &str) -> bool {
    let is_display = before.matches("$$").count() % 2 == 1;
    (is_display || before.matches('$').count() % 2 == 1) && rest.contains('$')
}

/// Whether a `\\` is LaTeX's end of a row: it stands alone in a formula, whose writer doubles no other backslash.
fn ends_a_row(string: &str, before: &str, rest: &str) -> bool {
    static DOUBLED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\\\[a-zA-Z\\]").expect("a valid pattern"));
    let stands_alone = before.ends_with(char::is_whitespace) && rest.starts_with(char::is_whitespace);
    stands_alone && string.contains(['$', '&']) && !DOUBLED.is_match(string)
}
