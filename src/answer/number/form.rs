//! Holds a number against the form in which the question asks for it.

use crate::answer::pattern::pattern;
use crate::answer::plain::Plain;
use crate::answer::score::is_close;
use crate::answer::statement::Found;
use crate::answer::{Answer, sentence};
use crate::question::{Kind, Question};

pattern!(
    /// One term, whose power of ten is its last part.
    TIMES_POWER = r"^-?[^+\-]*?(?:[×x] ?10\^[{(]?|[0-9]e\+?)(-?\d+)[})]?$",
);
pattern!(NEXT_POWER = r"^ *[×x] ?10\^[{(]?-?\d+[})]?");
pattern!(
    /// As in "in units of 10^3 J" and "____ × 10^3".
    UNIT_POWER = r"(?:(?:_|\bis) ?×|\b(?:units?|multiples) of(?: ?[×x])?|\bunits?:|(?:\(|\b(?:answer|result|value) )in)",
    r" ?(?:10\^[{(]?|1e\+?)(-?\d+)",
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

/// The length of the "× 10^3" that `text` starts with.
pub fn power_length(text: &str) -> Option<usize> {
    text.contains("10^").then(|| NEXT_POWER.find(text))?.map(|power| power.len())
}

/// The power of ten that the question keeps out of its answer, if a reply with the `given` one has left it in.
fn asked_power(question: &Question, given: i32) -> Option<i32> {
    let plain = Plain::new(&question.text);
    let text = plain.text(plain.all());
    let of_letter = ASKED_LETTER.captures_iter(text).last().and_then(|asked| {
        SCALED_LETTER.captures_iter(text).find(|scaled| scaled[1] == asked[1])?[2].parse::<i32>().ok()
    });
    let of_unit = || UNIT_POWER.captures(plain.lower(plain.all()))?[1].parse::<i32>().ok();
    match of_letter {
        // With another power, the reply may be giving the letter's own value.
        Some(asked) => (asked == given).then_some(given),
        None => of_unit().filter(|asked| asked.signum() == given.signum()),
    }
}

/// Asked for the y of "y × 10^-5", a reply that gives 6.75 × 10^-5 or 6.75e-5 means 6.75. One that gives
/// 6.75 × 10^2 has done that step itself.
fn coefficient(plain: &Plain, found: &Found, question: &Question) -> Option<Found> {
    let (Answer::Number(number), text) = (&found.answer, plain.lower(found.range.clone())) else {
        return None;
    };
    let given: i32 = text.contains(['^', 'e']).then(|| TIMES_POWER.captures(text))??[1].parse().ok()?;
    let asked = asked_power(question, given)?;
    // Fewer digits than a float has, so that the division leaves no trace.
    let scaled: f64 = format!("{:.12e}", number / 10_f64.powi(asked)).parse().ok()?;
    scaled.is_finite().then(|| Found { answer: Answer::Number(scaled), ..found.clone() })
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
