//! Finds where a reply, having answered, goes on to a question of its own making.

use std::ops::Range;

use super::number::{is_given, numerals};
use super::pattern::pattern;
use super::plain::Plain;
use super::reader::{Reader, Standing};
use super::sentence;

const MOST_NEW_QUESTIONS: usize = 4;

pattern!(
    /// A question above its options is its own heading.
    HEADING = r"(?m)(?:^[#*\[ ]*(?:(?:next|new|another|follow-up|practice) )?",
    r"(?:question|q|problem|exercise|instruction|user|human|问题) ?#?\d*\** ?(?:[:\]]|\. |$)",
    r"|[.0-9] ?(?:question|human|user) ?:|^.*\?\n\s*\(?a[.)] )",
);
pattern!(
    /// Within a few lines of the one that was to end the reply, a question needs no heading.
    UNHEADED = r"(?m)^[# ]*(?:(?:final )?answer ?:|the answer is ).*\n\s*((?:.+\n\s*){0,2}?.*\?) ?$",
);
pattern!(
    SELF_CHECK = r"^(?:wait|but|hmm+|oops|actually|however|let me|let's|check|to (?:check|verify)|why|what (?:if|about)|(?:i|we) (?:forgot|missed|misread)",
    r"|(?:is|are|does|did|have|can|should) (?:this|that|it|i|we))\b",
);
pattern!(FIRST_OPTION = r"(?m)^\(?a[.)] ");

/// Whether `text`, as the model wrote it, has the heading of a question.
pub fn has_heading(text: &str) -> bool {
    HEADING.is_match(&text.to_ascii_lowercase())
}

impl Reader<'_> {
    /// The end of the part that is about the question asked.
    pub(super) fn own_end(&self) -> usize {
        let (plain, end) = (&self.plain, self.plain.len());
        let text = plain.lower(0..end);
        let headings = HEADING.find_iter(text).map(|heading| {
            if heading.as_str().contains('?') {
                return heading.start()..heading.start();
            }
            // A heading inside a line is matched with the last character before it.
            let is_inline = heading.as_str().starts_with(|c: char| c == '.' || c.is_ascii_digit());
            heading.start() + usize::from(is_inline)..heading.end()
        });
        let unheaded = UNHEADED.captures(text).and_then(|lines| Some(lines.get(1)?.start()));
        let unheaded = unheaded.filter(|&at| !plain.text(0..at).contains('?')).map(|at| at..at);
        let mut headings: Vec<Range<usize>> = headings.take(MOST_NEW_QUESTIONS).chain(unheaded).collect();
        headings.sort_by_key(|heading| (heading.start, end - heading.end));
        headings.dedup_by_key(|heading| heading.start);

        // A reply that sets itself a question before it has any answer is working in steps.
        let mut is_in_steps = false;
        for Range { start, end: words } in headings {
            let Some(line) = sentence::lines(plain, words..end).next() else { break };
            let is_other =
                !self.repeats_question(line.clone()) && !SELF_CHECK.is_match(plain.lower(line.clone()));
            let has_answered = || !is_in_steps && matches!(self.standing(start, false), Standing::Stated(_));
            // After what may have been only a step, the question must bring something new.
            let is_new =
                self.has_other_options(start) || (is_other && (has_answered() || self.has_new_number(line)));
            if is_new && self.answer_before(start).is_some() {
                return start;
            }
            is_in_steps |= is_other;
        }
        end
    }

    fn repeats_question(&self, line: Range<usize>) -> bool {
        let asked = Plain::new(&self.question.text);
        asked.lower(asked.all()).contains(self.plain.lower(line))
    }

    fn has_other_options(&self, from: usize) -> bool {
        let (plain, end) = (&self.plain, self.plain.len());
        let first = self.options.as_ref().zip(FIRST_OPTION.find(plain.lower(from..end)));
        first.is_some_and(|(options, label)| options.end_of(0, plain, from + label.end()..end).is_none())
    }

    /// Whether `line` has a number that neither the question nor the reply before it has.
    fn has_new_number(&self, line: Range<usize>) -> bool {
        let earlier: Vec<f64> = numerals(&self.plain, 0..line.start).map(|(number, _)| number).collect();
        numerals(&self.plain, line).any(|(number, _)| {
            !earlier.contains(&number) && !is_given(self.question, |given| given == number)
        })
    }
}
