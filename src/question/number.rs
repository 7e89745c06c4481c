//! A gold answer that is a number, as people and spreadsheets write one.

use unicode_normalization::UnicodeNormalization;

const UNITS: &str = "m km cm mm µm μm nm pm Å g kg mg u s ms min h Hz kHz MHz N J kJ cal kcal eV keV MeV W kW Pa kPa \
                     atm bar K mol M L mL A mA V mV C F T Ω ohm rad dB";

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
        let text = tidy(text);
        let number = Self { point: read(&text, '.', ','), comma: read(&text, ',', '.') };
        (number.point.is_some() || number.comma.is_some()).then_some(number)
    }

    /// The number of "25%", "€5" or "9.8 m/s²".
    pub fn without_unit(text: &str) -> Option<&str> {
        let text = text.trim();
        // A word may be a multiplier, and a lone letter a variable.
        let is_unit = |unit: &str| {
            let name = unit.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            unit.starts_with(['%', '°', '€', '£', '$']) || UNITS.split(' ').any(|known| known == name)
        };
        let spaced = text.rsplit_once(' ').filter(|(_, unit)| is_unit(unit)).map(|(number, _)| number);
        let number = spaced.unwrap_or(text.trim_end_matches(['%', '°']).trim_start_matches(['€', '£']));
        (number != text && Self::parse(number).is_some()).then_some(number)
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
    /// decimal commas. The error gives both readings.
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
            (point, comma) => Ok(point.or(comma).unwrap_or_default()),
        }
    }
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
    fn only_a_known_unit_is_taken_off() {
        for (text, number) in
            [("25%", "25"), ("9.8 m/s²", "9.8"), ("37 °C", "37"), ("€5", "5"), ("1 200 kg", "1 200")]
        {
            assert_eq!(Number::without_unit(text), Some(number));
        }
        for text in ["25", "2 million", "2 x", "2 π", "3 or 4 m", "about 5 m"] {
            assert_eq!(Number::without_unit(text), None, "{text}");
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
