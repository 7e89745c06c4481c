//! Whether an edit copies words of a question or its answer.

use crate::question::{Gold, Question};

/// A copy is a run of so many words, with so many among them that any exam would not use.
const LEAST_WORDS: usize = 4;
const LEAST_RARE_WORDS: usize = 3;

const COMMON: &str = "a about above after all also an and answer answers any are as at be because been before below \
    best between both but by can choose correct describes do does each explains false first following for from \
    given has have how if in into is it its least likely may more most must neither no none not of on one only \
    option options or other question right same should so statement statements step than that the their them then \
    there these they this to true two use used was were what when where which why will with would yes you";

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn rare(words: &[String]) -> usize {
    words.iter().filter(|word| !COMMON.split(' ').any(|common| common == *word)).count()
}

/// With a space at either end, so that one is found in another only by whole words.
fn run(words: &[String]) -> String {
    format!(" {} ", words.join(" "))
}

pub struct Copying {
    old: String,
    new: String,
    /// The shortest runs of the new wording that would be a copy, and that the old one lacks.
    added: Vec<String>,
}

impl Copying {
    pub fn new(old: &str, new: &str) -> Self {
        let (old, new) = (run(&words(old)), words(new));
        let from = |start: usize| {
            let mut runs = (start + LEAST_WORDS..=new.len()).map(|end| &new[start..end]);
            runs.find(|words| rare(words) >= LEAST_RARE_WORDS).map(run)
        };
        let added = (0..new.len()).filter_map(from).filter(|run| !old.contains(run)).collect();
        Self { old, new: run(&new), added }
    }

    /// The words that it has from `question`. An answer of one word counts only if its writer `has_seen` it.
    pub fn from(&self, question: &Question, has_seen: bool) -> Option<String> {
        let answers: Vec<String> = match &question.gold {
            Some(Gold::Options(right)) => {
                right.iter().filter_map(|&index| question.options.get(index).cloned()).collect()
            }
            gold => gold.iter().map(ToString::to_string).collect(),
        };
        let is_telling = |words: &Vec<String>| {
            rare(words) > 0 && words.concat().len() > 1 && (has_seen || words.len() > 1)
        };
        let mut answers =
            answers.iter().map(|answer| words(answer)).filter(is_telling).map(|words| run(&words));
        let answer = answers.find(|answer| self.new.contains(answer) && !self.old.contains(answer));
        let mut texts = [&question.text].into_iter().chain(&question.options).chain(&question.explanation);
        let in_text = |text: &String| {
            let text = run(&words(text));
            self.added.iter().find(|added| text.contains(*added)).cloned()
        };
        Some(texts.find_map(in_text).or(answer)?.trim().into())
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
        let copied =
            |edit: &str, has_seen| Copying::new(old, &format!("{old} {edit}")).from(&question, has_seen);
        assert_eq!(copied("Think of a Copper wire, cooled.", false).unwrap(), "of a copper wire cooled");
        assert_eq!(copied("Say that its resistance falls.", false).unwrap(), "its resistance falls");
        assert_eq!(
            copied("Say which of the following statements is true of it. Check the units.", true),
            None
        );
        assert_eq!(
            Copying::new("A copper wire cooled.", "A copper wire cooled. Go.").from(&question, true),
            None
        );

        let number = crate::question::typed("How many?\nAnswer: 137").unwrap();
        let copying = Copying::new(old, "Answer the question in 137 words.");
        assert_eq!((copying.from(&number, true), copying.from(&number, false)), (Some("137".into()), None));
    }
}
