//! One row taken apart, before the file as a whole says what its answer means.

use serde_json::Value;

use super::choices;
use super::columns::Columns;
use super::field::{Field, key};
use super::table::{Place, Row, is_spreadsheet_error, scalar};
use crate::question::gold::Choices;
use crate::question::inline::{self, MAX_OPTIONS};
use crate::question::number::Number;
use crate::question::quote::quote;
use crate::question::{AnswerStyle, Format, Kind, Layout, letter};

pub struct Draft {
    pub place: Place,
    pub id: Option<String>,
    pub text: String,
    pub choices: Choices,
    pub layout: Layout,
    /// As written; several where the cell is a list. None in a file read without answers.
    pub answers: Vec<String>,
    /// MMLU-Pro's second statement of the answer.
    pub answer_index: Option<usize>,
    /// The text has a numbered list, and the answer could be one of its numbers.
    pub may_have_options: bool,
    /// What the file declares.
    pub kind: Option<Kind>,
    pub subject: String,
    pub explanation: Option<String>,
}

impl Draft {
    pub fn new(row: &Row, columns: &Columns, format: Format) -> Result<Self, String> {
        if let Some(fault) = &row.fault {
            return Err(fault.clone());
        }
        let cells = Cells { row, columns };
        let mut text = cells.field(Field::Question)?.ok_or("the question is empty")?;
        if is_spreadsheet_error(&text) {
            return Err(format!("the question is the spreadsheet error {text}; type it again as text"));
        }
        let answers = cells.answers()?;
        let kind = cells.remark(Field::Type).and_then(|name| declared_kind(&name));
        // An answer line below the options would join the last of them, and tell the model.
        let (body, _) = inline::split_answer(&text);
        if body.len() < text.len() && inline::find(body).is_some() {
            text = body.into();
        }
        let (mut choices, layout) = cells.choices(&text, &answers, kind)?;
        if choices.texts.is_empty() {
            cells.check_none_unread()?;
            choices = Choices::implied_by(&answers).unwrap_or_default();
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
        if let Some(passage) = cells.field(Field::Passage)? {
            text = format!("{passage}\n\n{text}");
        }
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
            answer_index: (format == Format::MmluPro).then(|| keyed("answerindex")?.parse().ok()).flatten(),
            may_have_options,
            kind,
            subject: cells.remark(Field::Subject).unwrap_or_default(),
            explanation: cells.remark(Field::Explanation),
        })
    }

    /// Whether the answer has to be looked up among the options.
    pub fn names_options(&self) -> bool {
        self.layout != Layout::GoldApart && !self.choices.texts.is_empty() && !self.answers.is_empty()
    }

    /// The answer, for a message.
    pub fn quoted_answer(&self) -> String {
        quote(&self.answers.join(", "))
    }
}

struct Cells<'a> {
    row: &'a Row,
    columns: &'a Columns,
}

impl Cells<'_> {
    fn value(&self, column: usize) -> Result<Option<&Value>, String> {
        let cell = self.row.cell(column).map(Result::as_ref).transpose();
        cell.map_err(|cause| format!("{} {cause}", quote(self.columns.header(column))))
    }

    /// As written.
    fn text(&self, column: usize) -> Result<Option<String>, String> {
        let not_text =
            || format!("{} holds a list or an object, not text", quote(self.columns.header(column)));
        self.value(column)?.map(|value| scalar(value).ok_or_else(not_text)).transpose()
    }

    fn field(&self, field: Field) -> Result<Option<String>, String> {
        let Some(&column) = self.columns.of(field).first() else { return Ok(None) };
        Ok(self.text(column)?.map(|text| text.trim().to_owned()))
    }

    /// A field that no score depends on, and so no reason to refuse the row.
    fn remark(&self, field: Field) -> Option<String> {
        self.field(field).ok().flatten()
    }

    fn answers(&self) -> Result<Vec<String>, String> {
        let Some(&column) = self.columns.of(Field::Answer).first() else { return Ok(Vec::new()) };
        let answers = match self.value(column)? {
            Some(Value::Array(items)) => items
                .iter()
                .map(scalar)
                .collect::<Option<_>>()
                .ok_or("the answer is a list of objects; give a letter, a number or an option's text")?,
            _ => Vec::from_iter(self.text(column)?),
        };
        if answers.is_empty() { Err("the answer is empty".into()) } else { Ok(answers) }
    }

    /// The headers as labels, if the answer is one of them: "Left", or "Option 2" for "option2".
    fn header_labels(&self, columns: &[usize], texts: &[String], answers: &[String]) -> Vec<String> {
        let [answer] = answers else { return Vec::new() };
        let wanted = key(answer);
        let is_named = |&column: &usize| self.columns.key(column) == wanted;
        if wanted.len() <= 2 || !columns.iter().any(is_named) || texts.iter().any(|text| key(text) == wanted)
        {
            return Vec::new();
        }
        let label = |column| if is_named(column) { answer.trim() } else { self.columns.header(*column) };
        columns.iter().map(|column| label(column).to_owned()).collect()
    }

    /// A row without options has a number for its answer, unless they stand under another name.
    fn check_none_unread(&self) -> Result<(), String> {
        let &[usual] = self.columns.of(Field::Options) else { return Ok(()) };
        let Some(other) = self.columns.like_options().find(|&column| self.row.cell(column).is_some()) else {
            return Ok(());
        };
        let [usual, other] = [usual, other].map(|column| quote(self.columns.header(column)));
        Err(format!("it has {other} where other rows have {usual}; use one name"))
    }

    /// From one column that holds them all, or from a column each.
    fn options(&self, field: Field, answers: &[String]) -> Result<Choices, String> {
        let mut choices = match *self.columns.of(field) {
            [column] => match self.value(column)? {
                None => Choices::default(),
                Some(value) if field == Field::Options || value.is_array() => choices::from_cell(value)?,
                // A lone text is one wrong option, unless its header is a plural.
                Some(value) if key(self.columns.header(column)).ends_with('s') => choices::from_cell(value)?,
                Some(_) => Choices::unlabelled(Vec::from_iter(self.text(column)?)),
            },
            ref columns => {
                let texts = columns.iter().map(|&column| Ok(self.text(column)?.unwrap_or_default()));
                let texts = texts.collect::<Result<Vec<_>, String>>()?;
                Choices { labels: self.header_labels(columns, &texts, answers), texts }
            }
        };
        while choices.texts.pop_if(|text| text.trim().is_empty()).is_some() {}
        choices.labels.truncate(choices.texts.len());
        Ok(choices)
    }

    fn choices(
        &self,
        text: &str,
        answers: &[String],
        kind: Option<Kind>,
    ) -> Result<(Choices, Layout), String> {
        let mut wrong = self.options(Field::Wrong, answers)?.texts;
        if wrong.is_empty()
            && self.columns.of(Field::Wrong).len() > 1
            && self.columns.of(Field::Type).is_empty()
        {
            return Err("the wrong options are empty".into());
        }
        if !wrong.is_empty() && !answers.is_empty() {
            wrong.retain(|text| !text.trim().is_empty());
            return Ok((Choices::unlabelled([answers, &wrong].concat()), Layout::GoldApart));
        }
        let listed = self.options(Field::Options, answers)?;
        if self.columns.unnamed_after_options().is_some_and(|column| self.row.cell(column).is_some()) {
            return Err(
                "the cell after the options is filled, but its column has no header; give it one".into()
            );
        }
        if matches!(kind, Some(Kind::Integer | Kind::Numeric)) {
            return Ok((listed, Layout::Listed));
        }
        let Some(found) = inline::find(text) else { return Ok((listed, Layout::Listed)) };
        if !listed.texts.is_empty() {
            let repeated = found.options.iter().eq(listed.texts.iter().map(|text| text.trim()));
            return Ok((listed, if repeated { Layout::InText } else { Layout::Listed }));
        }
        let labels = found.check_labels();
        // A question with a number for an answer may call its parts (a) and (b).
        let inline = Choices::unlabelled(found.options);
        let is_other_number =
            |answer: &String| Number::parse(answer).is_some() && inline.with_text(answer).is_empty();
        if kind.is_none() && inline.texts.len() < 4 && answers.iter().any(is_other_number) {
            return Ok((listed, Layout::Listed));
        }
        labels.map(|()| (inline, Layout::InText))
    }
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
