//! One of a question's options, or several. The score is JEEBench's, which for one right option is every set's.

use std::ops::Range;

use super::{Rules, WrittenGold};
use crate::answer::reader::ReplyReader;
use crate::answer::statement::{Content, Found, Statement};
use crate::answer::{Answer, Grade};
use crate::question::{Gold, Question, letter};

const CREDIT_PER_LETTER: f64 = 0.25;
/// The cap on partial credit. With more than four right options, four letters would otherwise earn full marks.
const MOST_PARTIAL_CREDIT: f64 = 0.75;

pub struct Options {
    pub may_be_several: bool,
}

impl Rules for Options {
    fn name(&self) -> &'static str {
        if self.may_be_several { "multiple" } else { "single" }
    }

    /// "Multiple choice" is neither: it does not say how many options are right.
    fn other_names(&self) -> &'static [&'static str] {
        if self.may_be_several {
            &["mcqmultiple", "multi", "multiselect", "multiplecorrect", "msq"]
        } else {
            &["mcq", "singlechoice", "singlecorrect"]
        }
    }

    /// Whether a gold such as "1" is a position or an option's text takes the whole file to tell.
    fn read_gold(&self, _gold: &WrittenGold<'_>) -> Option<Gold> {
        None
    }

    fn read_declared_gold(&self, _gold: &WrittenGold<'_>) -> Option<Gold> {
        None
    }

    fn request(&self) -> &'static str {
        if self.may_be_several {
            "only the letter of each option you choose, with commas between them"
        } else {
            "only the letter of the option you choose"
        }
    }

    fn hint(&self, question: &Question) -> String {
        let last = letter(question.options.len().saturating_sub(1));
        format!("{} from A to {last}", if self.may_be_several { "one or more letters" } else { "one letter" })
    }

    fn stated(&self, reader: &ReplyReader<'_>, statement: &Statement, limit: usize) -> Content {
        reader.choices().map_or(Content::Nothing, |choices| choices.stated(statement, limit))
    }

    fn concluded(&self, reader: &ReplyReader<'_>, range: Range<usize>) -> Option<Found> {
        reader.choices()?.concluded(range)
    }

    fn compare(&self, answer: &Answer, gold: &Gold, question: &Question) -> Grade {
        let texts = |indices: &[usize]| {
            let text = |&index: &usize| question.options.get(index).filter(|text| !text.is_empty());
            let mut texts: Vec<&String> = indices.iter().map(text).collect::<Option<_>>()?;
            texts.sort();
            Some(texts)
        };
        match (answer, gold) {
            _ if answer == gold => Grade::right(""),
            (Answer::Options(chosen), Gold::Options(right))
                if texts(right).is_some() && texts(chosen) == texts(right) =>
            {
                Grade::right("the same text as the right option")
            }
            (Answer::Options(chosen), Gold::Options(right))
                if self.may_be_several && chosen.iter().all(|index| right.contains(index)) =>
            {
                let credit = (CREDIT_PER_LETTER * chosen.len() as f64).min(MOST_PARTIAL_CREDIT);
                Grade { score: Some(credit), why: String::new() }
            }
            _ => Grade::wrong(""),
        }
    }
}
