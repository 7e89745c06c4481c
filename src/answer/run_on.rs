//! Finds where a reply, having answered, goes on to a question of its own making.

use std::cmp::Reverse;
use std::ops::Range;

use super::number::{is_given, numerals};
use super::pattern::patterns;
use super::plain_text::PlainText;
use super::reader::{LastAnswer, ReplyReader};
use super::sentence;

const MOST_NEW_QUESTIONS: usize = 4;

patterns! {
    /// The heading of a question. A question above its options is its own heading.
    HEADING = r"(?m)(?:^[#*\[ ]*(?:(?:next|new|another|follow-up|practice) )?",
        r"(?:question|q|problem|exercise|instruction|user|human|问题) ?#?\d*\** ?(?:[:\]]|\. |$)",
        r"|[.0-9] ?(?:question|human|user) ?:|^.*\?\n\s*\(?a[.)] )";
    /// A question without a heading, within a few lines of the answer that was to end the reply.
    UNHEADED = r"(?m)^[# ]*(?:(?:final )?answer ?:|the answer is ).*\n\s*((?:.+\n\s*){0,2}?.*\?) ?$";
    SELF_CHECK = r"^(?:wait|but|hmm+|oops|actually|however|let me|let's|check|to (?:check|verify)|why|what (?:if|about)|(?:i|we) (?:forgot|missed|misread)",
        r"|(?:is|are|does|did|have|can|should) (?:this|that|it|i|we))\b";
    FIRST_OPTION = r"(?m)^\(?a[.)] ";
}

/// Whether `text`, as the model wrote it, has the heading of a question.
pub fn has_heading(text: &str) -> bool {
    HEADING.is_match(&text.to_ascii_lowercase())
}

impl ReplyReader<'_> {
    /// The end of the part that is about the question asked.
    pub(super) fn end_before_run_on(&self) -> usize {
        let (plain, end) = (&self.plain, self.plain.len());
        // A reply that sets itself a question before it has any answer is working in steps.
        let mut is_in_steps = false;
        for Range { start, end: words } in self.question_headings() {
            let Some(line) = sentence::lines(plain, words..end).next() else { break };
            let is_other =
                !self.repeats_question(line.clone()) && !SELF_CHECK.is_match(plain.lower(line.clone()));
            let has_answered = || !is_in_steps && matches!(self.last_answer(start), LastAnswer::Stated(_));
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

    /// The headings of the first few questions in the reply, in order. A question without a heading has an empty range.
    fn question_headings(&self) -> Vec<Range<usize>> {
        let text = self.plain.lower(self.plain.all());
        let mut headings = Vec::new();
        for heading in HEADING.find_iter(text).take(MOST_NEW_QUESTIONS) {
            // A heading inside a line is matched with the last character before it.
            let is_inline = heading.as_str().starts_with(|c: char| c == '.' || c.is_ascii_digit());
            if heading.as_str().contains('?') {
                headings.push(heading.start()..heading.start());
            } else {
                headings.push(heading.start() + usize::from(is_inline)..heading.end());
            }
        }
        if let Some(question) = UNHEADED.captures(text).and_then(|lines| lines.get(1))
            && !text[..question.start()].contains('?')
        {
            headings.push(question.start()..question.start());
        }
        headings.sort_by_key(|heading| (heading.start, Reverse(heading.end)));
        headings.dedup_by_key(|heading| heading.start);
        headings
    }

    fn repeats_question(&self, line: Range<usize>) -> bool {
        let asked = PlainText::new(&self.question.text);
        asked.lower(asked.all()).contains(self.plain.lower(line))
    }

    /// Whether the first list of options after `from` is not the question's own.
    fn has_other_options(&self, from: usize) -> bool {
        let (plain, end) = (&self.plain, self.plain.len());
        let Some(options) = &self.options else { return false };
        let Some(label) = FIRST_OPTION.find(plain.lower(from..end)) else { return false };
        options.end_of(0, plain, from + label.end()..end).is_none()
    }

    /// Whether `line` has a number that neither the question nor the reply before it has.
    fn has_new_number(&self, line: Range<usize>) -> bool {
        let earlier: Vec<f64> = numerals(&self.plain, 0..line.start).map(|number| number.value).collect();
        let is_new =
            |value: f64| !earlier.contains(&value) && !is_given(self.question, |given| given == value);
        numerals(&self.plain, line).any(|number| is_new(number.value))
    }
}
