//! A gold answer that is a number, as people and spreadsheets write one.

use unicode_normalization::UnicodeNormalization;

/// The mark before the decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

/// What a text means under each decimal mark, as a plain decimal number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Number {
    point: Option<String>,
    comma: Option<String>,
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > 100 {
            return None;
        }
        let text = tidy(&narrowed(text).unwrap_or_else(|| text.into()));
        let number = Self { point: read(&text, '.', ','), comma: read(&text, ',', '.') };
        (number.point.is_some() || number.comma.is_some()).then_some(number)
    }

    /// The mark that this number proves its file to use.
    pub fn mark(&self) -> Option<Mark> {
        match (&self.point, &self.comma) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }

    /// `mark` is what the file's other numbers prove. It settles "1,234"; "1.234" is in doubt only among
    /// decimal commas, and "2,5" among decimal points. The error gives both readings.
    pub fn resolve(&self, mark: Option<Mark>) -> Result<&str, String> {
        match (self.point.as_deref(), self.comma.as_deref()) {
            (Some(point), Some(comma)) if point != comma => match (mark, point.contains('.')) {
                (Some(Mark::Point), _) | (None, true) => Ok(point),
                (Some(Mark::Comma), false) => Ok(comma),
                _ => {
                    let (whole, decimal) = if point.contains('.') { (comma, point) } else { (point, comma) };
                    Err(format!("may be {whole} or {decimal}; write {whole} or {decimal}0"))
                }
            },
            (None, Some(comma)) if mark == Some(Mark::Point) => Err(format!(
                "may be a list, since other answers have a decimal point; if it is one number, write {comma}"
            )),
            (point, comma) => Ok(point.or(comma).unwrap_or_default()),
        }
    }
}

/// The 0.1 that became 0.10000000149011612 by being stored in 32 bits.
pub fn narrowed(text: &str) -> Option<String> {
    let wide: f64 = (text.len() > 12 && text.contains('.')).then(|| text.trim().parse().ok())??;
    let short = format!("{:e}", wide as f32);
    let digits = short.bytes().take_while(|byte| *byte != b'e').filter(u8::is_ascii_digit).count();
    let meant: f64 = short.parse().ok()?;
    // A whole number such as 2^43 fits 32 bits by itself.
    let is_whole = wide.fract() == 0.0 && wide.abs() < 1e16;
    (f64::from(wide as f32) == wide && meant != wide && digits <= 7 && !is_whole)
        .then(|| serde_json::Value::from(meant).to_string())
}

/// Plain ASCII, with a power of ten as `e`.
fn tidy(text: &str) -> String {
    let mut marked = String::new();
    let mut raised = false;
    for c in text.trim().trim_matches('$').chars() {
        // Normalising alone would turn 10² into 102, and 1½ into 11/2.
        let is_raised = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺".contains(c);
        if is_raised && !raised {
            marked.push('^');
        } else if matches!(c, '¼'..='¾' | '⅐'..='⅞') {
            marked.push(' ');
        }
        raised = is_raised;
        marked.push(c);
    }
    let plain = marked.nfkc().collect::<String>().replace(['−', '–'], "-").replace('⁄', "/").to_lowercase();
    let power = plain.split_once("10^").and_then(|(factor, exponent)| {
        let factor =
            ["×", "x", "*", "·", "\\times"].iter().find_map(|by| factor.trim_end().strip_suffix(by))?;
        Some(format!("{}e{}", factor.trim(), exponent.trim_matches(['{', '}', '(', ')'])))
    });
    power.unwrap_or_else(|| plain.trim().to_owned())
}

fn read(text: &str, mark: char, grouping: char) -> Option<String> {
    let value = |text: &str| decimal(text.trim(), mark, grouping)?.parse::<f64>().ok();
    let computed = if let Some((above, below)) = text.split_once('/') {
        // "1 125/250" is not 1125 over 250.
        (!above.trim().contains(' ')).then_some(value(above)? / value(below)?)?
    } else if let Some((factor, exponent)) = text.split_once('e') {
        format!("{}e{}", decimal(factor, mark, grouping)?, exponent.parse::<i16>().ok()?).parse().ok()?
    } else {
        return decimal(text, mark, grouping);
    };
    computed.is_finite().then(|| computed.to_string())
}

fn decimal(text: &str, mark: char, grouping: char) -> Option<String> {
    let (sign, text) = match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, decimals) = text.split_once(mark).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([grouping, ' ', '\'', '’']).collect();
    let (first, rest) = groups.split_first()?;
    let well_grouped = rest.is_empty()
        || ((1..=3).contains(&first.len()) && !first.starts_with('0') && rest.iter().all(|g| g.len() == 3));
    let whole = groups.concat();
    let all_digits = whole.chars().chain(decimals.chars()).all(|c| c.is_ascii_digit());
    (well_grouped && all_digits).then_some(())?;
    match (whole.as_str(), decimals) {
        ("", "") => None,
        (_, "") => Some(format!("{sign}{whole}")),
        ("", _) => Some(format!("{sign}0.{decimals}")),
        _ => Some(format!("{sign}{whole}.{decimals}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(text: &str, mark: Option<Mark>) -> Result<String, String> {
        Number::parse(text).unwrap().resolve(mark).map(String::from)
    }

    #[test]
    fn numbers_become_plain_decimals_in_their_own_digits() {
        for (text, expected) in [
            ("1.00", "1.00"),
            ("+7", "7"),
            ("−14,6", "-14.6"),
            ("0,125", "0.125"),
            ("1.234", "1.234"),
            (".5", "0.5"),
            ("1,234.5", "1234.5"),
            ("1.234,5", "1234.5"),
            ("1,234,567", "1234567"),
            ("18\u{a0}900", "18900"),
            ("４２", "42"),
            ("1.5E+03", "1500"),
            ("2,5e-2", "0.025"),
            ("3 × 10⁸", "300000000"),
            ("$2 \\times 10^{-2}$", "0.02"),
            ("3/4", "0.75"),
            ("½", "0.5"),
            ("2.299999952316284", "2.3"),
            ("0.3333333333333333", "0.3333333333333333"),
            ("8796093022208.0", "8796093022208.0"),
        ] {
            assert_eq!(plain(text, None).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn other_texts_are_not_numbers() {
        for text in ["", "-", "NaN", "inf", "1e999", "1/0", "2 m", "1,2,3", "1 2", "10²", "1½", "50%", "e"]
        {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }

    #[test]
    fn three_digits_after_a_comma_need_the_rest_of_the_file() {
        assert_eq!(plain("1,234", Some(Mark::Point)).unwrap(), "1234");
        assert_eq!(plain("1,234", Some(Mark::Comma)).unwrap(), "1.234");
        assert_eq!(plain("1,234", None).unwrap_err(), "may be 1234 or 1.234; write 1234 or 1.2340");
        assert!(plain("1.234", Some(Mark::Comma)).is_err());
    }
}
