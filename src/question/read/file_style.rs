//! How a file writes its answers. One row rarely tells, so the whole file decides.

use super::draft::RowDraft;
use super::error::{AmbiguousAnswer, AnswerProblem, FileProblem, Meaning, RowProblem};
use super::notes::Notes;
use crate::question::AnswerStyle::{self, From0, From1, Letter, Text};
use crate::question::inline::label_at;
use crate::question::quote::quote;

pub enum FileStyle {
    /// The user has named the style, or the file marks its right options.
    Stated(AnswerStyle),
    /// ARC's answers are letters, but some rows with lettered options have a number from 1.
    Arc,
    /// `main` reads most rows, and `others` read further ones. A row must mean the same in all that can read it.
    Inferred { main: AnswerStyle, others: Vec<AnswerStyle> },
}

/// What each style makes of one row's answer.
struct RowMeanings<'a> {
    draft: &'a RowDraft,
    meanings: Vec<Meaning>,
}

impl RowMeanings<'_> {
    fn by(&self, style: AnswerStyle) -> Option<&Meaning> {
        self.meanings.iter().find(|meaning| meaning.style == style)
    }
}

impl FileStyle {
    /// Finds the style that reads most rows. `counting` is what the headers suggest, and settles a tie.
    pub fn infer(
        drafts: &[RowDraft],
        counting: Option<AnswerStyle>,
        notes: &mut Notes,
    ) -> Result<Self, FileProblem> {
        let drafts: Vec<&RowDraft> = drafts.iter().filter(|draft| draft.names_options()).collect();
        // The usual case, in which the other styles fail within a few rows.
        let reads_all = |&style: &AnswerStyle| drafts.iter().all(|draft| meaning(draft, style).is_some());
        if let [main] = AnswerStyle::ALL.into_iter().filter(reads_all).collect::<Vec<_>>()[..]
            && (matches!(main, Letter | Text) || counting.is_none_or(|usual| usual == main))
        {
            return Ok(Self::Inferred { main, others: Vec::new() });
        }
        let meanings =
            |draft| AnswerStyle::ALL.into_iter().filter_map(|style| meaning(draft, style)).collect();
        let rows =
            Vec::from_iter(drafts.into_iter().map(|draft| RowMeanings { draft, meanings: meanings(draft) }));
        let main = main_style(&rows, counting, notes)?;
        let is_number = matches!(main, From0 | From1);
        if is_number && counting != Some(main) {
            check_one_counting(&rows)?;
            if let Some(usual) = counting {
                let (main, usual) = (main.name(), usual.name());
                notes.warn(format!(
                    "the answers fit --answer-style {main} and are read so, though such columns usually mean {usual}"
                ));
            }
        }
        // People mix letters and texts in one sheet. But among positions, a stray 7 is not the option "7".
        let mut others = if is_number { vec![Letter] } else { vec![Letter, Text] };
        others.retain(|&other| first_read_only_by(&rows, other, main).is_some());
        Ok(Self::Inferred { main, others })
    }

    /// Whether a bare number in the answer column is the position of an option.
    pub fn counts_options(&self) -> bool {
        matches!(self, Self::Arc | Self::Stated(From0 | From1) | Self::Inferred { main: From0 | From1, .. })
    }

    /// The indices of the options that the row's answer names.
    pub fn gold(&self, draft: &RowDraft) -> Result<Vec<usize>, RowProblem> {
        let (main, others) = match self {
            Self::Stated(style) => (*style, &[][..]),
            Self::Arc => (Letter, &[][..]),
            Self::Inferred { main, others } => (*main, &others[..]),
        };
        let mut meanings = [&main].into_iter().chain(others).filter_map(|&style| meaning(draft, style));
        let Some(first) = meanings.next() else {
            return match (self, meaning(draft, From1)) {
                (Self::Arc, Some(numbered)) => Ok(numbered.options),
                _ => Err(draft.bad_answer(why_no_option(draft, main))),
            };
        };
        // The blood group AB, in a file of letters.
        let may_be_text = first.style == Letter && first.options.len() > 1 && draft.kind.is_none();
        if may_be_text
            && !matches!(self, Self::Stated(_))
            && let Some(second) = meaning(draft, Text)
            && second.options.len() == 1
        {
            return Err(RowProblem::LettersOrText(ambiguity(draft, &first, &second)));
        }
        match meanings.find(|other| other.options != first.options) {
            Some(second) => Err(RowProblem::MixedStyles(ambiguity(draft, &first, &second))),
            None => Ok(first.options),
        }
    }
}

fn meaning(draft: &RowDraft, style: AnswerStyle) -> Option<Meaning> {
    Some(Meaning { style, options: draft.choices.named(&draft.answers, style)? })
}

fn ambiguity(draft: &RowDraft, first: &Meaning, second: &Meaning) -> AmbiguousAnswer {
    AmbiguousAnswer { answer: draft.answer_text(), first: first.clone(), second: second.clone() }
}

/// The style that reads most rows. A tie between styles that give a row different answers is a warning if one of
/// them is to be expected, and else an error.
fn main_style(
    rows: &[RowMeanings],
    counting: Option<AnswerStyle>,
    notes: &mut Notes,
) -> Result<AnswerStyle, FileProblem> {
    let rows_read = |style| rows.iter().filter(|row| row.by(style).is_some()).count();
    let most = AnswerStyle::ALL.map(rows_read).into_iter().max().unwrap_or(0);
    let tied: Vec<_> = AnswerStyle::ALL.into_iter().filter(|style| rows_read(*style) == most).collect();
    // A letter is a letter, even among options that are blood groups or elements.
    let expected = [Letter].into_iter().chain(counting).find(|style| tied.contains(style));
    let main = expected.unwrap_or(tied[0]);
    for rival in tied {
        for row in rows {
            let (Some(first), Some(second)) = (row.by(main), row.by(rival)) else { continue };
            if first.options == second.options {
                continue;
            }
            let (place, ambiguity) = (row.draft.place, ambiguity(row.draft, first, second));
            if expected.is_none() {
                return Err(FileProblem::AmbiguousStyle { place, ambiguity });
            }
            if main != Letter || row.draft.choices.labels.is_empty() {
                let flags = ambiguity.flags();
                notes.warn(format!(
                    "in {place}, {ambiguity}; it is read as the former. Say which with {flags}"
                ));
            }
            return Ok(main);
        }
    }
    Ok(main)
}

/// The first row that `style` can read and `other` cannot.
fn first_read_only_by<'a>(
    rows: &[RowMeanings<'a>],
    style: AnswerStyle,
    other: AnswerStyle,
) -> Option<&'a RowDraft> {
    rows.iter().find(|row| row.by(style).is_some() && row.by(other).is_none()).map(|row| row.draft)
}

/// Refuses a file in which one answer must count from 0 and another from 1.
fn check_one_counting(rows: &[RowMeanings]) -> Result<(), FileProblem> {
    let describe = |draft: &RowDraft| format!("{} in {}", quote(&draft.answer_text()), draft.place);
    match (first_read_only_by(rows, From0, From1), first_read_only_by(rows, From1, From0)) {
        (Some(low), Some(high)) => {
            Err(FileProblem::MixedCounting { from_0: describe(low), from_1: describe(high) })
        }
        _ => Ok(()),
    }
}

/// Explains why the row's answer names no option in `style`.
fn why_no_option(draft: &RowDraft, style: AnswerStyle) -> AnswerProblem {
    let answer = draft.answers.first().map_or("", String::as_str);
    if let [first, second, ..] = draft.choices.with_text(answer)[..] {
        return AnswerProblem::TextOfTwoOptions(first, second);
    }
    if let Some(label) = label_at(answer.trim())
        && let [by_text, ..] = draft.choices.with_text(label.rest)[..]
        && by_text != label.index
    {
        return AnswerProblem::LabelAndTextDiffer { by_label: label.index, by_text };
    }
    let count = draft.choices.texts.len();
    let fits_another_style = AnswerStyle::ALL.into_iter().any(|other| meaning(draft, other).is_some());
    if fits_another_style {
        AnswerProblem::NotInStyle { count, style }
    } else {
        AnswerProblem::NotAnOption(count)
    }
}
