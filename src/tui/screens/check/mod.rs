//! Whether an edit helped: the old wording afresh against the new one afresh.

use std::cmp::Ordering;
use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::compare::Compare;
use crate::probe::{CheckFinding, EditCheck, Ending};
use crate::trial::{StageName, Variant};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::{Editable, Plan, RunId, Session};
use crate::tui::widgets::{Canvas, Frame, LineInput, id_column, outcome, padded, words, wrapped};

pub struct CheckPage {
    check: Arc<EditCheck>,
    run: RunId,
    cursor: usize,
    top: usize,
}

impl Screen for CheckPage {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme, check) = (canvas.session, canvas.theme, &self.check);
        let ended = session.endings(self.run);
        let (found, done) = (CheckFinding::of(ended), ended.iter().flatten().count());
        let status = words(format!("{done} of {} trials", ended.len()), theme.dim).into();
        let inside = canvas.pane(area, Frame { status, ..Frame::titled("Did the edit help?", true) });

        let (finding, style) = match found.effect {
            _ if done < ended.len() => session.unfinished(self.run),
            None => ("No pair could be compared.", theme.bad),
            Some(Ordering::Equal) => ("No effect that can be told from noise.", Style::new()),
            Some(Ordering::Greater) => ("The edit helped on these questions.", theme.good),
            Some(Ordering::Less) => ("The edit did harm on these questions.", theme.bad),
        };
        let method = "Both wordings are rolled afresh, since any new roll \"fixes\" some failures. Failures are over-represented here, so this is no estimate of the set's score.";
        let id_width = usize::from(inside.width / 3).min(32);
        let mut lead = wrapped(&format!("{finding} {}", found.counts), inside.width, style.bold());
        if let errors @ 1.. = found.errors {
            lead.extend(wrapped(
                &format!("{errors} pairs ended in error and are left out."),
                inside.width,
                theme.bad,
            ));
        }
        lead.extend(wrapped(method, inside.width, theme.dim));
        lead.extend([
            Line::default(),
            words(format!(" {} stored   old  new", padded("question", id_width)), theme.dim).into(),
        ]);
        let rest = canvas.lead(inside, lead);
        canvas.rows(rest, &mut self.top, self.cursor, check.pairs.len(), |index| {
            let (pair, endings) = (&check.pairs[index], &ended[2 * index..2 * index + 2]);
            let mark = |ending: Ending| outcome::mark(theme, ending.map(|(outcome, _)| outcome));
            let change = match found.changes[index] {
                Some(Ordering::Greater) => words("fixed", theme.good),
                Some(Ordering::Less) => words("broken", theme.bad),
                Some(_) => words("unchanged", theme.dim),
                None => Span::raw(""),
            };
            let id = words(id_column(&pair.old.question.id, id_width), Style::new());
            let stored = words(if pair.had_failed { " failed    " } else { " passed    " }, theme.dim);
            vec![id, stored, mark(endings[0]), Span::raw("    "), mark(endings[1]), Span::raw("   "), change]
                .into()
        });
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Run "compare", Help]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        let Some(pair) = self.check.pairs.get(self.cursor).filter(|_| action == Action::Run) else {
            return false;
        };
        let (old, new) = (&pair.old.variant, &pair.new.variant);
        let first_change =
            new.method.calls().position(|id| old.prompts.get(&id.name) != new.prompts.get(&id.name));
        session.open(Compare::new(pair.old.clone(), Some(pair.new.clone()), first_change.unwrap_or(0)));
        true
    }

    fn probe(&self) -> Option<RunId> {
        Some(self.run)
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        Some((self.cursor, self.check.pairs.len()))
    }

    fn select(&mut self, _: &mut Session, row: usize) {
        self.cursor = row;
    }
}

/// Tries `text` in place of a stage's prompt.
pub fn propose(session: &mut Session, editable: &Editable, stage: StageName, text: &str) {
    if stage == StageName::JUDGE {
        return session.say("The judge's prompt changes no score, so there is nothing to try.");
    }
    let mut setup = session.shown_setup();
    match editable.file_with(&setup, &setup.library, text) {
        Ok((which, text)) => setup.edit(which, &text),
        Err(why) => return session.fail(why),
    }
    propose_on(session, setup.variant().into(), stage, None);
}

fn propose_on(session: &mut Session, new: Arc<Variant>, stage: StageName, count: Option<usize>) {
    let check = EditCheck::new(&session.results, &session.job.variant, &new, stage, count);
    if check.pairs.is_empty() {
        let (close, many) = (session.key(Action::Close), session.key(Action::RunMany));
        return session.fail(format!("The saved wording has no results to compare with. Press {close}, then {many} to run it; your draft is kept."));
    }
    let failures = check.pairs.iter().filter(|pair| pair.had_failed).count();
    let title =
        format!("Try on {failures} failures and {} passes, old and new afresh", check.pairs.len() - failures);
    let check = Arc::new(check);
    let plan = Plan::probe(title, check.jobs(), move |run| CheckPage {
        check: check.clone(),
        run,
        cursor: 0,
        top: 0,
    });
    let resize = move |session: &mut Session| {
        let new = new.clone();
        session.open(LineInput::number("how many questions", 1..=1_000_000, move |session, count| {
            propose_on(session, new.clone(), stage, count)
        }));
    };
    session.propose(Plan { resize: Some(Arc::new(resize)), ..plan });
}
