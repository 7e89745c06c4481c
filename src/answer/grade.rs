//! What the rules say of an answer: right, wrong, or that they cannot tell.

use super::pattern::patterns;
use super::{Answer, Tolerance, written};
use crate::question::{Kind, Question};

patterns! {
    ASKS_FOR_FORM = r"(?i)\b(?:factor|factori[sz]e|expand|simplify|reduce|rationali[sz]e|scientific notation)\b";
    ASKS_ABOUT_ORBITALS = r"(?i)\b(?:sub-?(?:shell|level)s?|orbitals?|configurations?)\b";
    SUBSHELLS = r"^(?:[1-7][spdf](?:\^?\d\d?)?)+$";
}

#[derive(Clone, Debug, PartialEq)]
pub struct Grade {
    /// From 0 to 1. `None` leaves the answer open, for the grader.
    pub score: Option<f64>,
    /// A few words, such as "off by 4%". Empty where the two answers say it all.
    pub why: String,
}

impl Grade {
    pub(super) fn right(why: impl Into<String>) -> Self {
        Self { score: Some(1.0), why: why.into() }
    }

    pub(super) fn wrong(why: impl Into<String>) -> Self {
        Self { score: Some(0.0), why: why.into() }
    }

    pub(super) fn open(why: impl Into<String>) -> Self {
        Self { score: None, why: why.into() }
    }

    pub fn is_right(&self) -> bool {
        self.score == Some(1.0)
    }

    pub fn is_wrong(&self) -> bool {
        self.score == Some(0.0)
    }

    pub fn is_open(&self) -> bool {
        self.score.is_none()
    }
}

/// Grades `answer` by the rules of the question's kind. `None` for a question without a gold answer.
pub fn grade(answer: &Answer, question: &Question) -> Option<Grade> {
    let gold = question.gold.as_ref()?;
    let grade = question.kind.rules().compare(answer, gold, question);
    if grade.is_right() && !question.kind.has_options() && repeats_the_task(answer, gold, question) {
        return Some(Grade::open("as the question has it"));
    }
    if grade.is_right() && rewrites_subshells(answer, gold, question) {
        return Some(Grade::open("other words"));
    }
    Some(grade)
}

fn compact(text: String) -> String {
    text.replace([' ', '{', '}'], "")
}

/// Whether `gold` names subshells, such as 4s or 1s² 2s², and `answer` equals it only as seconds or as a product.
fn rewrites_subshells(answer: &Answer, gold: &Answer, question: &Question) -> bool {
    if question.kind.has_options() || !ASKS_ABOUT_ORBITALS.is_match(&question.text) {
        return false;
    }
    let [answer, gold] = [answer, gold].map(|side| compact(written::text_of(side)));
    SUBSHELLS.is_match(&gold) && answer != gold
}

/// Whether `answer` is the very formula or number that the question asks to have rewritten.
fn repeats_the_task(answer: &Answer, gold: &Answer, question: &Question) -> bool {
    if !ASKS_FOR_FORM.is_match(&question.text) {
        return false;
    }
    let [answer, gold, task] =
        [written::text_of(answer), written::text_of(gold), written::normalised(&question.text)].map(compact);
    answer.len() > 2 && task.contains(&answer) && !task.contains(&gold)
}

/// Whether the rules are sure that `answer` is right.
pub fn is_right(answer: &Answer, question: &Question) -> bool {
    grade(answer, question).is_some_and(|grade| grade.is_right())
}

/// Whether the rules can leave an answer to `question` open. They decide all options, and all of JEEBench's numbers.
pub fn may_need_grader(question: &Question) -> bool {
    let is_bare_number = matches!(&question.gold, Some(Answer::Number(gold)) if gold.unit.is_empty());
    let has_fixed_rule =
        is_bare_number && !question.is_kind_implied && question.tolerance.is_some_and(Tolerance::is_absolute);
    !question.kind.has_options() && !has_fixed_rule
}

/// Whether two answers to `question` count as one: each would be right if the other were the gold.
pub fn are_same(a: &Answer, b: &Answer, question: &Question) -> bool {
    let rules = question.kind.rules();
    a == b || (rules.compare(a, b, question).is_right() && rules.compare(b, a, question).is_right())
}

impl Answer {
    /// As [`are_same`], where no question is at hand to name a unit or a tolerance.
    pub fn is_like(&self, other: &Self) -> bool {
        let kind = match (self, other) {
            (Self::Options(_), _) | (_, Self::Options(_)) => return self == other,
            (Self::Number(_), Self::Number(_)) => Kind::Numeric,
            _ => Kind::Text,
        };
        are_same(self, other, &Question { kind, ..Question::default() })
    }
}
