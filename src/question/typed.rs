//! A question that the user types or pastes.

use super::choices::{AnswerStyle, Choices};
use super::number::{AmbiguousNumber, WrittenNumber};
use super::quote::quote;
use super::{Gold, Kind, Layout, Question, id, inline};

#[derive(Debug, thiserror::Error)]
pub enum TypedQuestionError {
    #[error("there is no question; write it above any options and the answer")]
    NoQuestion,
    #[error("the answer {} is not a number and there are no options; add lines such as \"A) ...\", \
             or leave the answer out", quote(.0))]
    NotANumber(String),
    #[error("the answer {} {doubt}", quote(answer))]
    AmbiguousNumber { answer: String, doubt: AmbiguousNumber },
    #[error("the answer {} is not one of the {count} options; give its letter", quote(answer))]
    NotAnOption { answer: String, count: usize },
}

/// Reads a text, then optional lines such as `A) tin`, then an optional last line such as `Answer: B` or
/// `Answer: 2.5`. With neither options nor answer the question is open: [`Kind::Single`] and no options.
pub fn typed(text: &str) -> Result<Question, TypedQuestionError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (body, answer) = inline::split_answer(text.trim());
    let answer_needs_options = answer.is_some_and(|answer| WrittenNumber::parse(answer).is_none());
    let (text, options, layout) = match inline::find(body) {
        Some(found) if found.on_own_lines => (found.stem, found.options, Layout::Listed),
        // Two labels within a line are as likely to be the parts of a question, unless the answer says otherwise.
        Some(found) if found.options.len() > 2 || answer_needs_options => {
            (body, found.options, Layout::InText)
        }
        _ => (body, Vec::new(), Layout::Listed),
    };
    if text.is_empty() {
        return Err(TypedQuestionError::NoQuestion);
    }
    let gold = answer.map(|answer| gold(answer, &options)).transpose()?;
    let written = gold.as_ref().map(Gold::to_string).unwrap_or_default();
    let text = text.to_owned();
    Ok(Question {
        id: format!("own-{}", id::from_content([&text, &written].into_iter().chain(&options))),
        kind: gold.as_ref().map_or(Kind::Single, Gold::implied_kind),
        text,
        options,
        layout,
        gold,
        subject: String::new(),
        explanation: None,
    })
}

fn gold(answer: &str, options: &[String]) -> Result<Gold, TypedQuestionError> {
    let answer = answer.to_owned();
    if options.is_empty() {
        let Some(number) = WrittenNumber::parse(&answer) else {
            return Err(TypedQuestionError::NotANumber(answer));
        };
        let plain =
            number.resolve(None).map_err(|doubt| TypedQuestionError::AmbiguousNumber { answer, doubt })?;
        return Ok(Gold::Number(plain.into()));
    }
    let choices = Choices::unlabelled(options.to_vec());
    let named = |style| choices.named(std::slice::from_ref(&answer), style);
    let indices = named(AnswerStyle::Letter).or_else(|| named(AnswerStyle::Text));
    indices.map(Gold::Options).ok_or(TypedQuestionError::NotAnOption { answer, count: options.len() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn option_lines_and_the_answer_leave_the_text() {
        let question = typed("Which is a metal?\r\nA) neon\r\nB) tin\r\n\r\n**Answer:** b\r\n").unwrap();
        assert_eq!(question.text, "Which is a metal?");
        assert_eq!(question.options, ["neon", "tin"]);
        assert_eq!((question.gold, question.kind), (Some(Gold::Options(vec![1])), Kind::Single));
        assert_eq!(question.layout, Layout::Listed);
    }

    #[test]
    fn the_answer_decides_the_type() {
        let kind = |text| typed(text).map(|q| (q.kind, q.gold.unwrap().to_string())).unwrap();
        assert_eq!(kind("Half of 5?\nAnswer: 2,5"), (Kind::Numeric, "2.5".into()));
        assert_eq!(kind("Add (a) one and (b) two.\nanswer = 3"), (Kind::Integer, "3".into()));
        assert_eq!(kind("Even?\nA. 2\nB. 3\nC. 4\nAnswer: A and C"), (Kind::Multiple, "AC".into()));
        assert_eq!(kind("Even?\nA. 3\nB. 1\nC. 2\nAnswer: 2"), (Kind::Single, "C".into()));
    }

    #[test]
    fn options_within_a_line_stay_in_the_text() {
        let question = typed("Which is a metal? (A) neon (B) tin\nAnswer: B").unwrap();
        assert_eq!(question.text, "Which is a metal? (A) neon (B) tin");
        assert_eq!((question.layout, question.options.len()), (Layout::InText, 2));
    }

    #[test]
    fn without_an_answer_it_is_unscored() {
        for text in ["Why is the sky blue?", "Why is the sky blue?\nAnswer:"] {
            let question = typed(text).unwrap();
            assert_eq!((question.text.as_str(), question.gold), ("Why is the sky blue?", None));
            assert!(question.options.is_empty());
        }
    }

    #[test]
    fn the_id_follows_the_content() {
        let id = |text| typed(text).unwrap().id;
        assert_eq!(id("Two and two?\nAnswer: 4"), id("  Two and two?\n\nanswer: 4\n"));
        assert_ne!(id("Two and two?\nAnswer: 4"), id("Two and two?\nAnswer: 5"));
    }

    #[test]
    fn mistakes_are_named() {
        let error = |text| typed(text).unwrap_err().to_string();
        assert!(error(" \n").contains("no question"));
        assert!(error("A) neon\nB) tin\nAnswer: B").contains("no question"));
        assert!(error("Metal?\nA) neon\nB) tin\nAnswer: E").contains("\"E\" is not one of the 2 options"));
        assert!(error("Metal?\nAnswer: tin").contains("is not a number"));
    }
}
