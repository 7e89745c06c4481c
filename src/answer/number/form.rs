//! Holds a number against the form in which the question asks for it.

use super::expression::evaluate;
use crate::answer::pattern::pattern;
use crate::answer::plain::Plain;
use crate::answer::score::is_close;
use crate::answer::statement::Found;
use crate::answer::{Answer, sentence};
use crate::question::{Kind, Question};

pattern!(TIMES_POWER = r" ?[×x] ?10\^[{(]?(-?\d+)[})]?$");
pattern!(NEXT_POWER = r"^ *[×x] ?10\^[{(]?(-?\d+)[})]?");
pattern!(
    /// A power of ten that multiplies no number, as in "y × 10^3" or "in units of 10^3".
    FREE_POWER = r"(?:[^0-9 ] ?[×x]|\b(?:in|of|units?:?)|\() ?10\^[{(]?(-?\d+)",
);
pattern!(SCALED_LETTER = r"[ =(]([A-Za-z]) ?× ?10\^[{(]?(-?\d+)");
pattern!(ASKED_LETTER = r"\b(?:value of|[Ww]hat is|[Ff]ind) \|?([A-Za-z])\|?(?: ?[?.,]| is\b|$)");
pattern!(
    ROUNDING = r"^[^0-9]{0,30}?\bround(?:s|ed|ing)\b[a-z ,]{0,50}?(?:\b(?:to|is|gives|get)|[:=]) ?(-?\d+)",
    r"(?: ?[^ .,0-9]{1,3})?[).]*(?:$|\n)",
);
pattern!(DECIMAL = r"\d[.,]\d");
pattern!(ANSWER_LINE = r"^[^a-z0-9]*answer ?:");

/// `None` if the reply has yet to bring its result into that form.
pub fn in_asked_form(plain: &Plain, found: Found, question: &Question) -> Option<Found> {
    let found = coefficient(plain, &found, question).unwrap_or(found);
    if question.kind != Kind::Integer {
        return Some(found);
    }
    rounded(plain, &found).or_else(|| (!is_unrounded(plain, &found)).then_some(found))
}

/// The length of the "× 10^3" that `text` starts with, unless the question sets that power apart.
pub fn power_length(text: &str, question: &Question) -> Option<usize> {
    let power = text.contains("10^").then(|| NEXT_POWER.captures(text))??;
    let asked = Plain::new(&question.text);
    let is_set_apart = FREE_POWER.captures_iter(asked.lower(asked.all())).any(|free| free[1] == power[1]);
    (!is_set_apart).then(|| power[0].len())
}

/// Asked for the y of "y × 10^-5", a reply that gives 6.75 × 10^-5 means 6.75.
fn coefficient(plain: &Plain, found: &Found, question: &Question) -> Option<Found> {
    let text = plain.text(found.range.clone());
    if !text.contains("10^") {
        return None;
    }
    let power = TIMES_POWER.captures(text)?;
    let asked = Plain::new(&question.text);
    let asked = asked.text(asked.all());
    let letter = ASKED_LETTER.captures_iter(asked).last()?;
    SCALED_LETTER.captures_iter(asked).find(|scaled| scaled[1] == letter[1] && scaled[2] == power[1])?;
    let factor = text.strip_suffix(&power[0])?;
    let (number, _) = evaluate(factor)?;
    // The power may belong to the last term of a sum alone.
    let (scale, _) = evaluate(&format!("10^{{{}}}", &power[1]))?;
    let is_factor = matches!(found.answer, Answer::Number(whole) if is_close(whole / scale, number));
    let range = found.range.start..found.range.start + factor.len();
    is_factor.then_some(Found { answer: Answer::Number(number), range })
}

/// The 7 of "6.93, which rounds to 7".
fn rounded(plain: &Plain, found: &Found) -> Option<Found> {
    let (Answer::Number(number), end) = (&found.answer, found.range.end) else { return None };
    let after = plain.lower(end..plain.len());
    let digits = after.contains("round").then(|| ROUNDING.captures(after)?.get(1))??;
    let whole: f64 = digits.as_str().parse().ok()?;
    let range = end + digits.start()..end + digits.end();
    ((whole - number).abs() <= 0.5).then_some(Found { answer: Answer::Number(whole + 0.0), range })
}

/// A decimal stands for a result that is still to be rounded, unless it is on the line that asked for an
/// integer. A fraction or a root is exact, and so is simply wrong.
fn is_unrounded(plain: &Plain, found: &Found) -> bool {
    let start = found.range.start;
    matches!(found.answer, Answer::Number(number) if !is_close(number, number.round()))
        && DECIMAL.is_match(plain.text(found.range.clone()))
        && !ANSWER_LINE.is_match(plain.lower(sentence::start(plain, start)..start))
}
