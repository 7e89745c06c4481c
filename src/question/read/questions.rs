//! Turns a table into questions with gold answers and unique ids.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::columns::Columns;
use super::draft::RowDraft;
use super::error::{AnswerProblem, FileProblem, RowProblem};
use super::field::Field;
use super::file_style::FileStyle;
use super::free_form::{Commas, FreeForm};
use super::limits::check_row_count;
use super::notes::Notes;
use super::second_answers::SecondAnswers;
use super::table::{RowPlace, Table, is_spreadsheet_error};
use super::{ReadOptions, option_cell, unread_columns, verdicts};
use crate::question::quote::quote;
use crate::question::types::kind_of_options;
use crate::question::{AnswerStyle, Format, Gold, Kind, Layout, Question, QuestionSet, id, letter};

/// How many rows are looked at to tell what a column holds.
const SAMPLE_ROWS: usize = 1000;
/// How a text shows a picture.
const PICTURE_TAGS: [&str; 4] = ["<image", "<img", "![](", "\\includegraphics"];

/// Makes a set without a name or warnings, which [`Notes::finish`] adds. Bad rows go to `notes`.
pub fn from_table(
    mut table: Table,
    options: &ReadOptions,
    commas: Commas,
    notes: &mut Notes,
) -> Result<QuestionSet, FileProblem> {
    let head = Vec::from_iter(table.rows.by_ref().take(SAMPLE_ROWS));
    let columns = Columns::find(table.headers, &head, &options.columns, notes)?;
    let format = if table.headerless { Format::Mmlu } else { columns.format() };
    let (mut drafts, mut filled) = (Vec::new(), BTreeSet::new());
    for (count, row) in (1..).zip(head.into_iter().chain(table.rows)) {
        check_row_count(count)?;
        filled.extend(row.filled_columns());
        match RowDraft::new(&row, &columns, format) {
            Ok(draft) => drafts.push(draft),
            Err(problem) => notes.bad_row(row.place, problem),
        }
    }
    verdicts::imply(&mut drafts);
    unread_columns::warn(&columns, &filled, &drafts, notes);
    if columns.holds_positions() && drafts.iter().all(RowDraft::is_lone_digit) {
        notes.warn(
            "no options were found, so the answers are scored as numbers; if they stand for options, name those \
             with --column options=HEADER,HEADER",
        );
    }
    drop_labels(&mut drafts);
    set_gold_apart(&mut drafts);
    unify_subjects(&mut drafts);
    let style = match options.answer_style {
        _ if columns.options_are_marked => FileStyle::Stated(AnswerStyle::Letter),
        Some(style) => FileStyle::Stated(style),
        None if format == Format::Arc && drafts.iter().all(|d| !d.choices.labels.is_empty()) => {
            FileStyle::Arc
        }
        None => FileStyle::infer(&drafts, columns.counting(), notes)?,
    };
    let free_form = FreeForm::of(&drafts, commas, notes);
    let (mut ids, mut second_answers) = (Ids::default(), SecondAnswers::default());
    let mut questions = Vec::with_capacity(drafts.len());
    for draft in drafts {
        let place = draft.place;
        if draft.may_have_options {
            notes.warn_at(
                place,
                "the answer is read as a number; if the numbered items are options, label them A), B)",
            );
        }
        let graded = match gold(&draft, &style, &free_form) {
            Ok(graded) => graded,
            Err(problem) => {
                notes.bad_row(place, problem);
                continue;
            }
        };
        if let Some((_, gold)) = &graded {
            second_answers.compare(&draft, gold, free_form.mark);
        }
        let mut question = question(draft, graded).with_tolerance(options.tolerance);
        if format.is_gpqa() && question.options.len() <= columns.of(Field::Wrong).len() {
            notes.warn_at(place, "an incorrect answer is empty, so the question has fewer options");
        }
        question.id = ids.unique(&question, place, notes);
        warn_of_flaws(&question, place, notes);
        questions.push(Arc::new(question));
    }
    second_answers.warn(&columns, notes);
    Ok(QuestionSet { name: String::new(), format, questions, warnings: Vec::new() })
}

/// Takes "A)" off the options where that is the file's habit. In a lone row, "A. thaliana, B. subtilis,
/// C. elegans" are names.
fn drop_labels(drafts: &mut [RowDraft]) {
    let listed = drafts.iter_mut().filter(|d| d.layout == Layout::Listed && !d.choices.texts.is_empty());
    let rows: Vec<_> =
        listed.map(|draft| (option_cell::without_labels(&draft.choices.texts), draft)).collect();
    if rows.iter().filter(|(bare, _)| bare.is_some()).count() * 2 > rows.len() {
        for (bare, draft) in rows {
            if let Some(bare) = bare {
                draft.choices.texts = bare;
            }
        }
    }
}

/// Has the options shuffled where the marked ones always come first, as in TruthfulQA: their order would tell the answer.
fn set_gold_apart(drafts: &mut [RowDraft]) {
    let leads =
        |draft: &RowDraft| (0..).zip(&draft.answers).all(|(at, answer)| answer.starts_with(letter(at)));
    if drafts.iter().filter(|draft| draft.is_marked).all(leads) {
        for draft in drafts.iter_mut().filter(|draft| draft.is_marked && draft.layout == Layout::Listed) {
            draft.layout = Layout::GoldApart;
        }
    }
}

/// Gives "Physics" and "physics" the spelling that comes first, so that a report has one subject for both.
fn unify_subjects(drafts: &mut [RowDraft]) {
    let mut spellings = HashMap::new();
    for RowDraft { subject, .. } in drafts {
        let first = spellings.entry(subject.to_lowercase()).or_insert_with(|| subject.clone());
        subject.clone_from(first);
    }
}

/// The kind and the gold answer of a row. `None` in a file that is read without answers.
fn gold(
    draft: &RowDraft,
    style: &FileStyle,
    free_form: &FreeForm,
) -> Result<Option<(Kind, Gold)>, RowProblem> {
    let right = if draft.answers.is_empty() {
        return Ok(None);
    } else if draft.layout == Layout::GoldApart {
        (0..draft.answers.len()).collect()
    } else if draft.names_options() {
        style.gold(draft)?
    } else if style.counts_options() && draft.kind.is_none() {
        return Err(RowProblem::NoOptions);
    } else {
        return free_form.gold(draft).map(Some);
    };
    let kind = match draft.kind {
        // Trivia sets say "multiple" for one right answer beside several wrong ones.
        Some(declared) if draft.layout != Layout::GoldApart => declared,
        _ => kind_of_options(&right),
    };
    match kind {
        Kind::Single if right.len() > 1 => Err(draft.wrong_type(kind, AnswerProblem::NamesSeveralOptions)),
        _ if !kind.has_options() => Err(draft.wrong_type(kind, AnswerProblem::NamesOption)),
        _ => Ok(Some((kind, Gold::Options(right)))),
    }
}

/// Finishes a draft. The question's id is empty if the file gives none.
fn question(draft: RowDraft, graded: Option<(Kind, Gold)>) -> Question {
    let (kind, gold) = match graded {
        Some((kind, gold)) => (kind, Some(gold)),
        None => (draft.kind.unwrap_or(Kind::Single), None),
    };
    let question = Question {
        id: draft.id.unwrap_or_default(),
        text: draft.text,
        options: draft.choices.texts.iter().map(|text| text.trim().to_owned()).collect(),
        layout: draft.layout,
        gold,
        kind,
        subject: draft.subject,
        explanation: draft.explanation,
        is_kind_implied: draft.kind.is_none() && !kind.has_options(),
        tolerance: None,
    };
    question.with_tolerance(draft.tolerance)
}

/// Warns of what may make a question's score mean less than it seems to.
fn warn_of_flaws(question: &Question, place: RowPlace, notes: &mut Notes) {
    let options = &question.options;
    if let Some((_, text)) = options.iter().enumerate().find(|(index, text)| options[..*index].contains(text))
    {
        notes.warn_at(place, format!("the option {} is repeated", quote(text)));
    }
    let holds = |part: &str| question.text.contains(part) || options.iter().any(|text| text.contains(part));
    if let Some(tag) = PICTURE_TAGS.into_iter().find(|tag| holds(tag)) {
        let tag = quote(tag);
        notes.warn_at(place, format!("the question shows an image ({tag}), which the model does not see"));
    }
    // In JSON, a single backslash makes control characters of \frac and \beta.
    if holds("\u{c}") || holds("\u{8}") {
        notes.warn_at(place, r"LaTeX seems to have lost a backslash; in JSON, write \\frac");
    }
    if let Some(error) = options.iter().find(|option| is_spreadsheet_error(option)) {
        notes.warn_at(place, format!("the option {error} is a spreadsheet's error; type it again as text"));
    }
}

#[derive(Default)]
struct Ids {
    taken: HashSet<String>,
    /// The last suffix that each repeated id was given.
    suffixes: HashMap<String, usize>,
}

impl Ids {
    /// An id that no earlier question has: the file's own, or else a hash of the text and options. A repeat gets a suffix.
    fn unique(&mut self, question: &Question, place: RowPlace, notes: &mut Notes) -> String {
        let wanted = match question.id.as_str() {
            "" => id::from_content([&question.text].into_iter().chain(&question.options)),
            own => own.to_owned(),
        };
        let mut id = wanted.clone();
        while !self.taken.insert(id.clone()) {
            let suffix = self.suffixes.entry(wanted.clone()).or_insert(1);
            *suffix += 1;
            id = format!("{wanted}-{suffix}");
        }
        if id != wanted {
            let what = if question.id.is_empty() { "question" } else { "id" };
            notes.warn_at(
                place,
                format!("an earlier row has the same {what}; this one is kept as {}", quote(&id)),
            );
        }
        id
    }
}
