//! From a table to questions with gold answers and unique ids.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::columns::Columns;
use super::draft::Draft;
use super::field::Field;
use super::notes::Notes;
use super::second::SecondAnswers;
use super::style::Style;
use super::table::{Place, Table, is_spreadsheet_error};
use super::{ReadOptions, choices, unread, verdicts, within_limits};
use crate::question::number::{Mark, Number};
use crate::question::quote::quote;
use crate::question::written::{self, NumberReader, Numeral};
use crate::question::{AnswerStyle, Format, Gold, Kind, Layout, Question, id, letter};

/// How many rows are looked at to tell what a column holds.
const HEAD: usize = 1000;
/// How a text shows a picture.
const PICTURE_TAGS: [&str; 4] = ["<image", "<img", "![](", "\\includegraphics"];

pub type Questions = (Format, Vec<Arc<Question>>);

/// What a comma before three digits means in an answer such as `1,000`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    /// The file's other answers must show whether it is a decimal mark.
    AsTheFileShows,
    /// Evaluation tools score it as a thousand.
    GroupThousands,
}

pub fn questions(
    mut table: Table,
    options: &ReadOptions,
    commas: Commas,
    numbers: NumberReader,
    notes: &mut Notes,
) -> Result<Questions, String> {
    let head = Vec::from_iter(table.rows.by_ref().take(HEAD));
    let columns = Columns::find(table.headers, &head, &options.columns, notes)?;
    let format = if table.headerless { Format::Mmlu } else { columns.format() };
    let (mut drafts, mut filled) = (Vec::new(), BTreeSet::new());
    for (count, row) in (1..).zip(head.into_iter().chain(table.rows)) {
        within_limits(0, count)?;
        filled.extend(row.filled_columns());
        match Draft::new(&row, &columns, format, numbers) {
            Ok(draft) => drafts.push(draft),
            Err(cause) => notes.bad_row(row.place, cause),
        }
    }
    verdicts::imply(&mut drafts);
    unread::warn(&columns, &filled, drafts.iter().any(|draft| !draft.choices.texts.is_empty()), notes);
    if columns.holds_positions() && drafts.iter().all(|draft| draft.is_lone_digit()) {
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
        _ if columns.options_are_marked => Style::stated(AnswerStyle::Letter),
        Some(style) => Style::stated(style),
        None if format == Format::Arc && drafts.iter().all(|d| !d.choices.labels.is_empty()) => Style::arc(),
        None => Style::infer(&drafts, columns.counting(), notes)?,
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
        match gold.and_then(|gold| question(draft, gold)) {
            Ok(mut question) => {
                if format.is_gpqa() && question.options.len() <= columns.of(Field::Wrong).len() {
                    notes.warn_at(place, "an incorrect answer is empty, so the question has fewer options");
                }
                question.id = ids.unique(&question, place, notes);
                doubts(&question).for_each(|doubt| notes.warn_at(place, doubt));
                questions.push(Arc::new(question));
            }
            Err(cause) => notes.bad_row(place, cause),
        }
    }
    second_answers.warn(&columns, notes);
    Ok((format, questions))
}

/// Takes "A)" off the options where that is the file's habit. In a lone row, "A. thaliana, B. subtilis,
/// C. elegans" are names.
fn drop_labels(drafts: &mut [Draft]) {
    let listed = drafts.iter_mut().filter(|d| d.layout == Layout::Listed && !d.choices.texts.is_empty());
    let rows: Vec<_> = listed.map(|draft| (choices::without_labels(&draft.choices.texts), draft)).collect();
    if rows.iter().filter(|(bare, _)| bare.is_some()).count() * 2 > rows.len() {
        for (bare, draft) in rows {
            if let Some(bare) = bare {
                draft.choices.texts = bare;
            }
        }
    }
}

/// A reply's unit is dropped too, so only the number of "25%" or "9.8 m/s²" can be scored.
fn find_numbers(drafts: &mut [Draft], numbers: NumberReader, notes: &mut Notes) {
    for draft in drafts.iter_mut().filter(|draft| draft.choices.texts.is_empty()) {
        // A list may give one number in several spellings.
        draft.answers.dedup_by(|a, b| a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a)));
        if let [answer] = draft.answers.as_mut_slice()
            && let Some(Numeral { text, had_unit }) = written::numeral(answer, numbers)
        {
            if had_unit {
                notes.warn_at(
                    draft.place,
                    format!("the answer {} is read as {text}; name its unit in the question", quote(answer)),
                );
            }
            draft.is_worked |= answer.contains('\\') && Number::parse(answer).is_none();
            *answer = text;
        }
    }
}

fn drop_thousands_commas(drafts: &mut [Draft]) {
    for draft in drafts.iter_mut().filter(|draft| draft.choices.texts.is_empty()) {
        if let [answer] = draft.answers.as_mut_slice()
            && answer.contains(',')
            && let Some(number) = Number::parse(answer)
            && number.mark().is_none()
            && let Ok(plain) = number.resolve(Some(Mark::Point))
        {
            *answer = plain.into();
        }
    }
}

/// Where the marked options always come first, as in TruthfulQA, their order would tell the answer.
fn set_gold_apart(drafts: &mut [Draft]) {
    let leads = |draft: &Draft| (0..).zip(&draft.answers).all(|(at, answer)| answer.starts_with(letter(at)));
    if drafts.iter().all(leads) {
        drafts.iter_mut().filter(|d| d.layout == Layout::Listed).for_each(|d| d.layout = Layout::GoldApart);
    }
}

/// "Physics" and "physics" are one subject in a report. The first spelling stands.
fn unify_subjects(drafts: &mut [Draft]) {
    let mut spellings = HashMap::new();
    for Draft { subject, .. } in drafts {
        let first = spellings.entry(subject.to_lowercase()).or_insert_with(|| subject.clone());
        subject.clone_from(first);
    }
}

/// The mark that the file's numeric answers show. A point wins a tie, since "2,5" may be a list.
fn decimal_mark(drafts: &[Draft], notes: &mut Notes) -> Option<Mark> {
    let numeric = || drafts.iter().filter(|draft| draft.choices.texts.is_empty());
    let mark = |draft: &Draft| Number::parse(draft.answers.first()?)?.mark();
    let with = |wanted| numeric().filter(move |draft| mark(draft) == Some(wanted));
    let (points, commas) = (with(Mark::Point).count(), with(Mark::Comma).count());
    // Such sets write 1,350 for a whole number and 2,5 for two roots.
    let is_worked = numeric().any(|draft| draft.is_worked);
    let Some(first) = with(Mark::Comma).next().filter(|_| commas > points && !is_worked) else {
        return (points > 0 || is_worked).then_some(Mark::Point);
    };
    if points > 0 || commas * 2 <= numeric().count().min(10) {
        let answer = first.quoted_answer();
        notes.warn_at(
            first.place,
            format!("the comma in {answer} is read as a decimal mark, not as a list's"),
        );
    }
    (points == 0).then_some(Mark::Comma)
}

fn gold(draft: &Draft, style: &Style, mark: Option<Mark>) -> Result<Option<Gold>, String> {
    Ok(if draft.answers.is_empty() {
        None
    } else if draft.layout == Layout::GoldApart {
        Some(Gold::Options((0..draft.answers.len()).collect()))
    } else if draft.names_options() {
        Some(Gold::Options(style.gold(draft)?))
    } else if style.counts() && draft.kind.is_none() {
        return Err("it has no options; if its answer is a plain number, say so in a column \"type\"".into());
    } else {
        Some(number(draft, mark)?)
    })
}

/// The id is empty if the file gives none.
fn question(draft: Draft, gold: Option<Gold>) -> Result<Question, String> {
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

fn number(draft: &Draft, mark: Option<Mark>) -> Result<Gold, String> {
    let number = match draft.answers.as_slice() {
        [answer] => Number::parse(answer),
        _ => None,
    };
    let cause = match (number.as_ref().map(|number| number.resolve(mark)), draft.kind) {
        (Some(Ok(plain)), _) => return Ok(Gold::Number(plain.into())),
        (Some(Err(doubt)), _) => doubt,
        (None, Some(Kind::Integer | Kind::Numeric)) => "is not a plain number".into(),
        (None, _) => "is not a plain number, and no options were found".into(),
    };
    Err(format!("the answer {} {cause}", draft.quoted_answer()))
}

fn kind(draft: &Draft, gold: Option<&Gold>) -> Result<Kind, String> {
    let Some(gold) = gold else { return Ok(draft.kind.unwrap_or(Kind::Single)) };
    let implied = gold.implied_kind();
    // Trivia sets say "multiple" for one right answer beside several wrong ones.
    let Some(declared) = draft.kind.filter(|_| draft.layout != Layout::GoldApart) else { return Ok(implied) };
    let cause = match (declared, gold) {
        (Kind::Single, Gold::Options(_)) if implied == Kind::Multiple => "names several options",
        (Kind::Single | Kind::Multiple, Gold::Number(_)) => "has no options to name",
        (Kind::Integer | Kind::Numeric, Gold::Options(_)) => "names an option",
        (Kind::Integer, Gold::Number(number)) if number.parse().is_ok_and(|n: f64| n.fract() != 0.0) => {
            "is not a whole number"
        }
        _ => return Ok(declared),
    };
    Err(format!("the type is {}, but the answer {} {cause}", declared.name(), draft.quoted_answer()))
}

/// What may make a question's score mean less than it seems to.
fn doubts(question: &Question) -> impl Iterator<Item = String> {
    let options = &question.options;
    let repeat = options.iter().enumerate().find_map(|(second, text)| {
        let first = options.iter().take(second).position(|earlier| earlier == text)?;
        let is_gold = |at| matches!(&question.gold, Some(Gold::Options(gold)) if gold.contains(&at));
        let only_one = if is_gold(first) != is_gold(second) { ", and only one counts as right" } else { "" };
        Some(format!("the option {} is repeated{only_one}", quote(text)))
    });
    let texts = || options.iter().chain([&question.text]);
    let tag = PICTURE_TAGS.iter().find(|tag| texts().any(|text| text.contains(**tag)));
    let picture =
        tag.map(|tag| format!("the question shows an image ({}), which the model does not see", quote(tag)));
    // In JSON, a single backslash makes control characters of \frac and \beta.
    let is_garbled = texts().any(|text| text.contains('\u{c}') || text.contains('\u{8}'));
    let garbled =
        is_garbled.then(|| r"LaTeX seems to have lost a backslash; in JSON, write \\frac".to_owned());
    let lost = options.iter().find(|option| is_spreadsheet_error(option));
    let lost =
        lost.map(|error| format!("the option {error} is a spreadsheet's error; type it again as text"));
    [repeat, picture, garbled, lost].into_iter().flatten()
}

#[derive(Default)]
struct Ids {
    taken: HashSet<String>,
    /// The last suffix that each repeated id was given.
    suffixes: HashMap<String, usize>,
}

impl Ids {
    /// The file's own id, or else one that no other row and no change of the answer affects.
    fn unique(&mut self, question: &Question, place: Place, notes: &mut Notes) -> String {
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
