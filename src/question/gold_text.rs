//! A gold answer as benchmarks write it: at the end of the working, in LaTeX, or with a unit.

use std::sync::LazyLock;

use regex::Regex;

use super::number::WrittenNumber;
use super::unit;

/// Gives the value of a text that is one number, such as `3\sqrt{2}`, and nothing more. The reader of replies
/// does this, but lies in a layer above, so callers pass it in.
pub type NumberReader = fn(&str) -> Option<f64>;

const LONGEST_NUMBER: usize = 200;

/// Patterns of LaTeX that only styles a number or its unit, each with the plain text that replaces it.
const LATEX_STYLING: [(&str, &str); 10] = [
    (r",\\!|\\?\$|\\[()\[\]!]|\\(?:left|right|displaystyle)\b", ""),
    (r"\\[,;: ]|~", " "),
    (r"\{,\}", ","),
    (r"\^\{?\\circ\}?|\\degree", "°"),
    (r"\\%", "%"),
    (r"\\Omega", "Ω"),
    (r"\\cdot", "·"),
    (r"\\(?:text|textbf|textrm|mbox|mathrm) ?\{([^{}]*)\}", " $1"),
    (r"\\mu\s*", " μ"),
    (r"^\s*[A-Za-z] ?=|\.\s*$", ""),
];

/// The signs of a formula. A text without any is not worked out: it may be the date 2020-01-05 or the option "e".
const FORMULA: &str = r"[\\^√π¹²³⁰-⁹¼-¾⅐-⅞]|sqrt|\d ?\*?pi\b|\d \d+/\d|\d (?:thousand|[mb]illion)";

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a test compiles the pattern")
}

/// The result that a worked solution gives after `####`, or in its boxes. Boxes that differ make a list.
pub fn marked_result(working: &str) -> Option<String> {
    let result = working.rsplit_once("####").map_or("", |(_, result)| result.trim());
    if !result.is_empty() && !result.contains('\n') {
        return Some(result.into());
    }
    let after_commands = working.split("\\boxed").skip(1).chain(working.split("\\fbox").skip(1));
    let mut boxed: Vec<&str> = after_commands.filter_map(latex_argument).collect();
    boxed.dedup();
    if boxed.is_empty() { None } else { Some(boxed.join(", ")) }
}

/// Parses a LaTeX command's argument at the start of `text`: a braced group, or one digit.
fn latex_argument(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let Some(text) = text.strip_prefix('{') else {
        return text.split(['$', '\\']).next().filter(|digit| matches!(digit.as_bytes(), [b'0'..=b'9']));
    };
    let mut depth = 1;
    for (at, c) in text.char_indices() {
        match c {
            '{' => depth += 1,
            '}' if depth == 1 => return Some(text[..at].trim()),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The number in an answer.
#[derive(Debug, PartialEq, Eq)]
pub struct Numeral {
    /// The number as written, for [`WrittenNumber::parse`]: only the whole file tells its decimal mark.
    pub text: String,
    pub had_unit: bool,
}

/// Finds the number in `answer`. `None` unless the answer is one number, with at most a unit.
pub fn numeral(answer: &str, read_number: NumberReader) -> Option<Numeral> {
    static RULES: LazyLock<[(Regex, &str); LATEX_STYLING.len()]> =
        LazyLock::new(|| LATEX_STYLING.map(|(pattern, plain)| (compiled(pattern), plain)));
    if WrittenNumber::parse(answer).is_some() {
        return Some(Numeral { text: answer.into(), had_unit: false });
    }
    if answer.len() > LONGEST_NUMBER {
        return None;
    }
    let mut plain = answer.to_owned();
    for (styling, replacement) in RULES.iter() {
        plain = styling.replace_all(&plain, *replacement).into();
    }
    let text = plain.trim().trim_start_matches(['€', '£', '₹']);
    // The longest number first: "2 million" before "2".
    for (number, rest) in (1..=text.len()).rev().filter_map(|at| text.split_at_checked(at)) {
        if (rest.is_empty() || unit::follows(number, rest, answer))
            && let Some(number) = worked_out(number.trim(), read_number)
        {
            return Some(Numeral { text: number, had_unit: !rest.is_empty() || text != plain.trim() });
        }
    }
    None
}

/// A plain number as it is, or the value of a formula as a decimal.
fn worked_out(text: &str, read_number: NumberReader) -> Option<String> {
    static IS_FORMULA: LazyLock<Regex> = LazyLock::new(|| compiled(FORMULA));
    if WrittenNumber::parse(text).is_some() {
        return Some(text.into());
    }
    // In a reply, these make a decimal or a ratio. In a gold they are as often a list or a time.
    if text.contains([',', ':']) || !IS_FORMULA.is_match(text) {
        return None;
    }
    let value = read_number(text)?;
    let is_endless = value.fract() != 0.0 && format!("{value:e}").len() > 14;
    // Four decimals, or five digits of a small number, are far finer than the scoring.
    let decimals = 4 + (-value.abs().log10().floor()).max(0.0) as usize;
    Some(if is_endless { format!("{value:.decimals$}") } else { value.to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::answer::read_number;

    #[test]
    fn a_number_is_found_in_its_dress() {
        for (answer, text, had_unit) in [
            (r"\dfrac{3}{8}", "0.375", false),
            (r"$-\frac{1}{12}$", "-0.083333", false),
            (r"2\sqrt{5}", "4.4721", false),
            (r"\left(\frac{\pi}{2}\right)", "1.5708", false),
            (r"\$32,\!348", "32348", false),
            ("x = 7", "7", false),
            ("1½", "1.5", false),
            ("2 million", "2000000", false),
            (r"45^{\circ}", "45", true),
            (r"15\mbox{ cm}^2", "15", true),
            (r"\frac{1}{2} \text{ cups}", "0.5", true),
            ("8 (toy cars)", "8", true),
            ("25%", "25", true),
            ("9.8 m/s²", "9.8", true),
            ("37 °C", "37", true),
            ("€5", "5", true),
            ("1 200 kg", "1 200", true),
        ] {
            assert_eq!(
                numeral(answer, read_number),
                Some(Numeral { text: text.into(), had_unit }),
                "{answer}"
            );
        }
    }

    #[test]
    fn a_part_of_an_answer_is_not_taken_for_the_whole() {
        let answers = r"2 x|2m|3 or 4 m|about 5 m|5 m 30 cm|5 (or 6)|2 dozen|e|2020-01-05|12:30|52_8|3, 5|(1,2)|2(x)
            |1 \pm \sqrt{5}|2\sqrt{x}|\sqrt{2} + 3i|\frac{1}{2},5|x \in [0,4]|2\pi r|\frac{1}{2}x|3\text{i}
            |2 \text{ and } 3|\infty|45°30'|x^2|\begin{pmatrix} 1 \\ 2 \end{pmatrix}";
        for answer in answers.split('|') {
            assert_eq!(numeral(answer.trim(), read_number), None, "{answer}");
        }
    }

    #[test]
    fn the_result_of_a_working_is_marked() {
        assert_eq!(marked_result("2 + 3 = 5 pens\n#### 5\n").unwrap(), "5");
        assert_eq!(marked_result("#### Steps\nSo $\\boxed{\\frac{1}{2}}$.").unwrap(), r"\frac{1}{2}");
        assert_eq!([r"So $\boxed 3$.", r"\fbox{3}"].map(|text| marked_result(text).unwrap()), ["3", "3"]);
        assert_eq!(marked_result(r"\boxed{2} or \boxed{5}, so \boxed{5}").unwrap(), "2, 5");
        assert_eq!(["########", r"\boxed{2", "5"].map(marked_result), [None, None, None]);
    }
}
