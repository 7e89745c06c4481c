//! A cell's number as its format shows it, except that no digit is rounded away.

const LARGEST_DENOMINATOR: u32 = 999;

/// Writes `number` in `format`, which is a spreadsheet's format code such as `0.0 "kg"`.
pub fn shown(number: f64, format: &str) -> String {
    let FormatParts { before, digits, after } = split(format);
    // Typing 25% stores 0.25.
    let (number, percent) = if digits.contains('%') { (number * 100.0, "%") } else { (number, "") };
    let size = number.abs();
    let text = if digits.contains('/') { fraction(size) } else { None };
    let text = text.unwrap_or_else(|| padded(general(size), &digits));
    let sign = if number < 0.0 { "-" } else { "" };
    format!("{sign}{}{text}{percent}{}", before.trim_start(), after.trim_end())
}

/// A format's marks for the number itself, and its text before and after them.
struct FormatParts {
    before: String,
    digits: String,
    after: String,
}

/// Splits the first section of a format, which is the one for positive numbers.
fn split(format: &str) -> FormatParts {
    let (mut before, mut digits, mut after) = (String::new(), String::new(), String::new());
    let format = format.replace("General", "#");
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        let text = if digits.is_empty() { &mut before } else { &mut after };
        match c {
            ';' => break,
            '"' => text.extend(chars.by_ref().take_while(|&c| c != '"')),
            '\\' => text.extend(chars.next()),
            // Padding as wide as the next character.
            '_' | '*' => drop(chars.next()),
            // A colour, a condition, or a currency as in [$€-407].
            '[' => {
                let inside: String = chars.by_ref().take_while(|&c| c != ']').collect();
                text.extend(inside.strip_prefix('$').and_then(|currency| currency.split('-').next()));
            }
            '0'..='9' | '#' | '?' | '.' | ',' | '/' | '%' | 'E' | 'e' | '+' | '-' | '@' => digits.push(c),
            _ => text.push(c),
        }
    }
    FormatParts { before, digits, after }
}

/// Writes a number to the 15 digits that a spreadsheet shows, which hides the noise in 0.1 + 0.2.
fn general(size: f64) -> String {
    let size = format!("{size:.14e}").parse().unwrap_or(size);
    if size == 0.0 || (1e-9..1e15).contains(&size) { size.to_string() } else { format!("{size:e}") }
}

/// Adds the zeros that a format's `digits` put before and after the number.
fn padded(text: String, digits: &str) -> String {
    if text.contains('e') || digits.contains(['E', 'e', '/']) {
        return text;
    }
    let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
    let (left, right) = digits.split_once('.').unwrap_or((digits, ""));
    let [left, right] = [left, right].map(|marks| marks.matches('0').count());
    format!("{whole:0>left$}.{decimals:0<right$}").trim_end_matches('.').into()
}

fn fraction(size: f64) -> Option<String> {
    let is_whole = |number: f64| (number - number.round()).abs() < 1e-9;
    let below = (1..=LARGEST_DENOMINATOR).map(f64::from).find(|below| is_whole(size * below))?;
    (below > 1.0).then(|| format!("{}/{below}", (size * below).round()))
}

#[cfg(test)]
mod tests {
    use super::shown;

    #[test]
    fn a_format_adds_to_a_number_and_takes_nothing_away() {
        for (number, format, expected) in [
            (0.1 + 0.2, "General", "0.3"),
            (6.02e23, "0.00E+00", "6.02e23"),
            (0.07, "0%", "7%"),
            (0.255, "0%", "25.5%"),
            (5.0, r#"0" kg""#, "5 kg"),
            (-2.0, r"General\ \m", "-2 m"),
            (5.5, r##"_("$"* #,##0.00_);_("$"* \(#,##0.00\)"##, "$5.50"),
            (1200.0, r"#,##0.00\ [$€-407]", "1200.00 €"),
            (10.0, "0000", "0010"),
            (2.345, "[Red]0.0", "2.345"),
            (1.0 / 3.0, "# ?/?", "1/3"),
            (2.0, "# ??/??", "2"),
            (7.0, "@", "7"),
        ] {
            assert_eq!(shown(number, format), expected, "{format}");
        }
    }
}
