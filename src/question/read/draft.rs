//! One row taken apart, before the file as a whole says what its answer means.

use super::cells::Cells;
use super::columns::Columns;
use super::field::{Field, key};
use super::table::{Place, Row, is_spreadsheet_error};
use super::verdicts;
use crate::question::gold::Choices;
use crate::question::inline::{self, MAX_OPTIONS};
use crate::question::quote::quote;
use crate::question::written::{self, NumberReader};
use crate::question::{AnswerStyle, Format, Kind, Layout, letter};

pub struct Draft {
    pub place: Place,
    pub id: Option<String>,
    pub text: String,
    pub choices: Choices,
    pub layout: Layout,
    /// As written; several where the cell is a list. None in a file read without answers.
    pub answers: Vec<String>,
    /// The answer was the result of a worked solution, or of a formula in LaTeX.
    pub is_worked: bool,
    /// What other columns give as the answer, each with its column.
    pub second_answers: Vec<(usize, String)>,
    /// The text has a numbered list, and the answer could be one of its numbers.
    pub may_have_options: bool,
    /// What the file declares.
    pub kind: Option<Kind>,
    pub subject: String,
    pub explanation: Option<String>,
}

impl Draft {
    pub fn new(row: &Row, columns: &Columns, format: Format, numbers: NumberReader) -> Result<Self, String> {
        if let Some(fault) = &row.fault {
            return Err(fault.clone());
        }
        let cells = Cells { row, columns, numbers };
        cells.check_no_picture()?;
        let mut text = cells.question()?.filter(|text| !text.is_empty()).ok_or("the question is empty")?;
        if is_spreadsheet_error(&text) {
            return Err(format!("the question is the spreadsheet error {text}; type it again as text"));
        }
        let mut answers = cells.answers()?;
        let working = cells.take_result(&mut answers);
        let kind = cells.remark(Field::Type).and_then(|name| declared_kind(&name));
        // An answer line below the options would join the last of them, and tell the model.
        let (body, _) = inline::split_answer(&text);
        if body.len() < text.len() && inline::find(body).is_some() {
            text = body.into();
        }
        let (mut choices, layout) = cells.choices(&text, &answers, kind)?;
        if choices.texts.is_empty() {
            cells.check_none_unread()?;
            if let Some(bulleted) = bulleted_options(&text, &answers, numbers) {
                (text, choices) = bulleted;
            }
        }
        let mut may_have_options = false;
        if choices.texts.is_empty()
            && let Some((stem, numbered)) = numbered_options(&text, &answers, kind)
        {
            // The model answers with a letter, so numbered options cannot stay in the text.
            if kind.is_some() || columns.holds_option_keys() {
                (text, choices) = (stem, numbered);
            } else {
                may_have_options = true;
            }
        }
        check(&choices.texts)?;
        if let Some(unit) = cells.field(Field::Unit)?.filter(|_| choices.texts.is_empty()) {
            // The reader of replies knows these words, and takes a power of ten after them out of the answer.
            text = format!("{text}\n\nGive the result in units of {unit}");
        }
        for &column in columns.of(Field::Passage).iter().rev() {
            if let Some(passage) = cells.passage(column)? {
                text = format!("{passage}\n\n{text}");
            }
        }
        let second = |&column: &usize| Some((column, cells.text(column).ok()??));
        let keyed = |key| cells.text(columns.keyed(key)?).ok().flatten();
        let id = match format {
            Format::JeeBench if columns.of(Field::Id) == columns.keyed("index").as_slice() => {
                keyed("description").zip(keyed("index")).map(|(paper, index)| paper_id(&paper, &index))
            }
            _ => cells.remark(Field::Id),
        };
        Ok(Self {
            place: row.place,
            id,
            text,
            choices,
            layout,
            answers,
            is_worked: working.is_some(),
            second_answers: columns.second_answers().iter().filter_map(second).collect(),
            may_have_options,
            kind,
            subject: cells.remark(Field::Subject).unwrap_or_default(),
            explanation: cells.remark(Field::Explanation).or(working),
        })
    }

    /// Whether the answer has to be looked up among the options.
    pub fn names_options(&self) -> bool {
        self.layout != Layout::GoldApart && !self.choices.texts.is_empty() && !self.answers.is_empty()
    }

    pub fn is_lone_digit(&self) -> bool {
        self.choices.texts.is_empty() && matches!(&self.answers[..], [answer] if answer.len() == 1)
    }

    /// The answer, for a message.
    pub fn quoted_answer(&self) -> String {
        quote(&self.answers.join(", "))
    }
}

/// The stem and the options of a question that ends in bullets. Without a heading, bullets may as well list
/// facts, so a text answer has to name one.
fn bulleted_options(text: &str, answers: &[String], numbers: NumberReader) -> Option<(String, Choices)> {
    let (stem, items) = inline::find_bulleted(text).filter(|(_, items)| !verdicts::is_pair(items))?;
    let choices = Choices::unlabelled(items);
    let headed =
        stem.rsplit_once('\n').filter(|(_, last)| Field::Options.keys().any(|known| known == key(last)));
    let is_named = choices.named(answers, AnswerStyle::Text).is_some()
        && answers.iter().all(|answer| written::numeral(answer, numbers).is_none());
    let stem = headed.map(|(stem, _)| stem.trim_end()).or(is_named.then_some(stem))?;
    (!stem.is_empty()).then(|| (stem.to_owned(), choices))
}

/// The stem and the options of "Which? (1) tin (2) lead", if the answer names one of them.
fn numbered_options(text: &str, answers: &[String], kind: Option<Kind>) -> Option<(String, Choices)> {
    if matches!(kind, Some(Kind::Integer | Kind::Numeric)) {
        return None;
    }
    let found = inline::find_numbered(text).filter(|found| !found.stem.is_empty())?;
    let choices = Choices::numbered(found.options);
    choices.named(answers, AnswerStyle::Letter).map(|_| (found.stem.to_owned(), choices))
}

fn check(options: &[String]) -> Result<(), String> {
    match (options.len(), options.iter().position(|text| text.trim().is_empty())) {
        (1, _) => Err("there is only one option".into()),
        (count, _) if count > MAX_OPTIONS => {
            Err(format!("there are {count} options; the most is {MAX_OPTIONS}"))
        }
        (_, Some(gap)) => Err(format!("option {} is empty", letter(gap))),
        _ => Ok(()),
    }
}

/// "Multiple choice" does not say how many options are right, so it declares nothing.
fn declared_kind(name: &str) -> Option<Kind> {
    let name: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    match name.to_lowercase().as_str() {
        "mcq" | "single" | "singlechoice" | "singlecorrect" => Some(Kind::Single),
        "mcqmultiple" | "multiple" | "multi" | "multiselect" | "multiplecorrect" | "msq" => {
            Some(Kind::Multiple)
        }
        "integer" | "int" => Some(Kind::Integer),
        "numeric" | "numerical" | "number" | "float" | "decimal" => Some(Kind::Numeric),
        _ => None,
    }
}

/// JEEBench numbers each paper's questions from 1: "jee-adv-2016-paper-1-q7".
fn paper_id(paper: &str, index: &str) -> String {
    let words: Vec<&str> = paper.split_whitespace().collect();
    format!("{}-q{}", words.join("-").to_lowercase(), index.trim().trim_end_matches(".0"))
}
