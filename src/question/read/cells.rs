//! The fields of one row.

use serde_json::Value;

use super::columns::Columns;
use super::field::{Field, key};
use super::table::{Row, scalar};
use super::{choices, prose};
use crate::question::gold::Choices;
use crate::question::quote::quote;
use crate::question::written::{self, NumberReader};
use crate::question::{Kind, Layout, inline, letter};

/// What a column of pictures says of a row without one.
const NO_PICTURE: [&str; 10] = ["false", "no", "none", "null", "nan", "na", "n/a", "0", "-", "[]"];

pub struct Cells<'a> {
    pub row: &'a Row,
    pub columns: &'a Columns,
    pub numbers: NumberReader,
}

impl Cells<'_> {
    fn value(&self, column: usize) -> Result<Option<&Value>, String> {
        let cell = self.row.cell(column).map(Result::as_ref).transpose();
        cell.map_err(|cause| format!("{} {cause}", quote(self.columns.header(column))))
    }

    /// As written.
    pub fn text(&self, column: usize) -> Result<Option<String>, String> {
        let not_text =
            || format!("{} holds a list or an object, not text", quote(self.columns.header(column)));
        self.value(column)?.map(|value| scalar(value).ok_or_else(not_text)).transpose()
    }

    pub fn field(&self, field: Field) -> Result<Option<String>, String> {
        let Some(&column) = self.columns.of(field).first() else { return Ok(None) };
        Ok(self.text(column)?.map(|text| text.trim().to_owned()))
    }

    /// A field that no score depends on, and so no reason to refuse the row.
    pub fn remark(&self, field: Field) -> Option<String> {
        self.field(field).ok().flatten()
    }

    pub fn question(&self) -> Result<Option<String>, String> {
        let cell = self.columns.of(Field::Question).first().and_then(|&column| self.row.filled(column));
        cell.and_then(prose::of_chat).map_or_else(|| self.field(Field::Question), |text| text.map(Some))
    }

    pub fn passage(&self, column: usize) -> Result<Option<String>, String> {
        let not_text =
            || format!("{} holds neither a text nor a list of texts", quote(self.columns.header(column)));
        let passage =
            self.value(column)?.map(|cell| prose::of_parts(cell).ok_or_else(not_text)).transpose()?;
        Ok(passage.filter(|text| !text.is_empty()))
    }

    pub fn check_no_picture(&self) -> Result<(), String> {
        let says_none =
            |cell| scalar(cell).is_some_and(|text| NO_PICTURE.contains(&&*text.trim().to_lowercase()));
        let has_picture = |column: &&usize| self.row.filled(**column).is_some_and(|cell| !says_none(cell));
        let Some(&column) = self.columns.of(Field::Picture).iter().find(has_picture) else { return Ok(()) };
        Err(format!(
            "it has a picture in {}, which the model would not see; --column picture= asks it all the same",
            quote(self.columns.header(column))
        ))
    }

    /// The options of a file that marks the right ones.
    fn marked(&self) -> Option<choices::Marked> {
        let column = self.columns.of(Field::Options).first().filter(|_| self.columns.options_are_marked)?;
        choices::marked(self.row.filled(*column)?)
    }

    /// Puts the result of a worked solution in its place, and returns the solution.
    pub fn take_result(&self, answers: &mut [String]) -> Option<String> {
        let [answer] = answers else { return None };
        let result = written::result_of(answer)?;
        // An option may have a box of its own.
        let is_option = !self.columns.of(Field::Wrong).is_empty()
            || self.options(Field::Options, &[]).is_ok_and(|listed| !listed.with_text(answer).is_empty());
        (!is_option).then(|| std::mem::replace(answer, result).trim().to_owned())
    }

    pub fn answers(&self) -> Result<Vec<String>, String> {
        if self.columns.options_are_marked {
            let right = self.marked().map(|marked| marked.right).filter(|right| !right.is_empty());
            let right = right.ok_or("its options are not marked with 1 for right and 0 for wrong")?;
            return Ok(right.into_iter().map(|index| letter(index).into()).collect());
        }
        let Some(&column) = self.columns.of(Field::Answer).first() else { return Ok(Vec::new()) };
        let is_list = self.columns.wrong_has_semicolons && self.columns.key(column).ends_with('s');
        let answers = match self.value(column)? {
            Some(Value::Array(items)) => items
                .iter()
                .map(scalar)
                .collect::<Option<_>>()
                .ok_or("the answer is a list of objects; give a letter, a number or an option's text")?,
            Some(cell) if is_list && cell.as_str().is_some_and(|text| text.contains(';')) => {
                choices::from_cell(cell)?.texts.into_iter().filter(|text| !text.trim().is_empty()).collect()
            }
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
    pub fn check_none_unread(&self) -> Result<(), String> {
        let &[usual] = self.columns.of(Field::Options) else { return Ok(()) };
        let Some(other) = self.columns.like_options().find(|&column| self.row.cell(column).is_some()) else {
            return Ok(());
        };
        let [usual, other] = [usual, other].map(|column| quote(self.columns.header(column)));
        Err(format!("it has {other} where other rows have {usual}; use one name"))
    }

    /// From one column that holds them all, or from a column each.
    fn options(&self, field: Field, answers: &[String]) -> Result<Choices, String> {
        if let Some(marked) = self.marked().filter(|_| field == Field::Options) {
            return Ok(Choices::unlabelled(marked.texts));
        }
        let mut choices = match *self.columns.of(field) {
            [column] => match self.value(column)? {
                None => Choices::default(),
                Some(value) if field == Field::Options || value.is_array() => choices::from_cell(value)?,
                // A lone text is one wrong option, unless its header is a plural.
                Some(value) if key(self.columns.header(column)).ends_with('s') => {
                    match choices::from_cell(value) {
                        Err(_) if self.columns.wrong_has_semicolons => {
                            Choices::unlabelled(Vec::from_iter(self.text(column)?))
                        }
                        choices => choices?,
                    }
                }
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

    pub fn choices(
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
        let is_other_number = |answer: &String| {
            written::numeral(answer, self.numbers).is_some() && inline.with_text(answer).is_empty()
        };
        if kind.is_none() && inline.texts.len() < 4 && answers.iter().any(is_other_number) {
            return Ok((listed, Layout::Listed));
        }
        labels.map(|()| (inline, Layout::InText))
    }
}
