//! Turns a table into questions with gold answers and unique ids.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::columns::Columns;
use super::draft::RowDraft;
use super::error::{AnswerProblem, FileProblem, RowProblem};
use super::field::Field;
use super::file_style::FileStyle;
use super::limits::check_row_count;
use super::notes::Notes;
use super::second_answers::SecondAnswers;
use super::table::{RowPlace, Table, is_spreadsheet_error};
use super::{ReadOptions, option_cell, unread_columns, verdicts};
use crate::question::gold_text::{self, NumberReader, Numeral};
use crate::question::number::{DecimalMark, WrittenNumber};
use crate::question::quote::quote;
use crate::question::{AnswerStyle, Format, Gold, Kind, Layout, Question, QuestionSet, id, letter};

/// How many rows are looked at to tell what a column holds.
const SAMPLE_ROWS: usize = 1000;
/// How a text shows a picture.
const PICTURE_TAGS: [&str; 4] = ["<image", "<img", "![](", "\\includegraphics"];

/// What a comma before three digits means in an answer such as `1,000`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    /// The file's other answers must show whether it is a decimal mark.
    AsTheFileShows,
    /// The comma groups thousands, as evaluation tools take it to.
    GroupThousands,
}

/// Makes a set without a name or warnings, which [`Notes::finish`] adds. Bad rows go to `notes`.
pub fn from_table(
    mut table: Table,
    options: &ReadOptions,
    commas: Commas,
    numbers: NumberReader,
    notes: &mut Notes,
) -> Result<QuestionSet, FileProblem> {
    let head = Vec::from_iter(table.rows.by_ref().take(SAMPLE_ROWS));
    let columns = Columns::find(table.headers, &head, &options.columns, notes)?;
    let format = if table.headerless { Format::Mmlu } else { columns.format() };
    let (mut drafts, mut filled) = (Vec::new(), BTreeSet::new());
    for (count, row) in (1..).zip(head.into_iter().chain(table.rows)) {
        check_row_count(count)?;
        filled.extend(row.filled_columns());
        match RowDraft::new(&row, &columns, format, numbers) {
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
    find_numbers(&mut drafts, numbers, notes);
    if commas == Commas::GroupThousands {
        drop_thousands_commas(&mut drafts);
    }
    if columns.options_are_marked {
        set_gold_apart(&mut drafts);
    }
    unify_subjects(&mut drafts);
    let style = match options.answer_style {
        _ if columns.options_are_marked => FileStyle::Stated(AnswerStyle::Letter),
        Some(style) => FileStyle::Stated(style),
        None if format == Format::Arc && drafts.iter().all(|d| !d.choices.labels.is_empty()) => {
            FileStyle::Arc
        }
        None => FileStyle::infer(&drafts, columns.counting(), notes)?,
    };
    let mark = decimal_mark(&drafts, notes);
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
        let gold = gold(&draft, &style, mark);
        if let Ok(Some(gold)) = &gold {
            second_answers.compare(&draft, gold, mark);
        }
        let mut question = match gold.and_then(|gold| question(draft, gold)) {
            Ok(question) => question,
            Err(problem) => {
                notes.bad_row(place, problem);
                continue;
            }
        };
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

/// Reduces each answer such as "25%" or "9.8 m/s²" to its number, since a reply's unit is dropped too.
fn find_numbers(drafts: &mut [RowDraft], numbers: NumberReader, notes: &mut Notes) {
    for draft in drafts.iter_mut().filter(|draft| draft.choices.texts.is_empty()) {
        // A list may give one number in several spellings.
        draft.answers.dedup_by(|a, b| a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a)));
        if let [answer] = draft.answers.as_mut_slice()
            && let Some(Numeral { text, had_unit }) = gold_text::numeral(answer, numbers)
        {
            if had_unit {
                notes.warn_at(
                    draft.place,
                    format!("the answer {} is read as {text}; name its unit in the question", quote(answer)),
                );
            }
            draft.is_worked |= answer.contains('\\') && WrittenNumber::parse(answer).is_none();
            *answer = text;
        }
    }
}

fn drop_thousands_commas(drafts: &mut [RowDraft]) {
    for draft in drafts.iter_mut().filter(|draft| draft.choices.texts.is_empty()) {
        if let [answer] = draft.answers.as_mut_slice()
            && answer.contains(',')
            && let Some(number) = WrittenNumber::parse(answer)
            && number.mark().is_none()
            && let Ok(plain) = number.resolve(Some(DecimalMark::Point))
        {
            *answer = plain.into();
        }
    }
}

/// Has the options shuffled where the marked ones always come first, as in TruthfulQA: their order would tell the answer.
fn set_gold_apart(drafts: &mut [RowDraft]) {
    let leads =
        |draft: &RowDraft| (0..).zip(&draft.answers).all(|(at, answer)| answer.starts_with(letter(at)));
    if drafts.iter().all(leads) {
        for draft in drafts.iter_mut().filter(|draft| draft.layout == Layout::Listed) {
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

/// The mark that the file's numeric answers show. A point wins a tie, since "2,5" may be a list.
fn decimal_mark(drafts: &[RowDraft], notes: &mut Notes) -> Option<DecimalMark> {
    let numeric: Vec<&RowDraft> = drafts.iter().filter(|draft| draft.choices.texts.is_empty()).collect();
    // Sets of worked solutions write 1,350 for a whole number and 2,5 for two roots.
    if numeric.iter().any(|draft| draft.is_worked) {
        return Some(DecimalMark::Point);
    }
    let mark = |draft: &RowDraft| WrittenNumber::parse(draft.answers.first()?)?.mark();
    let points = numeric.iter().filter(|draft| mark(draft) == Some(DecimalMark::Point)).count();
    let with_comma = Vec::from_iter(numeric.iter().filter(|draft| mark(draft) == Some(DecimalMark::Comma)));
    if with_comma.len() <= points {
        return (points > 0).then_some(DecimalMark::Point);
    }
    if points > 0 || with_comma.len() * 2 <= numeric.len().min(10) {
        let (place, answer) = (with_comma[0].place, quote(&with_comma[0].answer_text()));
        notes.warn_at(place, format!("the comma in {answer} is read as a decimal mark, not as a list's"));
    }
    (points == 0).then_some(DecimalMark::Comma)
}

fn gold(draft: &RowDraft, style: &FileStyle, mark: Option<DecimalMark>) -> Result<Option<Gold>, RowProblem> {
    Ok(if draft.answers.is_empty() {
        None
    } else if draft.layout == Layout::GoldApart {
        Some(Gold::Options((0..draft.answers.len()).collect()))
    } else if draft.names_options() {
        Some(Gold::Options(style.gold(draft)?))
    } else if style.counts_options() && draft.kind.is_none() {
        return Err(RowProblem::NoOptions);
    } else {
        Some(gold_number(draft, mark).map_err(|problem| draft.bad_answer(problem))?)
    })
}

/// Finishes a draft. The question's id is empty if the file gives none.
fn question(draft: RowDraft, gold: Option<Gold>) -> Result<Question, RowProblem> {
    Ok(Question {
        kind: kind(&draft, gold.as_ref())?,
        id: draft.id.unwrap_or_default(),
        text: draft.text,
        options: draft.choices.texts.iter().map(|text| text.trim().to_owned()).collect(),
        layout: draft.layout,
        gold,
        subject: draft.subject,
        explanation: draft.explanation,
    })
}

fn gold_number(draft: &RowDraft, mark: Option<DecimalMark>) -> Result<Gold, AnswerProblem> {
    if let [answer] = draft.answers.as_slice()
        && let Some(number) = WrittenNumber::parse(answer)
    {
        return Ok(Gold::Number(number.resolve(mark).map_err(AnswerProblem::AmbiguousNumber)?.into()));
    }
    match draft.kind {
        Some(Kind::Integer | Kind::Numeric) => Err(AnswerProblem::NotANumber),
        _ => Err(AnswerProblem::NeitherNumberNorOption),
    }
}

/// The type that the row declares, if its gold answer fits that; or else the type that the answer implies.
fn kind(draft: &RowDraft, gold: Option<&Gold>) -> Result<Kind, RowProblem> {
    let Some(gold) = gold else { return Ok(draft.kind.unwrap_or(Kind::Single)) };
    let declared = match draft.kind {
        // Trivia sets say "multiple" for one right answer beside several wrong ones.
        Some(declared) if draft.layout != Layout::GoldApart => declared,
        _ => return Ok(gold.implied_kind()),
    };
    let problem = match (declared, gold) {
        (Kind::Single, Gold::Options(indices)) if indices.len() > 1 => AnswerProblem::NamesSeveralOptions,
        (Kind::Single | Kind::Multiple, Gold::Number(_)) => AnswerProblem::NoOptionsToName,
        (Kind::Integer | Kind::Numeric, Gold::Options(_)) => AnswerProblem::NamesOption,
        (Kind::Integer, Gold::Number(number)) if number.parse().is_ok_and(|n: f64| n.fract() != 0.0) => {
            AnswerProblem::NotWhole
        }
        _ => return Ok(declared),
    };
    Err(RowProblem::WrongType { declared, answer: draft.answer_text(), problem })
}

/// Warns of what may make a question's score mean less than it seems to.
fn warn_of_flaws(question: &Question, place: RowPlace, notes: &mut Notes) {
    let options = &question.options;
    let is_gold = |index| matches!(&question.gold, Some(Gold::Options(gold)) if gold.contains(&index));
    for (second, text) in options.iter().enumerate() {
        let Some(first) = options[..second].iter().position(|earlier| earlier == text) else { continue };
        let only_one = if is_gold(first) != is_gold(second) { ", and only one counts as right" } else { "" };
        notes.warn_at(place, format!("the option {} is repeated{only_one}", quote(text)));
        break;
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
