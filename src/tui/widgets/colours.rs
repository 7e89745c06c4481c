//! Syntax colours. A frame takes those that are known and asks for the rest, so none waits for syntect.

use std::collections::VecDeque;

use crate::text::{Inks, Language};

/// More than a screen can show, or its blocks would push each other out for ever.
const KEPT: usize = 256;
/// How many of the latest snippets may be an earlier state of one that is growing or being edited.
const RECENT: usize = 4;

pub struct Snippet {
    pub language: Language,
    pub text: String,
}

#[derive(Default)]
pub struct Colours {
    /// The latest first.
    known: VecDeque<(Snippet, Inks)>,
    wanted: Option<Snippet>,
    is_waiting: bool,
}

impl Colours {
    /// Until a text has its own colours, it keeps those of a recent one as far as the two are alike.
    pub fn of(&mut self, language: &Language, text: &str) -> Inks {
        let known = || self.known.iter().filter(|(snippet, _)| snippet.language == *language);
        if let Some((_, inks)) = known().find(|(snippet, _)| snippet.text == text) {
            return inks.clone();
        }
        let alike = |other: &str| other.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
        let nearest = known().take(RECENT).map(|(old, inks)| (alike(&old.text), inks)).max_by_key(|it| it.0);
        let inks = nearest.into_iter().flat_map(|(end, inks)| {
            let shared = inks.iter().take_while(move |(range, _)| range.start < end);
            shared.map(move |(range, ink)| (range.start..range.end.min(end), *ink))
        });
        let inks = inks.collect();
        self.wanted.get_or_insert_with(|| Snippet { language: language.clone(), text: text.into() });
        inks
    }

    /// What the last frame lacked, one snippet at a time. Each answer brings a frame, which asks again.
    pub fn next_wanted(&mut self) -> Option<Snippet> {
        let wanted = self.wanted.take().filter(|_| !self.is_waiting)?;
        self.is_waiting = true;
        Some(wanted)
    }

    pub fn learn(&mut self, snippet: Snippet, inks: Inks) {
        self.is_waiting = false;
        self.known.truncate(KEPT);
        self.known.push_front((snippet, inks));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Ink;

    #[test]
    fn a_growing_text_keeps_its_colours_and_is_asked_for_once_at_a_time() {
        let (mut colours, python) = (Colours::default(), Language::Named("py".into()));
        assert!(colours.of(&python, "if 12").is_empty());
        let first = colours.next_wanted().unwrap();
        colours.of(&python, "if 123");
        assert!(colours.next_wanted().is_none());

        let inks = vec![(0..2, Ink::Keyword), (3..5, Ink::Literal)];
        colours.learn(first, inks.clone());
        assert_eq!(colours.of(&python, "if 12"), inks);
        assert!(colours.next_wanted().is_none());
        assert_eq!(colours.of(&python, "if 19"), [(0..2, Ink::Keyword), (3..4, Ink::Literal)]);
        assert_eq!(colours.next_wanted().unwrap().text, "if 19");
        assert!(colours.of(&Language::Template, "if 12").is_empty());
    }
}
