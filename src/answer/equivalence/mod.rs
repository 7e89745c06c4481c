//! Grades one piece of mathematics against another, part by part.

mod doubts;
mod equations;
mod intervals;
mod lists;
mod notation;

use std::collections::BTreeSet;

use lists::in_order_of_axes;

use super::Grade;
use super::maths::{self, Equality, Formula, Shape};
use super::pattern::patterns;
use super::quantity::{self, Quantity};
use crate::question::Question;

/// The longest answer that is taken apart, in bytes.
pub const LONGEST: usize = 1000;
/// The deepest that lists and equations nest.
const DEEPEST: usize = 4;
const NOT_READ: &str = "not read";

patterns! {
    /// The words before a formula in "the speed is √(2gh)".
    LEAD_IN = r"^[A-Za-z][^=]*? (?:is given by|is equal to|is at|is|are|equals):? |^(?i:approximately|about) |^≈ ?";
    NEGATION = r"\b(?:not|no|never|than)\b|n't";
    REMARK = r",? where .*$| \((?:(?:in|the|to|an?) )?[a-z]{4,}(?: [^()]*)?\)$";
    ASKS_FOR_VECTOR = r"(?i)\b(?:vector|point|coordinates|pair|vertex|cent(?:er|re))\b";
    EMPTY_SET = r"^(?:∅|\{ ?\}|(?i:(?:the )?empty set|(?:there (?:is|are) )?no (?:real )?(?:solution|root)s?))$";
    SPEAKS_OF_CURRENT = r"(?i)\bcurrents?\b";
    ASKS_FOR_RATIO = r"(?i)\bratio";
}

/// Grades `answer` against `gold`, which are both [normalised](super::written::normalised).
pub fn compare(answer: &str, gold: &str, question: &Question) -> Grade {
    if answer.len() > LONGEST || gold.len() > LONGEST {
        return Grade::open(NOT_READ);
    }
    let answer = if NEGATION.is_match(answer) { answer.into() } else { LEAD_IN.replace(answer, "") };
    if is_same_text(&answer, gold) || (EMPTY_SET.is_match(&answer) && EMPTY_SET.is_match(gold)) {
        return Grade::right("");
    }
    let comparer = Comparer { question, named: &maths::symbols_named_in(&question.text), depth: 0 };
    let [answer, gold] = [&answer, gold].map(|text| notation::standard(text, question, comparer.named));
    let mut grade = comparer.compare(&answer, &gold);
    if !grade.is_right() && REMARK.is_match(&answer) {
        // The remark may define a symbol, so only a match without it is sure.
        let without_remark = comparer.compare(&REMARK.replace(&answer, ""), &gold);
        grade = if without_remark.is_right() { without_remark } else { Grade::open(NOT_READ) };
    }
    doubts::unless_doubted(grade, &answer, &gold, question)
}

fn is_same_text(answer: &str, gold: &str) -> bool {
    // The space of "2 1/2" is part of its meaning.
    answer == gold || (answer.replace(' ', "") == gold.replace(' ', "") && !answer.contains('/'))
}

/// Right if every part is, wrong if any is, and else open.
fn all_of(parts: impl IntoIterator<Item = Grade>) -> Grade {
    let mut whole = Grade::right("equal part by part");
    for part in parts {
        if part.is_wrong() {
            return part;
        } else if part.is_open() {
            whole = part;
        }
    }
    whole
}

#[derive(Clone, Copy)]
struct Comparer<'a> {
    question: &'a Question,
    /// The symbols that the question uses.
    named: &'a BTreeSet<String>,
    depth: usize,
}

impl Comparer<'_> {
    fn compare(self, answer: &str, gold: &str) -> Grade {
        if is_same_text(answer, gold) {
            return Grade::right("");
        }
        if self.depth > DEEPEST {
            return Grade::open(NOT_READ);
        }
        let inner = Self { depth: self.depth + 1, ..self };
        let shapes = (Shape::of(answer), Shape::of(gold));
        let are_vectors = matches!(shapes, (Shape::Tuple(_), Shape::Tuple(_)))
            && !answer.contains("inf")
            && (answer.starts_with('(') == gold.starts_with('(')
                || ASKS_FOR_VECTOR.is_match(&self.question.text));
        match (maths::read_intervals(answer), maths::read_intervals(gold)) {
            (Some(own), Some(golds)) if !are_vectors => return inner.intervals(&own, &golds),
            (Some(_), None) | (None, Some(_))
                if matches!(
                    shapes,
                    (Shape::List(_), Shape::List(_) | Shape::Single(_)) | (Shape::Single(_), Shape::List(_))
                ) =>
            {
                return Grade::open(NOT_READ);
            }
            _ => {}
        }
        match shapes {
            (Shape::Single(_), Shape::Single(_)) => self.singles(answer, gold),
            (Shape::Equation(own), Shape::Equation(golds)) => inner.equations(&own, &golds),
            (Shape::Equation(own), _) if maths::is_name(&own[0]) => inner.members(&own[1..], &[gold.into()]),
            (_, Shape::Equation(golds)) if maths::is_name(&golds[0]) => {
                inner.members(&[answer.into()], &golds[1..])
            }
            (Shape::Equation(_), Shape::Single(_))
                if Quantity::parse(gold).is_some() && answer.ends_with("= 0") =>
            {
                Grade::wrong("an equation, not a value")
            }
            (Shape::Matrix(own), Shape::Matrix(golds)) if own.len() != golds.len() => {
                Grade::wrong("another shape")
            }
            (Shape::Matrix(own), Shape::Matrix(golds)) => inner.in_order(&own.concat(), &golds.concat()),
            (Shape::Tuple(own) | Shape::List(own), Shape::Tuple(golds)) => {
                inner.in_order(&in_order_of_axes(own), &golds)
            }
            (Shape::Tuple(own), Shape::List(golds)) => inner.maybe_in_order(&own, &in_order_of_axes(golds)),
            (Shape::List(own), Shape::List(golds)) if self.may_be_ordered(&own, &golds) => {
                inner.maybe_in_order(&in_order_of_axes(own), &in_order_of_axes(golds))
            }
            (Shape::Set(own) | Shape::List(own), Shape::Set(golds) | Shape::List(golds)) => {
                inner.in_any_order(&own, &golds)
            }
            (Shape::Size(own), Shape::Size(golds)) => inner.maybe_in_order(&own, &golds),
            (Shape::Ratio(own), Shape::Ratio(golds)) => inner.ratios(&own, &golds),
            (Shape::Single(_), Shape::Ratio(golds))
                if golds.len() == 2 && ASKS_FOR_RATIO.is_match(&self.question.text) =>
            {
                self.singles(answer, &format!("({})/({})", golds[0], golds[1]))
            }
            (Shape::Set(own) | Shape::List(own), Shape::Single(_)) => inner.several_for_one(&own, gold),
            (Shape::Single(_), Shape::Set(golds) | Shape::List(golds) | Shape::Tuple(golds))
                if Quantity::parse(answer).is_some() =>
            {
                Grade::wrong(format!("one value of {}", golds.len()))
            }
            _ => Grade::open("another form"),
        }
    }

    fn singles(self, answer: &str, gold: &str) -> Grade {
        let formulas = maths::parse(answer).zip(maths::parse(gold));
        let by_formula = formulas.as_ref().map(|(own, golds)| self.formulas(own, golds));
        let has_variables = formulas
            .is_some_and(|(_, golds)| golds.symbols().iter().any(|symbol| self.named.contains(*symbol)));
        match (by_formula, Quantity::parse(answer).zip(Quantity::parse(gold))) {
            (Some(grade), _) if grade.is_right() || has_variables => grade,
            (_, Some((own, golds))) => quantity::compare(&own, &golds, self.question),
            (Some(grade), None) => grade,
            (None, None) => Grade::open(NOT_READ),
        }
    }

    fn formulas(self, own: &Formula, golds: &Formula) -> Grade {
        match maths::compare_formulas(own, golds) {
            Equality::Equal
                if SPEAKS_OF_CURRENT.is_match(&self.question.text)
                    && maths::compare_formulas(&own.with_i_as_symbol(), &golds.with_i_as_symbol())
                        != Equality::Equal =>
            {
                Grade::open("equal only if i is imaginary")
            }
            Equality::Equal => Grade::right("equal as formulas"),
            Equality::Different => self.unless_in_other_symbols(own, golds, Grade::wrong("another formula")),
            Equality::Unclear if own.symbols().is_empty() && own.value().is_none() => Grade::open(NOT_READ),
            Equality::Unclear => Grade::open("nearly or partly equal"),
        }
    }

    /// Leaves `grade` open if the two differ in a symbol that the question does not use, such as ħ for h/2π.
    fn unless_in_other_symbols(self, own: &Formula, golds: &Formula, grade: Grade) -> Grade {
        let unshared = &own.symbols() ^ &golds.symbols();
        let is_evaluated =
            own.symbols().is_empty() && !unshared.is_empty() && self.question.text.contains(char::is_numeric);
        match unshared.iter().find(|symbol| !self.named.contains(**symbol)) {
            Some(symbol) => Grade::open(format!("only one has {symbol}")),
            None if is_evaluated => Grade::open("a number for a formula"),
            None => grade,
        }
    }
}
