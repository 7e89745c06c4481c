//! Holds a number against the form in which the question asks for it.

use crate::answer::pattern::patterns;
use crate::answer::plain_text::PlainText;
use crate::answer::score::is_close;
use crate::answer::statement::Found;
use crate::answer::{Answer, sentence};
use crate::question::{Kind, Question};

patterns! {
    /// One term, whose power of ten is its last part.
    TIMES_POWER = r"^-?[^+\-]*?(?:[×x] ?10\^[{(]?|[0-9]e\+?)(-?\d+)[})]?$";
    NEXT_POWER = r"^ *[×x] ?10\^[{(]?-?\d+[})]?";
    /// As in "in units of 10^3 J" and "____ × 10^3".
    UNIT_POWER = r"(?:(?:_|\bis) ?×|\b(?:units?|multiples) of(?: ?[×x])?|\bunits?:|(?:\(|\b(?:answer|result|value) )in)",
        r" ?(?:10\^[{(]?|1e\+?)(-?\d+)";
    SCALED_LETTER = r"[ =(]([A-Za-z]) ?× ?10\^[{(]?(-?\d+)";
    ASKED_LETTER = r"\b(?:value of|[Ww]hat is|[Ff]ind) \|?([A-Za-z])\|?(?: ?[?.,]| is\b|$)";
    ROUNDING = r"^[^0-9]{0,30}?\bround(?:s|ed|ing)\b[a-z ,]{0,50}?(?:\b(?:to|is|gives|get)|[:=]) ?(-?\d+)",
        r"(?: ?[^ .,0-9]{1,3})?[).]*(?:$|\n)";
    DECIMAL = r"\d[.,]\d";
    ANSWER_LINE = r"^[^a-z0-9]*answer ?:";
}

/// Brings `found` into the form that the question asks for. `None` if the reply has yet to round its result.
pub fn in_asked_form(plain: &PlainText, found: Found, question: &Question) -> Option<Found> {
    let found = coefficient(plain, &found, question).unwrap_or(found);
    if question.kind != Kind::Integer {
        return Some(found);
    }
    match rounded(plain, &found) {
        None if is_unrounded(plain, &found) => None,
        None => Some(found),
        rounded => rounded,
    }
}

/// The length of the "× 10^3" that `text` starts with.
pub fn power_length(text: &str) -> Option<usize> {
    // Each `contains` in this file saves compiling a pattern that few replies need.
    if text.contains("10^") { Some(NEXT_POWER.find(text)?.len()) } else { None }
}

/// The power of ten that the question keeps out of its answer, if a reply with the `given` one has left it in.
fn asked_power(question: &Question, given: i32) -> Option<i32> {
    let plain = PlainText::new(&question.text);
    let text = plain.text(plain.all());
    if let Some(letter) = ASKED_LETTER.captures_iter(text).last()
        && let Some(scaled) = SCALED_LETTER.captures_iter(text).find(|scaled| scaled[1] == letter[1])
        && let Ok(asked) = scaled[2].parse::<i32>()
    {
        // With another power, the reply may be giving the letter's own value.
        return (asked == given).then_some(given);
    }
    let asked: i32 = UNIT_POWER.captures(plain.lower(plain.all()))?[1].parse().ok()?;
    (asked.signum() == given.signum()).then_some(asked)
}

/// Takes the question's own power of ten out of `found`. Asked for the y of "y × 10^-5", a reply that gives
/// 6.75 × 10^-5 or 6.75e-5 means 6.75. A reply that gives 6.75 × 10^2 has done that step itself.
fn coefficient(plain: &PlainText, found: &Found, question: &Question) -> Option<Found> {
    let Answer::Number(number) = found.answer else { return None };
    let text = plain.lower(found.range.clone());
    if !text.contains(['^', 'e']) {
        return None;
    }
    let given: i32 = TIMES_POWER.captures(text)?[1].parse().ok()?;
    let asked = asked_power(question, given)?;
    // Fewer digits than a float has, so that the division leaves no trace.
    let scaled: f64 = format!("{:.12e}", number / 10_f64.powi(asked)).parse().ok()?;
    scaled.is_finite().then(|| Found { answer: Answer::Number(scaled), ..found.clone() })
}

/// The integer that the reply rounds `found` to: the 7 of "6.93, which rounds to 7".
fn rounded(plain: &PlainText, found: &Found) -> Option<Found> {
    let Answer::Number(number) = found.answer else { return None };
    let end = found.range.end;
    let after = plain.lower(end..plain.len());
    let digits = if after.contains("round") { ROUNDING.captures(after)?.get(1)? } else { return None };
    let whole: f64 = digits.as_str().parse().ok()?;
    let range = end + digits.start()..end + digits.end();
    ((whole - number).abs() <= 0.5).then_some(Found { answer: Answer::Number(whole + 0.0), range })
}

/// Whether `found` is a result still to be rounded: a decimal that is not on the line that asked for an integer.
/// A fraction or a root is exact, and so is simply wrong.
fn is_unrounded(plain: &PlainText, found: &Found) -> bool {
    let start = found.range.start;
    matches!(found.answer, Answer::Number(number) if !is_close(number, number.round()))
        && DECIMAL.is_match(plain.text(found.range.clone()))
        && !ANSWER_LINE.is_match(plain.lower(sentence::start(plain, start)..start))
}
