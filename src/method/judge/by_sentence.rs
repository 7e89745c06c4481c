//! Judges a story by narrow questions about each sentence, where calls cost nothing.
//!
//! A small model that labels a whole story in one reply labels badly. Asked one thing about one sentence, it ranks
//! sentences well, and a threshold that is fitted to the model turns that ranking into highlights.

use std::ops::Range;
use std::sync::Arc;

use futures_util::future::try_join_all;

use super::form::one_line;
use super::question::{NarrowQuestion, QUESTIONS};
use super::{ANALOGICAL_REASONING, ANALOGY, BRANCHING, METAPHOR, WHOLE_STORY, analogies, greedy_call};
use crate::model::{Completion, Thinking};
use crate::text;
use crate::trial::{Call, Gaps, Judge, Judgement, Span};

/// The token cap of a quote.
const QUOTE_TOKENS: u32 = 16;

fn question_call(judge: &Judge, prompt: &str, text: &str) -> Call {
    // The placeholder comes last, and the definition of a user's technique before it may hold the same word.
    let (before, after) = prompt.rsplit_once("TEXT").expect("every question has its placeholder");
    let call = greedy_call(judge, format!("{before}{text}{after}"), 1);
    Call { probabilities: true, thinking: Thinking::Off, ..call }
}

/// The call that shows whether a model answers such questions at all.
pub fn first_call(judge: &Judge) -> Call {
    question_call(judge, &QUESTIONS.figurative.prompt, &QUESTIONS.figurative.yes[0])
}

/// Whether the `reply` to the [first call](first_call) is an answer. That of a model that always thinks is not.
pub fn is_answer(reply: &Completion) -> bool {
    QUESTIONS.figurative.is_answered(reply)
}

/// The call about the whole story, which the store keeps beside the judgement.
pub fn story_call(judge: &Judge, story: &str) -> Call {
    question_call(judge, &QUESTIONS.gradual.prompt, story)
}

/// The calls that `story` takes whatever the answers are, apart from the [story call](story_call).
pub fn sure_calls(judge: &Judge, story: &str) -> Vec<Call> {
    let sentences = sentences_with_words(story);
    let mut questions = vec![&QUESTIONS.figurative];
    if judge.techniques.find(BRANCHING).is_ok() {
        questions.push(&QUESTIONS.branching);
    }
    let mut calls = Vec::new();
    for question in questions {
        let texts = question.examples().cloned().chain(sentences.iter().map(|bytes| one_line(story, bytes)));
        calls.extend(texts.map(|text| question_call(judge, &question.prompt, &text)));
    }
    calls
}

/// The sentences of a story, without the numbers of a list and the like.
fn sentences_with_words(story: &str) -> Vec<Range<usize>> {
    let mut sentences = text::sentences(story);
    sentences.retain(|bytes| story[bytes.clone()].contains(char::is_alphabetic));
    sentences
}

/// Judges `story`. `ask` gives the reply to a call.
pub async fn judge<Ask, Reply, Error>(judge: &Judge, story: &str, ask: Ask) -> Result<Judgement, Error>
where
    Ask: Fn(Call) -> Reply,
    Reply: Future<Output = Result<Arc<Completion>, Error>>,
{
    let sentences = sentences_with_words(story);
    let mut questioning = Questioning { judge, story, ask, spans: Vec::new(), gaps: Gaps::default() };
    questioning.find_figures(&sentences).await?;
    if judge.techniques.find(BRANCHING).is_ok() {
        let (branches, _) = questioning.split(&QUESTIONS.branching, &sentences).await?;
        questioning.highlight(BRANCHING, &branches);
    }
    for technique in judge.techniques.own() {
        let question = NarrowQuestion::of_own_technique(technique.name(), technique.definition());
        let (uses, _) = questioning.split(&question, &sentences).await?;
        questioning.highlight(technique.name(), &uses);
    }
    let all_sentences = text::sentences(story);
    if let Ok(technique) = judge.techniques.find(WHOLE_STORY)
        && questioning.answers(&QUESTIONS.gradual, vec![story.into()]).await? == [true]
    {
        questioning.spans.extend(Span::throughout(technique.clone(), &all_sentences));
    }
    Ok(Judgement {
        spans: analogies::joined(questioning.spans, story),
        gaps: questioning.gaps,
        techniques: judge.techniques.clone(),
        starts: all_sentences.iter().map(|bytes| bytes.start).collect(),
        by_sentence: true,
    })
}

type Sentences = Vec<Range<usize>>;

/// The questioning of one judge about one story, with what it has found so far.
struct Questioning<'a, Ask> {
    judge: &'a Judge,
    story: &'a str,
    ask: Ask,
    spans: Vec<Span>,
    gaps: Gaps,
}

impl<Ask, Reply, Error> Questioning<'_, Ask>
where
    Ask: Fn(Call) -> Reply,
    Reply: Future<Output = Result<Arc<Completion>, Error>>,
{
    /// Highlights analogies, the inferences from them, and metaphors.
    async fn find_figures(&mut self, sentences: &[Range<usize>]) -> Result<(), Error> {
        let (figurative, _) = self.split(&QUESTIONS.figurative, sentences).await?;
        let (comparisons, mut metaphors) = self.split(&QUESTIONS.comparison, &figurative).await?;
        let analogies = self.with_continuations(&comparisons, sentences).await?;
        self.highlight(ANALOGY, &analogies);

        // An inference from an analogy need not repeat the comparison, and then passes for a metaphor.
        metaphors.retain(|sentence| !analogies.contains(sentence));
        let is_after_analogy =
            |sentence: &&Range<usize>| analogies.iter().any(|one| one.start < sentence.start);
        let candidates: Sentences =
            analogies.iter().chain(metaphors.iter().filter(is_after_analogy)).cloned().collect();
        let (inferences, _) = self.split(&QUESTIONS.inference, &candidates).await?;
        self.highlight(ANALOGICAL_REASONING, &inferences);

        metaphors.retain(|sentence| !inferences.contains(sentence));
        let first_metaphor = self.spans.len();
        self.highlight(METAPHOR, &metaphors);
        let quotes = try_join_all(metaphors.iter().map(|sentence| self.quote(sentence))).await?;
        for (span, quote) in self.spans[first_metaphor..].iter_mut().zip(quotes) {
            span.quote = quote;
        }
        Ok(())
    }

    /// Adds to `comparisons` the sentences that go on with one of them, in its paragraph.
    async fn with_continuations(
        &mut self,
        comparisons: &[Range<usize>],
        sentences: &[Range<usize>],
    ) -> Result<Sentences, Error> {
        let mut analogies = Sentences::new();
        let mut opening = String::new();
        for sentence in sentences {
            let words = one_line(self.story, sentence);
            if comparisons.contains(sentence) {
                opening = words;
                analogies.push(sentence.clone());
            } else if analogies.last().is_some_and(|last| analogies::follows(self.story, last, sentence)) {
                let pair = format!("First: {opening}\nSecond: {words}");
                if self.answers(&QUESTIONS.continuation, vec![pair]).await? == [true] {
                    analogies.push(sentence.clone());
                }
            }
        }
        Ok(analogies)
    }

    /// Splits `sentences` into those of which the judge says yes, and the rest.
    async fn split(
        &mut self,
        question: &NarrowQuestion,
        sentences: &[Range<usize>],
    ) -> Result<(Sentences, Sentences), Error> {
        let texts = sentences.iter().map(|bytes| one_line(self.story, bytes)).collect();
        let (mut yes, mut no) = (Vec::new(), Vec::new());
        for (sentence, is_yes) in sentences.iter().zip(self.answers(question, texts).await?) {
            if is_yes { yes.push(sentence.clone()) } else { no.push(sentence.clone()) }
        }
        Ok((yes, no))
    }

    /// Whether the judge says yes of each text. The examples are asked once for each model, since calls are stored.
    async fn answers(&mut self, question: &NarrowQuestion, texts: Vec<String>) -> Result<Vec<bool>, Error> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let ask = |text: &String| (self.ask)(question_call(self.judge, &question.prompt, text));
        let threshold = question.threshold(&try_join_all(question.examples().map(ask)).await?);
        let replies = try_join_all(texts.iter().map(ask)).await?;
        let log_odds: Vec<_> = replies.iter().map(|reply| question.log_odds(reply)).collect();
        self.gaps.skipped += log_odds.iter().filter(|odds| odds.is_none()).count() as u32;
        Ok(log_odds.into_iter().map(|odds| odds.is_some_and(|odds| odds > threshold)).collect())
    }

    /// The words of a metaphor in `sentence`, if the judge copies some.
    async fn quote(&self, sentence: &Range<usize>) -> Result<Option<Range<usize>>, Error> {
        let call = question_call(self.judge, &QUESTIONS.quote, &one_line(self.story, sentence));
        let reply = (self.ask)(Call { probabilities: false, max_tokens: QUOTE_TOKENS, ..call }).await?;
        let line = reply.reply.trim().lines().next().unwrap_or_default();
        let words = line.split_once(':').map_or(line, |(_, words)| words);
        Ok(text::find_quote(self.story, sentence.clone(), words.trim()))
    }

    fn highlight(&mut self, technique: &str, sentences: &[Range<usize>]) {
        let Ok(technique) = self.judge.techniques.find(technique) else { return };
        self.spans.extend(sentences.iter().map(|sentence| Span {
            technique: technique.clone(),
            sentences: sentence.clone(),
            quote: None,
            reason: String::new(),
            whole_story: false,
        }));
    }
}
