//! Tells a unit from a variable, a multiplier or a second number.

const SYMBOLS: &str = "m km cm mm µm μm nm pm Å g kg mg u s ms min h Hz kHz MHz N J kJ cal kcal eV keV MeV W kW MW \
                       mW Pa kPa atm bar K mol M L mL A mA V mV C F T Ω ohm rad dB ft mph";
const WORDS: &str = "per square cubic units metres meters grams litres liters seconds minutes hours days years \
                     degrees percent dollars cents feet inches miles";

/// Whether every word starts with a known unit, as in "9.8 m/s²" or "kJ per mol".
pub fn is_known(text: &str) -> bool {
    let is_unit = |word: &str| {
        let name = word.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        word.starts_with(['%', '°', '€', '£', '/', '·'])
            || SYMBOLS.split(' ').chain(WORDS.split(' ')).any(|known| known == name)
    };
    !text.trim().starts_with(['/', '·']) && text.split_whitespace().all(is_unit)
}

/// Whether `rest` is the unit of `number`. Any words count as a unit if they are in brackets, or if `answer`,
/// from which both were cut, has LaTeX for plain text.
pub fn follows(number: &str, rest: &str, answer: &str) -> bool {
    let starts_number = |word: &str| word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    if rest.starts_with(char::is_whitespace)
        || rest.contains(['+', '=', '<', '>', '±', '\\'])
        || rest.split([' ', '(', '[', '°', '%']).any(starts_number)
    {
        return false;
    }
    // A lone letter may be a variable.
    let is_letter = rest.chars().take_while(|c| c.is_alphabetic()).count() == 1;
    let is_spaced = number.ends_with(char::is_whitespace);
    let is_bracketed = rest.starts_with(['(', '[']) && rest.ends_with([')', ']']);
    let is_set_as_text = ["\\text", "\\mbox", "\\mathrm"].iter().any(|command| answer.contains(command));
    let is_worded = is_set_as_text && !is_letter && rest.starts_with(char::is_alphabetic);
    if is_spaced { is_bracketed || is_worded || is_known(rest) } else { !is_letter && is_known(rest) }
}

/// Counts the units in `text` with the prefix M, which only its case tells from milli: MW and mW.
pub fn count_mega_units(text: &str) -> usize {
    let prefixed = text.split(|c: char| !c.is_alphabetic()).filter_map(|word| word.strip_prefix('M'));
    prefixed.filter(|rest| SYMBOLS.split(' ').any(|symbol| symbol.eq_ignore_ascii_case(rest))).count()
}
