//! Which column holds which field, and whose layout that is.

use std::collections::BTreeMap;

use super::error::FileProblem;
use super::field::{ColumnMap, Field, SeriesHeader, header_key};
use super::notes::Notes;
use super::table::{Row, scalar_text};
use super::{option_cell, text_parts};
use crate::answer::{Tolerance, Unit};
use crate::question::quote::quote;
use crate::question::{AnswerStyle, Format};

/// The shortest header that can count as a misspelling. Shorter ones are within two slips of too many others.
const SHORTEST_MISSPELT: usize = 6;
const PICTURE_FILES: [&str; 6] = [".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"];

#[derive(Default)]
pub struct Columns {
    headers: Vec<String>,
    keys: Vec<String>,
    fields: BTreeMap<Field, Vec<usize>>,
    second_answers: Vec<usize>,
    /// There is no answer column, since the options say which of them are right.
    pub options_are_marked: bool,
    /// Semicolons divide the wrong options, so a cell without any is one option.
    pub wrong_has_semicolons: bool,
}

impl Columns {
    /// Assigns columns to fields: as the user's `maps` say, and then by header. `head` is the first rows, which
    /// decide where a header alone does not.
    pub fn find(
        headers: Vec<String>,
        head: &[Row],
        maps: &[ColumnMap],
        notes: &mut Notes,
    ) -> Result<Self, FileProblem> {
        let keys = headers.iter().map(|header| header_key(header)).collect();
        let mut columns = Self { headers, keys, ..Self::default() };
        for map in maps {
            let mapped = columns.mapped(&map.header)?;
            let held = columns.fields.entry(map.field).or_default();
            if !matches!(map.field, Field::Options | Field::Wrong) {
                held.clear();
            }
            held.extend(mapped);
        }
        columns.claim_series()?;
        for field in Field::ALL {
            match field {
                _ if !columns.is_unassigned(field) => {}
                Field::Passage => columns.claim_passages(head),
                Field::Unit => columns.claim_if_most(field, head, is_unit),
                Field::Tolerance => {
                    columns.claim_if_most(field, head, |text| text.parse::<Tolerance>().is_ok())
                }
                Field::Picture => columns.claim_pictures(head),
                _ => columns.claim(field, head, notes)?,
            }
        }
        columns.claim_marked(head);
        if columns.of(Field::Question).is_empty() {
            return Err(FileProblem::NoQuestionColumn(columns.named_headers()));
        }
        if columns.is_unassigned(Field::Answer) && !columns.options_are_marked {
            return Err(FileProblem::NoAnswerColumn(columns.named_headers()));
        }
        let is_second = |key: &str| {
            Field::Answer.has_key(key) || ["answer", "correct"].iter().any(|start| key.starts_with(start))
        };
        columns.second_answers =
            columns.unread().filter(|(_, key)| is_second(key)).map(|(at, _)| at).collect();
        columns.wrong_has_semicolons =
            matches!(*columns.of(Field::Wrong), [at] if texts(head, at).any(|text| text.contains(';')));
        Ok(columns)
    }

    /// The columns that hold `field`.
    pub fn of(&self, field: Field) -> &[usize] {
        self.fields.get(&field).map_or(&[], Vec::as_slice)
    }

    /// Whether the field has no column, and the user has not said that it has none.
    pub fn is_unassigned(&self, field: Field) -> bool {
        !self.fields.contains_key(&field)
    }

    /// The columns that are not read, though they may state the answer too.
    pub fn second_answers(&self) -> &[usize] {
        &self.second_answers
    }

    pub fn header(&self, column: usize) -> &str {
        self.headers.get(column).map_or("", String::as_str)
    }

    pub fn key(&self, column: usize) -> &str {
        self.keys.get(column).map_or("", String::as_str)
    }

    pub fn with_key(&self, key: &str) -> Option<usize> {
        self.keys.iter().position(|own| own == key)
    }

    fn key_of(&self, field: Field) -> &str {
        self.of(field).first().map_or("", |&column| self.key(column))
    }

    pub fn format(&self) -> Format {
        let has = |key| self.with_key(key).is_some();
        match (self.key_of(Field::Wrong), self.key_of(Field::Options), self.key_of(Field::Answer)) {
            ("incorrectanswer1", _, "correctanswer") => Format::Gpqa,
            ("distractor1", _, "correctanswer") => Format::SciQ,
            (_, "", "gold") if has("description") && has("index") && has("type") => Format::JeeBench,
            (_, "choices" | "questionchoices", "answerkey") => Format::Arc,
            (_, "options", "answer" | "answerindex") if has("answerindex") && has("category") => {
                Format::MmluPro
            }
            (_, "options", "correct") if has("rationale") => Format::Aqua,
            (_, "choices", "answer") => Format::Mmlu,
            _ => Format::Custom,
        }
    }

    /// Whether the answer's header says that it names an option.
    pub fn holds_option_keys(&self) -> bool {
        ["answerkey", "correctoption", "correctoptions", "correctchoice"]
            .contains(&self.key_of(Field::Answer))
    }

    /// Whether the answer's header is one that sets give to a class or an option's number.
    pub fn holds_positions(&self) -> bool {
        self.holds_option_keys() || ["label", "goldlabel", "cop"].contains(&self.key_of(Field::Answer))
    }

    /// Whether numeric answers count options from 0 or from 1, going by the headers alone.
    pub fn counting(&self) -> Option<AnswerStyle> {
        let first_option = SeriesHeader::parse(self.key_of(Field::Options)).filter(|first| !first.lettered);
        match (first_option.map(|first| first.number), self.format()) {
            (Some(0), _) | (None, Format::Mmlu | Format::MmluPro) => Some(AnswerStyle::From0),
            (Some(_), _) => Some(AnswerStyle::From1),
            _ => None,
        }
    }

    /// The columns that are not read, though their headers are like those of a row's options.
    pub fn like_options(&self) -> impl Iterator<Item = usize> {
        let is_like = |key| Field::Options.has_key(key) || self.resembles(key, Field::Options);
        self.unread().filter(move |&(_, key)| is_like(key)).map(|(column, _)| column)
    }

    /// The column after a series of options, if it has no header.
    pub fn unnamed_after_options(&self) -> Option<usize> {
        let [_, .., last] = self.of(Field::Options) else { return None };
        self.keys.get(last + 1)?.is_empty().then_some(last + 1)
    }

    /// Whether `key` may be a misspelling of a header of `field`.
    pub fn resembles(&self, key: &str, field: Field) -> bool {
        let mut read = self.of(field).iter().filter_map(|&column| self.keys.get(column));
        key.len() >= SHORTEST_MISSPELT && read.any(|own| strsim::osa_distance(key, own) <= 2)
    }

    /// The columns that no field has, with their keys.
    pub fn unread(&self) -> impl Iterator<Item = (usize, &str)> {
        let is_read = |column: &usize| self.fields.values().any(|held| held.contains(column));
        let keys = self.keys.iter().map(String::as_str).enumerate();
        keys.filter(move |(column, key)| !key.is_empty() && !is_read(column))
    }

    /// The column of this name, or those of a comma list of names.
    fn mapped(&self, names: &str) -> Result<Vec<usize>, FileProblem> {
        let find = |name: &str| {
            let exact = self.headers.iter().position(|header| header.trim() == name.trim());
            exact.or_else(|| self.with_key(&header_key(name)))
        };
        if names.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(column) = find(names) {
            return Ok(vec![column]);
        }
        let listed: Option<Vec<usize>> = names.split(',').map(find).collect();
        listed
            .ok_or_else(|| FileProblem::UnknownColumn { wanted: names.into(), headers: self.named_headers() })
    }

    /// Assigns the longest series of headers, such as "A, B, C" or "Wrong 1, Wrong 2", unless the user has named the options.
    fn claim_series(&mut self) -> Result<(), FileProblem> {
        if self.fields.contains_key(&Field::Options) || self.fields.contains_key(&Field::Wrong) {
            self.fields.entry(Field::Options).or_default();
            self.fields.entry(Field::Wrong).or_default();
            return Ok(());
        }
        let mut numbered: Vec<_> =
            self.unread().filter_map(|(at, key)| Some((SeriesHeader::parse(key)?, at))).collect();
        numbered.sort();
        let mut best: Option<(Field, Vec<usize>)> = None;
        for series in numbered.chunk_by(|(a, _), (b, _)| (a.stem, a.lettered) == (b.stem, b.lettered)) {
            let (first, first_column) = &series[0];
            let length = (first.number..).zip(series).take_while(|(n, (own, _))| own.number == *n).count();
            // A lone "N" or "Q" is a column of another kind, but "D" after "A, B" is a gap.
            if let Some((next, column)) = series.get(length)
                && next.number <= first.number + length + 1
            {
                return Err(FileProblem::BrokenSeries(self.header(*column).into()));
            }
            if first.number == 2 && length > 1 {
                return Err(FileProblem::BrokenSeries(self.header(*first_column).into()));
            }
            let enough = length >= 2 || first.field == Field::Wrong;
            if first.number <= 1 && enough && best.as_ref().is_none_or(|(_, best)| length > best.len()) {
                best = Some((first.field, series.iter().take(length).map(|(_, at)| *at).collect()));
            }
        }
        if let Some((field, columns)) = best {
            self.fields.extend([(Field::Options, Vec::new()), (Field::Wrong, Vec::new()), (field, columns)]);
        }
        Ok(())
    }

    /// Assigns `field` the columns with the surest of its headers.
    fn claim(&mut self, field: Field, head: &[Row], notes: &mut Notes) -> Result<(), FileProblem> {
        // "Answers" holds the options only if another column holds the answer. A "solution" may be only the working.
        let is_listed = |cell| option_cell::from_cell(cell).is_ok_and(|listed| listed.texts.len() > 1);
        let lists_options = self
            .with_key("answers")
            .is_some_and(|at| head.iter().filter_map(|row| row.filled(at)).take(10).all(is_listed));
        let is_answer =
            |key| key != "answers" && Field::Answer.has_key(key) && (key != "solution" || lists_options);
        let other_answer = self.unread().any(|(_, key)| is_answer(key));
        let keys = field.keys().filter(|key| field != Field::Options || *key != "answers" || other_answer);
        let with_key = |key: &str| self.unread().filter(|(_, own)| *own == key).map(|(at, _)| at).collect();
        let mut candidates: Vec<Vec<usize>> = keys.map(with_key).collect();
        candidates.retain(|columns| !columns.is_empty());
        let columns = match field {
            _ if candidates.is_empty() => return Ok(()),
            Field::Question | Field::Answer => vec![self.choose_one(field, &candidates, head, notes)?],
            _ => candidates.remove(0),
        };
        self.fields.insert(field, columns);
        Ok(())
    }

    /// Chooses the column of the question or the answer: the first candidate that is at least half as full as
    /// the fullest. Each candidate is the columns that share a header, and there is at least one.
    fn choose_one(
        &self,
        field: Field,
        candidates: &[Vec<usize>],
        head: &[Row],
        notes: &mut Notes,
    ) -> Result<usize, FileProblem> {
        let rows_filled = |columns: &[usize]| {
            head.iter().filter(|row| columns.iter().any(|&column| row.cell(column).is_some())).count()
        };
        let most = candidates.iter().map(|columns| rows_filled(columns)).max().unwrap_or(0);
        let chosen =
            candidates.iter().find(|columns| 2 * rows_filled(columns) >= most).unwrap_or(&candidates[0]);
        let header = self.header(chosen[0]);
        if chosen.len() > 1 {
            return Err(FileProblem::RepeatedHeader { field, header: header.into(), count: chosen.len() });
        }
        let is_rival = |&column: &usize| {
            let key = self.key(column);
            let has_other_use = ["answerindex", "solution"].contains(&key) || Field::Passage.has_key(key);
            column != chosen[0] && !has_other_use && rows_filled(&[column]) > 0
        };
        if let Some(rival) = candidates.concat().into_iter().find(is_rival) {
            let (header, rival) = (quote(header), quote(self.header(rival)));
            notes.warn(format!(
                "the {field} is read from {header}, not from {rival}; --column {field}=HEADER chooses"
            ));
        }
        Ok(chosen[0])
    }

    /// Assigns a column with one of the field's headers if most of its cells `fit`. A column "unit" may also name the
    /// parts of a course, and one "tolerance" a property of what is asked about.
    fn claim_if_most(&mut self, field: Field, head: &[Row], fits: fn(&str) -> bool) {
        let holds_them = |at| texts(head, at).filter(|text| fits(text)).count() * 2 > texts(head, at).count();
        let found = self.unread().find(|&(at, key)| field.has_key(key) && holds_them(at));
        self.fields.extend(found.map(|(at, _)| (field, vec![at])));
    }

    /// Assigns the columns that have a passage's header and hold text. One that restates the question is left out,
    /// since it is a finished prompt, which often ends with the answer.
    fn claim_passages(&mut self, head: &[Row]) {
        let &[question_column, ..] = self.of(Field::Question) else { return };
        let holds_passages = |column: usize| {
            let mut has_words = false;
            for row in head {
                let Some(cell) = row.filled(column) else { continue };
                let Some(passage) = text_parts::of_parts(cell) else { return false };
                let question = row.filled(question_column).and_then(text_parts::of_parts).unwrap_or_default();
                if !question.is_empty() && passage.contains(&question) {
                    return false;
                }
                has_words |= passage.contains(char::is_alphabetic);
            }
            has_words
        };
        let found = self.unread().filter(|&(at, key)| Field::Passage.has_key(key) && holds_passages(at));
        let found: Vec<usize> = found.map(|(at, _)| at).collect();
        if !found.is_empty() {
            self.fields.insert(Field::Passage, found);
        }
    }

    fn claim_pictures(&mut self, head: &[Row]) {
        let is_picture = |text: String| {
            text.starts_with("data:image/") || PICTURE_FILES.iter().any(|ending| text.ends_with(ending))
        };
        let holds_pictures = |&(at, key): &(usize, &str)| {
            let is_of_answer =
                ["answer", "solution", "rationale", "explanation"].iter().any(|w| key.contains(w));
            Field::Picture.has_key(key.trim_end_matches(|c: char| c.is_ascii_digit()))
                || (!is_of_answer && texts(head, at).any(is_picture))
        };
        let found = self.unread().filter(holds_pictures).map(|(at, _)| at).collect();
        self.fields.insert(Field::Picture, found);
    }

    /// Finds a column that both holds the options and marks the right ones, under the header of either field.
    fn claim_marked(&mut self, head: &[Row]) {
        let column = match (self.of(Field::Options), self.of(Field::Answer)) {
            (&[column], []) if self.is_unassigned(Field::Answer) => column,
            ([], &[column]) => column,
            _ => return,
        };
        if head.iter().find_map(|row| row.filled(column)).and_then(option_cell::marked).is_some() {
            self.options_are_marked = true;
            self.fields.extend([(Field::Options, vec![column]), (Field::Answer, Vec::new())]);
        }
    }

    fn named_headers(&self) -> Vec<String> {
        self.headers.iter().filter(|header| !header.is_empty()).cloned().collect()
    }
}

/// The column's cells that are plain text or numbers, trimmed.
fn texts(rows: &[Row], column: usize) -> impl Iterator<Item = String> {
    rows.iter().filter_map(move |row| Some(scalar_text(row.filled(column)?)?.trim().to_owned()))
}

fn is_unit(text: &str) -> bool {
    text.contains(['\\', '^', '$'])
        || text.starts_with("1e")
        || text.strip_prefix("10").is_some_and(|power| !power.is_ascii())
        || (Unit::parse(text).is_some() && !["A", "C", "F"].contains(&text))
}
