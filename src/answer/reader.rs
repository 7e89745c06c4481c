//! Decides which of the things that a reply says is its answer.

use std::ops::Range;

use super::choice::{Choices, Options};
use super::plain::Plain;
use super::statement::{Content, Force, Found, Statement, statements};
use super::{number, sentence};
use crate::question::{Kind, Question};

/// A reply that announces more answers than this without giving one is going round in circles.
const MOST_STATEMENTS: usize = 64;

pub struct Reader<'a> {
    pub plain: Plain,
    /// `None` for a numeric question.
    pub options: Option<Options<'a>>,
    pub question: &'a Question,
}

/// What the statements of a reply come to.
pub enum Standing {
    Stated(Found),
    /// No statement stands. A conclusion may still be drawn from this offset on.
    Open(usize),
}

impl<'a> Reader<'a> {
    /// `None` for a question that has neither options nor a number for an answer.
    pub fn new(text: &str, question: &'a Question) -> Option<Self> {
        let options = match question.kind {
            Kind::Single | Kind::Multiple if question.options.is_empty() => return None,
            Kind::Single | Kind::Multiple => Some(Options::new(question)),
            Kind::Integer | Kind::Numeric => None,
        };
        Some(Self { plain: Plain::new(text), options, question })
    }

    /// The answer of a reply that came to its own end.
    pub fn complete(&self) -> Option<Found> {
        let end = self.own_end();
        let found = self.answer_before(end).or_else(|| self.answer_before(self.recital_start(end)?))?;
        self.in_asked_form(found)
    }

    /// The answer of a reply that the token cap cut off.
    pub fn before_the_cut(&self) -> Option<Found> {
        let end = self.own_end();
        let finished = self.finished_end(end);
        let Standing::Stated(found) = self.standing(finished, false) else { return None };
        let is_overturned = match self.standing(end, false) {
            Standing::Stated(later) => later.answer != found.answer,
            Standing::Open(_) => self.retraction(&found, end).is_some(),
        };
        // A list of options, one to a line, may have had more to come.
        let is_open_list = self.question.kind == Kind::Multiple
            && sentence::opens_line(&self.plain, found.range.start)
            && self.plain.boxes.iter().all(|content| content.end < found.range.end)
            && sentence::lines(&self.plain, found.range.start..finished).last()?.start < found.range.end;
        let is_kept = self.revised(found.clone(), finished).is_some_and(|last| last.answer == found.answer);
        let stands = !is_overturned && !is_open_list && is_kept;
        stands.then(|| self.in_asked_form(found))?
    }

    /// Last first.
    pub fn statements(&self, range: Range<usize>) -> impl Iterator<Item = Statement> {
        let limit = range.end;
        statements(&self.plain, range, self.question.kind).take(MOST_STATEMENTS).map(move |mut statement| {
            if statement.is_box() {
                let after = self.plain.text(statement.content.end..limit);
                statement.content.end += number::power_length(after).unwrap_or(0);
            }
            statement
        })
    }

    pub fn content(&self, statement: &Statement, limit: usize) -> Content {
        match self.choices() {
            Some(choices) => choices.stated(statement, limit),
            None => number::stated(&self.plain, statement),
        }
    }

    pub fn answer_before(&self, end: usize) -> Option<Found> {
        match self.standing(end, true) {
            Standing::Open(from) => self.concluded(from..end),
            Standing::Stated(found) => self.revised(found, end),
        }
    }

    /// Where a last statement starts that only recites every option, and so chooses nothing.
    fn recital_start(&self, end: usize) -> Option<usize> {
        let (choices, last) = (self.choices()?, self.statements(0..end).next()?);
        choices.is_recital(last.content.start..end).then(|| sentence::start(&self.plain, last.cue.start))
    }

    fn in_asked_form(&self, found: Found) -> Option<Found> {
        match self.options {
            Some(_) => Some(found),
            None => number::in_asked_form(&self.plain, found, self.question),
        }
    }

    pub fn concluded(&self, range: Range<usize>) -> Option<Found> {
        match self.choices() {
            Some(choices) => choices.concluded(range),
            None => number::concluded(&self.plain, range, self.question),
        }
    }

    pub fn choices(&self) -> Option<Choices<'_>> {
        self.options.as_ref().map(|options| Choices { plain: &self.plain, options })
    }

    /// The last statement before `end` that holds an answer, unless something after it takes it back.
    pub fn standing(&self, end: usize, allow_conditional: bool) -> Standing {
        let mut conditional: Option<Found> = None;
        let mut open_from = 0;
        let mut statements = self.statements(0..end);
        while let Some(statement) = statements.next() {
            match (self.content(&statement, end), statement.force) {
                (Content::Answer(found), Force::Conditional) => conditional = conditional.or(Some(found)),
                (_, Force::Conditional) | (Content::Nothing, Force::Passing) => {}
                // A boxed result that is no option's text leaves the letter given for it standing.
                (Content::Nothing, _) if statement.is_box() && self.options.is_some() => {}
                (Content::Answer(found), _) if self.is_piecemeal(&statement, &found, &mut statements) => {
                    return self.added_up(end).map_or(Standing::Open(end), Standing::Stated);
                }
                (Content::Answer(found), _) => {
                    let found = self.amended(&found, end).unwrap_or(found);
                    return self.retraction(&found, end).map_or(Standing::Stated(found), Standing::Open);
                }
                // The label heads the working.
                (Content::Nothing, _) if self.options.is_some() => {
                    open_from = statement.content.start;
                    break;
                }
                (Content::Undecided | Content::Nothing, _) => {
                    let last = self.plain.text(0..end).floor_char_boundary(statement.range().end - 1);
                    open_from = sentence::end(&self.plain, last);
                    break;
                }
            }
        }
        match conditional.filter(|_| allow_conditional) {
            Some(found) => Standing::Stated(self.concluded(found.range.end..end).unwrap_or(found)),
            None => Standing::Open(open_from),
        }
    }

    /// The end of the last whole sentence or box. "2." may have been going to be 2.5, and "B" to be "Both".
    fn finished_end(&self, end: usize) -> usize {
        let text = self.plain.text(0..end);
        let text = match text.strip_suffix('.') {
            Some(before) if before.ends_with(|c: char| c.is_ascii_digit()) => before,
            _ => text,
        };
        let last_box = self.plain.boxes.last().map_or(0, |content| content.end).min(end);
        sentence::start(&self.plain, text.len()).max(last_box)
    }
}
