//! Which column holds which field, and whose layout that is.

use std::collections::BTreeMap;

use super::field::{ColumnMap, Field, Numbered, key};
use super::notes::Notes;
use crate::question::quote::{quote, quote_all};
use crate::question::{AnswerStyle, Format};

/// A shorter header is within two slips of too many others.
const SHORTEST_MISSPELT: usize = 6;

pub struct Columns {
    headers: Vec<String>,
    keys: Vec<String>,
    fields: BTreeMap<Field, Vec<usize>>,
}

impl Columns {
    pub fn find(headers: Vec<String>, maps: &[ColumnMap], notes: &mut Notes) -> Result<Self, String> {
        let keys = headers.iter().map(|header| key(header)).collect();
        let mut columns = Self { headers, keys, fields: BTreeMap::new() };
        for map in maps {
            let mapped = columns.mapped(&map.header)?;
            let held = columns.fields.entry(map.field).or_default();
            if !matches!(map.field, Field::Options | Field::Wrong) {
                held.clear();
            }
            held.extend(mapped);
        }
        columns.claim_series()?;
        // A passage changes what the model is asked, so it is read only on request.
        for field in Field::ALL.into_iter().filter(|field| *field != Field::Passage) {
            if !columns.fields.contains_key(&field) {
                columns.claim(field, notes)?;
            }
        }
        if columns.of(Field::Question).is_empty() {
            return Err(columns.missing(Field::Question) + ", or add a header row if there is none");
        }
        if !columns.fields.contains_key(&Field::Answer) {
            return Err(columns.missing(Field::Answer) + ", or pass --column answer= to leave them unscored");
        }
        columns.warn_of_unread(notes);
        Ok(columns)
    }

    pub fn of(&self, field: Field) -> &[usize] {
        self.fields.get(&field).map_or(&[], Vec::as_slice)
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

    fn resembles(&self, key: &str, field: Field) -> bool {
        let mut read = self.of(field).iter().filter_map(|&column| self.keys.get(column));
        key.len() >= SHORTEST_MISSPELT && read.any(|own| strsim::osa_distance(key, own) <= 2)
    }

    /// The columns that no field has, with their keys.
    fn free(&self) -> impl Iterator<Item = (usize, &str)> {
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

    fn claim(&mut self, field: Field, notes: &mut Notes) -> Result<(), String> {
        let with_key = |key: &str| self.free().filter(|(_, own)| *own == key).map(|(at, _)| at).collect();
        // "Answers" holds the options only if another column holds the answer.
        let other_answer = self.free().any(|(_, key)| key != "answers" && Field::Answer.answers_to(key));
        let keys = field.keys().filter(|key| field != Field::Options || *key != "answers" || other_answer);
        let mut candidates = keys.map(with_key).filter(|found: &Vec<usize>| !found.is_empty());
        let Some(found) = candidates.next() else { return Ok(()) };
        if matches!(field, Field::Question | Field::Answer) {
            let (name, header) = (field.name(), quote(found.first().map_or("", |&at| self.header(at))));
            if found.len() > 1 {
                return Err(format!(
                    "{} columns are called {header}; choose one with --column {name}=HEADER, or rename the others",
                    found.len()
                ));
            }
            let is_rival = |at: &usize| !["answerindex", "solution"].contains(&self.key(*at));
            if let Some(rival) = candidates.by_ref().flatten().find(is_rival) {
                let rival = quote(self.header(rival));
                notes.warn(format!(
                    "the {name} is read from {header}, not from {rival}; --column {name}=HEADER chooses"
                ));
            }
        }
        drop(candidates);
        self.fields.insert(field, found);
        Ok(())
    }

    fn warn_of_unread(&self, notes: &mut Notes) {
        if !self.fields.contains_key(&Field::Passage)
            && let Some((column, _)) = self.free().find(|(_, key)| Field::Passage.answers_to(key))
        {
            notes.warn(format!(
                "the model does not see the column {}; --column passage=HEADER puts it before the question",
                quote(self.header(column))
            ));
        }
        for field in [Field::Options, Field::Wrong, Field::Answer] {
            // A rival for the answer has had its warning.
            let is_slip =
                |&(_, key): &(usize, &str)| self.resembles(key, field) && !Field::Answer.answers_to(key);
            if let Some((column, _)) = self.free().find(is_slip) {
                notes.warn(format!(
                    "the column {} is not read; if it belongs with {}, mend the header or the cells",
                    quote(self.header(column)),
                    quote_all(self.of(field).iter().map(|&column| self.header(column)))
                ));
            }
        }
        let unread: Vec<&str> = self.free().map(|(column, _)| self.header(column)).collect();
        let has_options = !self.of(Field::Options).is_empty() || !self.of(Field::Wrong).is_empty();
        if !has_options && unread.len() >= 2 && self.format() != Format::JeeBench {
            notes.warn(format!(
                "the columns {} are not read; if they hold options, pass --column options=HEADER,HEADER",
                quote_all(unread)
            ));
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
