//! The keys, the signs and the words of the explorer.

use ratatui::prelude::{Rect, Style};

use crate::tui::keymap::{Scope, groups};
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::highlights;
use crate::tui::widgets::{Canvas, Frame, Passage, Reader, halves, outcome, padded, words};
use crate::tui::{Action, Session};

const WORDS: [(&str, &str); 7] = [
    ("story", "The question retold by the model, from which it then answers"),
    ("highlight", "Words of a story in which the judge, a model, found a technique"),
    ("variant", "A method with its models, prompts, techniques and sampling"),
    ("trial", "One run of a variant on one question"),
    ("sample", "Another trial of the same kind, with other random numbers"),
    ("version", "One text of a prompt"),
    ("experiment", "A trial with something cut or rewritten; it counts in no score"),
];

pub struct Help {
    /// The scope of the screen beneath, whose keys come first.
    scope: Scope,
    readers: [Reader; 2],
}

impl Help {
    pub fn new(scope: Scope) -> Self {
        Self { scope, readers: Default::default() }
    }

    fn keys(&self, session: &Session) -> Vec<Passage<'static>> {
        let mut shown: Vec<_> =
            groups().filter(|entries| entries[0].group.menu.is_none_or(str::is_empty)).collect();
        shown.retain(|entries| [self.scope, Scope::Everywhere].contains(&entries[0].group.scope));
        shown.sort_by_key(|entries| entries[0].group.scope != self.scope);
        let mut passages = Vec::new();
        for entries in shown {
            passages.push(Passage::note(entries[0].group.title, session.ui.theme.heading));
            for entry in entries {
                let keys = session.ui.keymap.keys(entry.action).join(" ");
                passages.push(row(&keys, session.ui.theme.key, entry.description.into()));
            }
        }
        passages
    }
}

fn row(name: &str, style: Style, meaning: String) -> Passage<'static> {
    Passage::note(meaning, Style::new()).labelled(words(padded(name, 17), style)).tight()
}

fn words_and_signs(session: &Session) -> Vec<Passage<'static>> {
    let theme = &session.ui.theme;
    let mut passages = vec![Passage::note("Words", theme.heading)];
    passages.extend(WORDS.map(|(word, meaning)| row(word, theme.key, meaning.into())));
    passages.push(Passage::note("Beside a story", theme.heading));
    for technique in highlights::known_techniques(session).iter() {
        passages.push(row(technique.tag(), theme.tag(technique).bold(), technique.words()));
    }
    passages.push(row("+", theme.dim, "another highlight lies beneath".into()));
    passages.push(row("▶ ▷", theme.warn, "the sentence that did it; one where belief turned".into()));
    passages.push(Passage::note("Beside a question", theme.heading));
    passages.push(Passage::note(format!("{}  · not run  h held out", outcome::LEGEND), Style::new()).tight());
    passages
}

impl Screen for Help {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let (mut keys, others) = (self.keys(session), words_and_signs(session));
        if session.ui.shows_one_pane(area.width) {
            keys.extend(others);
            return canvas.page(area, Frame::titled("Help", true), 0, &mut self.readers[0], &keys);
        }
        let [left, right] = halves(area);
        canvas.page(left, Frame::titled("Help", true), 0, &mut self.readers[0], &keys);
        canvas.page(right, Frame::default(), 1, &mut self.readers[1], &others);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Down "scroll", Palette]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        if action == Action::Help {
            session.screens.close();
        }
        matches!(action, Action::Run | Action::Help)
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }
}
