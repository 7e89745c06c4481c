//! How a file writes its answers. One row rarely tells, so the whole file decides.

use super::draft::Draft;
use super::notes::Notes;
use crate::question::AnswerStyle::{self, From0, From1, Letter, Text};
use crate::question::letter;

pub struct Style {
    /// A row must mean the same in each of these that can read it.
    used: Vec<AnswerStyle>,
    /// ARC has rows whose options are lettered and whose key is a number from 1.
    numbered_letters: bool,
    /// The user has named the style.
    is_stated: bool,
}

/// What each style makes of one row's answer.
struct Readings<'a> {
    draft: &'a Draft,
    named: [Option<Vec<usize>>; 4],
}

impl Readings<'_> {
    fn by(&self, style: AnswerStyle) -> Option<&Vec<usize>> {
        AnswerStyle::ALL.iter().zip(&self.named).find(|(own, _)| **own == style)?.1.as_ref()
    }

    fn differ(&self, a: AnswerStyle, b: AnswerStyle) -> bool {
        self.by(a).zip(self.by(b)).is_some_and(|(a, b)| a != b)
    }
}

impl Style {
    pub fn stated(style: AnswerStyle) -> Self {
        Self { is_stated: true, ..Self::of(vec![style]) }
    }

    pub fn arc() -> Self {
        Self { numbered_letters: true, ..Self::of(vec![Letter]) }
    }

    fn of(used: Vec<AnswerStyle>) -> Self {
        Self { used, numbered_letters: false, is_stated: false }
    }

    /// The style that reads most rows. `counting` is what the headers suggest; it settles a tie.
    pub fn infer(drafts: &[Draft], counting: Option<AnswerStyle>, notes: &mut Notes) -> Result<Self, String> {
        let drafts = drafts.iter().filter(|draft| draft.names_options());
        // The usual case, in which the other styles fail within a few rows.
        let reads_all = |style: &_| drafts.clone().all(|d| d.choices.named(&d.answers, *style).is_some());
        if let [style] = AnswerStyle::ALL.into_iter().filter(reads_all).collect::<Vec<_>>()[..]
            && (matches!(style, Letter | Text) || counting.is_none_or(|usual| usual == style))
        {
            return Ok(Self::of(vec![style]));
        }
        let read = |draft| Readings {
            draft,
            named: AnswerStyle::ALL.map(|s| draft.choices.named(&draft.answers, s)),
        };
        let rows: Vec<Readings> = drafts.map(read).collect();
        let count = |style| rows.iter().filter(|row| row.by(style).is_some()).count();
        let most = AnswerStyle::ALL.map(count).into_iter().max().unwrap_or(0);
        let tied: Vec<_> = AnswerStyle::ALL.into_iter().filter(|style| count(*style) == most).collect();
        // A letter is a letter, even among options that are blood groups or elements.
        let suggested = [Some(Letter), counting].into_iter().flatten().find(|style| tied.contains(style));
        let main = suggested.or(tied.first().copied()).unwrap_or(Letter);

        let doubt =
            tied.iter().find_map(|&rival| Some((rival, rows.iter().find(|row| row.differ(main, rival))?)));
        if let Some((rival, row)) = doubt {
            let has_labels = !row.draft.choices.labels.is_empty();
            let doubt = format!("in {}, {}", row.draft.place, two_ways(row.draft, main, rival));
            let choose = format!("--answer-style {} or --answer-style {}", main.name(), rival.name());
            match suggested {
                Some(_) if main == Letter && has_labels => {}
                Some(_) => notes.warn(format!("{doubt}; it is read as the former. Say which with {choose}")),
                None => return Err(format!("{doubt}, and no other row settles it; pass {choose}")),
            }
        }
        let only = |a, b| rows.iter().find(|row| row.by(a).is_some() && row.by(b).is_none());
        if matches!(main, From0 | From1) && counting != Some(main) {
            if let (Some(low), Some(high)) = (only(From0, From1), only(From1, From0)) {
                let [low, high] =
                    [low, high].map(|row| format!("{} in {}", row.draft.quoted_answer(), row.draft.place));
                return Err(format!(
                    "the answer {low} counts from 0 and the answer {high} from 1; mend one, or pass \
                     --answer-style from-0 or --answer-style from-1"
                ));
            }
            if let Some(usual) = counting {
                let (main, usual) = (main.name(), usual.name());
                notes.warn(format!(
                    "the answers fit --answer-style {main} and are read so, though such columns usually mean {usual}"
                ));
            }
        }
        // People mix letters and texts in one sheet. But among positions, a stray 7 is not the option "7".
        let mixed: &[_] = if matches!(main, From0 | From1) { &[Letter] } else { &[Letter, Text] };
        let others = mixed.iter().copied().filter(|other| only(*other, main).is_some());
        Ok(Self::of([main].into_iter().chain(others).collect()))
    }

    /// Whether a bare number in the answer column is the position of an option.
    pub fn counts(&self) -> bool {
        self.numbered_letters || matches!(self.used.first(), Some(From0 | From1))
    }

    pub fn gold(&self, draft: &Draft) -> Result<Vec<usize>, String> {
        let named = |style| draft.choices.named(&draft.answers, style);
        let mut readings = self.used.iter().filter_map(|&style| Some((style, named(style)?)));
        let Some((style, gold)) = readings.next() else {
            return self.numbered_letters.then(|| named(From1)).flatten().ok_or_else(|| self.no_match(draft));
        };
        // The blood group AB, in a file of letters.
        let may_be_text = style == Letter && gold.len() > 1 && draft.kind.is_none() && !self.is_stated;
        let as_text = may_be_text.then(|| named(Text)).flatten().filter(|text| text.len() == 1);
        if as_text.is_some() {
            return Err(format!(
                "{}; write the one letter, or pass --answer-style",
                two_ways(draft, Letter, Text)
            ));
        }
        match readings.find(|(_, other)| *other != gold) {
            Some((other, _)) => Err(format!(
                "{}, since the file mixes both; keep to one, or pass --answer-style",
                two_ways(draft, style, other)
            )),
            None => Ok(gold),
        }
    }

    fn no_match(&self, draft: &Draft) -> String {
        let (answer, count) = (draft.quoted_answer(), draft.choices.texts.len());
        let same_text =
            draft.answers.first().map(|answer| draft.choices.with_text(answer)).unwrap_or_default();
        if let [first, second, ..] = same_text[..] {
            let (first, second) = (letter(first), letter(second));
            return format!("the answer {answer} is the text of both option {first} and option {second}");
        }
        let labelled = draft.answers.first().and_then(|answer| draft.choices.label_and_text(answer));
        if let Some((label, with_text)) = labelled
            && let Some(&text) = with_text.first().filter(|&&text| text != label)
        {
            let (label, text) = (letter(label), letter(text));
            return format!(
                "the answer {answer} has the letter of option {label} and the text of option {text}"
            );
        }
        let fits =
            AnswerStyle::ALL.into_iter().any(|style| draft.choices.named(&draft.answers, style).is_some());
        match self.used.first() {
            Some(style) if fits => {
                format!(
                    "the answer {answer} is not one of the {count} options in the answer style {}",
                    style.name()
                )
            }
            _ => format!("the answer {answer} is not one of the {count} options"),
        }
    }
}

fn two_ways(draft: &Draft, a: AnswerStyle, b: AnswerStyle) -> String {
    let [a, b] = [a, b].map(|style| {
        let letters: String =
            draft.choices.named(&draft.answers, style).into_iter().flatten().map(letter).collect();
        let how = match style {
            Letter => "by its letter",
            Text => "by its text",
            From0 => "counting from 0",
            From1 => "counting from 1",
        };
        format!("option {letters} ({how})")
    });
    format!("the answer {} is ambiguous: it may be {a} or {b}", draft.quoted_answer())
}
