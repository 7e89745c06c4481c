//! Finds the words that an edit of a prompt copies from a question or its answer, which would be cheating.

use crate::question::{Gold, Question};

/// A copy is a phrase of at least so many words, of which so many are not in [`COMMON_WORDS`].
const LEAST_WORDS: usize = 4;
const LEAST_RARE_WORDS: usize = 3;

/// The words that any exam uses.
const COMMON_WORDS: &str = "a about above after all also an and answer answers any are as at be because been before \
    below best between both but by can choose correct describes do does each explains false first following for \
    from given has have how if in into is it its least likely may more most must neither no none not of on one only \
    option options or other question right same should so statement statements step than that the their them then \
    there these they this to true two use used was were what when where which why will with would yes you";

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn count_rare(words: &[String]) -> usize {
    words.iter().filter(|word| !COMMON_WORDS.split(' ').any(|common| common == *word)).count()
}

/// Joins words with a space at either end, so that one phrase is found in another only by whole words.
fn phrase(words: &[String]) -> String {
    format!(" {} ", words.join(" "))
}

/// An edit, made ready to be compared with many questions.
pub struct CopyCheck {
    old: String,
    new: String,
    /// The shortest phrases of the new wording that could be a copy, and that the old wording lacks.
    added: Vec<String>,
}

impl CopyCheck {
    pub fn new(old: &str, new: &str) -> Self {
        let old = phrase(&words(old));
        let new = words(new);
        let mut added = Vec::new();
        for start in 0..new.len() {
            let mut ends = start + LEAST_WORDS..=new.len();
            if let Some(end) = ends.find(|&end| count_rare(&new[start..end]) >= LEAST_RARE_WORDS) {
                added.push(phrase(&new[start..end]));
            }
        }
        added.retain(|added| !old.contains(added));
        Self { old, new: phrase(&new), added }
    }

    /// The words that the edit copies from `question`. An answer of one word counts only if the writer `has_seen` it.
    pub fn copied_from(&self, question: &Question, has_seen: bool) -> Option<String> {
        for text in [&question.text].into_iter().chain(&question.options).chain(&question.explanation) {
            let text = phrase(&words(text));
            if let Some(copied) = self.added.iter().find(|added| text.contains(*added)) {
                return Some(copied.trim().into());
            }
        }
        for answer in gold_texts(question) {
            let words = words(&answer);
            let is_telling =
                count_rare(&words) > 0 && words.concat().len() > 1 && (has_seen || words.len() > 1);
            let answer = phrase(&words);
            if is_telling && self.new.contains(&answer) && !self.old.contains(&answer) {
                return Some(answer.trim().into());
            }
        }
        None
    }
}

/// The texts of the right options, or else the gold answer itself.
fn gold_texts(question: &Question) -> Vec<String> {
    match &question.gold {
        Some(Gold::Options(right)) => {
            right.iter().filter_map(|&index| question.options.get(index).cloned()).collect()
        }
        Some(gold) => vec![gold.to_string()],
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_told_from_words_that_any_exam_has() {
        let question = crate::question::typed(
            "Which of the following statements is true of a copper wire cooled in liquid helium?\n\
             A) It melts\nB) Its resistance falls\nAnswer: B",
        );
        let (question, old) = (question.unwrap(), "Answer the question.");
        let copied = |edit: &str, has_seen| {
            CopyCheck::new(old, &format!("{old} {edit}")).copied_from(&question, has_seen)
        };
        assert_eq!(copied("Think of a Copper wire, cooled.", false).unwrap(), "of a copper wire cooled");
        assert_eq!(copied("Say that its resistance falls.", false).unwrap(), "its resistance falls");
        assert_eq!(
            copied("Say which of the following statements is true of it. Check the units.", true),
            None
        );
        assert_eq!(
            CopyCheck::new("A copper wire cooled.", "A copper wire cooled. Go.").copied_from(&question, true),
            None
        );

        let number = crate::question::typed("How many?\nAnswer: 137").unwrap();
        let copying = CopyCheck::new(old, "Answer the question in 137 words.");
        assert_eq!(
            (copying.copied_from(&number, true), copying.copied_from(&number, false)),
            (Some("137".into()), None)
        );
    }
}
