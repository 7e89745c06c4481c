//! Which column holds which field, and whose layout that is.

use std::collections::BTreeMap;

use super::choices;
use super::field::{ColumnMap, Field, Numbered, key};
use super::notes::Notes;
use super::table::{Row, scalar};
use crate::question::quote::{quote, quote_all};
use crate::question::{AnswerStyle, Format, unit};

/// A shorter header is within two slips of too many others.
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
    /// `head` is the first rows, which decide where a header alone does not.
    pub fn find(
        headers: Vec<String>,
        head: &[Row],
        maps: &[ColumnMap],
        notes: &mut Notes,
    ) -> Result<Self, String> {
        let keys = headers.iter().map(|header| key(header)).collect();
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
                _ if !columns.is_open(field) => {}
                // A passage may give the answer away, so it is read only on request.
                Field::Passage => {}
                Field::Unit => columns.claim_unit(head),
                Field::Picture => columns.claim_pictures(head),
                _ => columns.claim(field, head, notes)?,
            }
        }
        columns.claim_marked(head);
        if columns.of(Field::Question).is_empty() {
            return Err(columns.missing(Field::Question) + ", or add a header row if there is none");
        }
        if columns.is_open(Field::Answer) && !columns.options_are_marked {
            return Err(columns.missing(Field::Answer) + ", or pass --column answer= to leave them unscored");
        }
        let is_second = |key: &str| {
            Field::Answer.answers_to(key) || ["answer", "correct"].iter().any(|start| key.starts_with(start))
        };
        columns.second_answers = columns.free().filter(|(_, key)| is_second(key)).map(|(at, _)| at).collect();
        columns.wrong_has_semicolons =
            matches!(*columns.of(Field::Wrong), [at] if texts(head, at).any(|text| text.contains(';')));
        Ok(columns)
    }

    pub fn of(&self, field: Field) -> &[usize] {
        self.fields.get(&field).map_or(&[], Vec::as_slice)
    }

    /// Whether the field has no column, and the user has not said that it has none.
    pub fn is_open(&self, field: Field) -> bool {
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

    pub fn keyed(&self, key: &str) -> Option<usize> {
        self.keys.iter().position(|own| own == key)
    }

    fn key_of(&self, field: Field) -> &str {
        self.of(field).first().map_or("", |&column| self.key(column))
    }

    pub fn format(&self) -> Format {
        let has = |key| self.keyed(key).is_some();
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

    /// Where answers count from, going by the headers alone.
    pub fn counting(&self) -> Option<AnswerStyle> {
        let first_option = Numbered::parse(self.key_of(Field::Options)).filter(|first| !first.lettered);
        match (first_option.map(|first| first.number), self.format()) {
            (Some(0), _) | (None, Format::Mmlu | Format::MmluPro) => Some(AnswerStyle::From0),
            (Some(_), _) => Some(AnswerStyle::From1),
            _ => None,
        }
    }

    /// The columns that are not read, though their headers are like those of a row's options.
    pub fn like_options(&self) -> impl Iterator<Item = usize> {
        let is_like = |key| Field::Options.answers_to(key) || self.resembles(key, Field::Options);
        self.free().filter(move |&(_, key)| is_like(key)).map(|(column, _)| column)
    }

    /// The column after a series of options, if it has no header.
    pub fn unnamed_after_options(&self) -> Option<usize> {
        let [_, .., last] = self.of(Field::Options) else { return None };
        self.keys.get(last + 1).filter(|key| key.is_empty()).map(|_| last + 1)
    }

    pub fn resembles(&self, key: &str, field: Field) -> bool {
        let mut read = self.of(field).iter().filter_map(|&column| self.keys.get(column));
        key.len() >= SHORTEST_MISSPELT && read.any(|own| strsim::osa_distance(key, own) <= 2)
    }

    /// The columns that no field has, with their keys.
    pub fn free(&self) -> impl Iterator<Item = (usize, &str)> {
        let is_free = |column: &usize| !self.fields.values().any(|held| held.contains(column));
        self.keys
            .iter()
            .map(String::as_str)
            .enumerate()
            .filter(move |(at, key)| !key.is_empty() && is_free(at))
    }

    /// The column of this name, or those of a comma list of names.
    fn mapped(&self, names: &str) -> Result<Vec<usize>, String> {
        let find = |name: &str| {
            let exact = self.headers.iter().position(|header| header.trim() == name.trim());
            exact.or_else(|| self.keyed(&key(name)))
        };
        if names.is_empty() {
            return Ok(Vec::new());
        }
        find(names)
            .map(|column| vec![column])
            .or_else(|| names.split(',').map(find).collect())
            .ok_or_else(|| format!("--column names {}, but the columns are {}", quote(names), self.listed()))
    }

    /// Takes "A, B, C" or "Wrong 1, Wrong 2": the longest series, unless the user has named the options.
    fn claim_series(&mut self) -> Result<(), String> {
        if self.fields.contains_key(&Field::Options) || self.fields.contains_key(&Field::Wrong) {
            self.fields.entry(Field::Options).or_default();
            self.fields.entry(Field::Wrong).or_default();
            return Ok(());
        }
        let mut numbered: Vec<_> =
            self.free().filter_map(|(at, key)| Some((Numbered::parse(key)?, at))).collect();
        numbered.sort();
        let mut best: Option<(Field, Vec<usize>)> = None;
        for series in numbered.chunk_by(|(a, _), (b, _)| (a.stem, a.lettered) == (b.stem, b.lettered)) {
            let Some((first, _)) = series.first() else { continue };
            let length = (first.number..).zip(series).take_while(|(n, (own, _))| own.number == *n).count();
            // A lone "N" or "Q" is a column of another kind, but "D" after "A, B" is a gap.
            let stray = series.get(length).filter(|(own, _)| own.number <= first.number + length + 1);
            let stray = stray.or_else(|| series.first().filter(|_| first.number == 2 && length > 1));
            if let Some((_, column)) = stray {
                return Err(format!(
                    "the option columns have a gap or a repeat at {}; mend the header, or list them with \
                     --column options=HEADER,HEADER",
                    quote(self.header(*column))
                ));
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

    fn claim(&mut self, field: Field, head: &[Row], notes: &mut Notes) -> Result<(), String> {
        let with_key = |key: &str| self.free().filter(|(_, own)| *own == key).map(|(at, _)| at).collect();
        // "Answers" holds the options only if another column holds the answer.
        let other_answer = self.free().any(|(_, key)| key != "answers" && Field::Answer.answers_to(key));
        let keys = field.keys().filter(|key| field != Field::Options || *key != "answers" || other_answer);
        let mut candidates: Vec<Vec<usize>> = keys.map(with_key).collect();
        candidates.retain(|found| !found.is_empty());
        let rows_filled = |found: &[usize]| {
            head.iter().filter(|row| found.iter().any(|&at| row.cell(at).is_some())).count()
        };
        let most = candidates.iter().map(|found| rows_filled(found)).max().unwrap_or(0);
        let is_vital = matches!(field, Field::Question | Field::Answer);
        let filled = candidates.iter().position(|found| 2 * rows_filled(found) >= most).filter(|_| is_vital);
        let Some(found) = candidates.get(filled.unwrap_or(0)) else { return Ok(()) };
        if is_vital {
            let (name, header) = (field.name(), quote(self.header(found[0])));
            if found.len() > 1 {
                return Err(format!(
                    "{} columns are called {header}; choose one with --column {name}=HEADER, or rename the others",
                    found.len()
                ));
            }
            let is_rival = |&at: &usize| {
                let key = self.key(at);
                !["answerindex", "solution"].contains(&key)
                    && !Field::Passage.answers_to(key)
                    && rows_filled(&[at]) > 0
            };
            if let Some(rival) =
                candidates.iter().flatten().copied().filter(|at| *at != found[0]).find(is_rival)
            {
                let rival = quote(self.header(rival));
                notes.warn(format!(
                    "the {name} is read from {header}, not from {rival}; --column {name}=HEADER chooses"
                ));
            }
        }
        self.fields.insert(field, found.clone());
        Ok(())
    }

    /// A "unit" may be a part of a course, such as "3", "C" or "Optics".
    fn claim_unit(&mut self, head: &[Row]) {
        let is_unit = |text: &String| {
            text.contains(['\\', '^', '$'])
                || text.starts_with("1e")
                || text.strip_prefix("10").is_some_and(|power| !power.is_ascii())
                || (unit::is_known(text) && !["A", "C", "F"].contains(&text.as_str()))
        };
        let holds_units = |at| texts(head, at).filter(is_unit).count() * 2 > texts(head, at).count();
        let found = self.free().find(|&(at, key)| Field::Unit.answers_to(key) && holds_units(at));
        self.fields.extend(found.map(|(at, _)| (Field::Unit, vec![at])));
    }

    fn claim_pictures(&mut self, head: &[Row]) {
        let is_picture = |text: String| {
            text.starts_with("data:image/") || PICTURE_FILES.iter().any(|ending| text.ends_with(ending))
        };
        let holds_pictures = |&(at, key): &(usize, &str)| {
            let is_of_answer =
                ["answer", "solution", "rationale", "explanation"].iter().any(|w| key.contains(w));
            Field::Picture.answers_to(key.trim_end_matches(|c: char| c.is_ascii_digit()))
                || (!is_of_answer && texts(head, at).any(is_picture))
        };
        let found = self.free().filter(holds_pictures).map(|(at, _)| at).collect();
        self.fields.insert(Field::Picture, found);
    }

    /// One column may hold the options and mark the right ones, under the header of either.
    fn claim_marked(&mut self, head: &[Row]) {
        let column = match (self.of(Field::Options), self.of(Field::Answer)) {
            (&[column], []) if self.is_open(Field::Answer) => column,
            ([], &[column]) => column,
            _ => return,
        };
        if head.iter().find_map(|row| row.filled(column)).and_then(choices::marked).is_some() {
            self.options_are_marked = true;
            self.fields.extend([(Field::Options, vec![column]), (Field::Answer, Vec::new())]);
        }
    }

    fn missing(&self, field: Field) -> String {
        let name = field.name();
        format!("no column holds the {name} (found {}); name it with --column {name}=HEADER", self.listed())
    }

    fn listed(&self) -> String {
        quote_all(self.headers.iter().filter(|header| !header.is_empty()))
    }
}

/// The column's cells that are plain text or numbers, trimmed.
fn texts(rows: &[Row], column: usize) -> impl Iterator<Item = String> {
    rows.iter().filter_map(move |row| Some(scalar(row.filled(column)?)?.trim().to_owned()))
}
