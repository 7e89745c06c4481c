//! Two trials side by side, a stage at a time, with the words that differ.

mod pairs;

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use crate::text::Mode;
use crate::trial::{Job, Stage, StageState, Trial};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Hit, Screen, cycled, hints};
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Goal, KeptDiff, Passage, Reader, halves, outcome, words, wrapped};
use pairs::{first_change, stage_pairs};

pub struct Compare {
    left: Job,
    /// The trial on show, unless another is given.
    right: Option<Job>,
    /// The pair of stages on show.
    cursor: usize,
    readers: [Reader; 4],
    focus: usize,
    diffs: [KeptDiff; 2],
}

impl Compare {
    pub fn new(left: Job, right: Option<Job>, cursor: usize) -> Self {
        let focus = if right.is_some() { 0 } else { 2 };
        Self { left, right, cursor, readers: Default::default(), focus, diffs: Default::default() }
    }

    fn trials<'a>(&self, session: &'a Session) -> Option<(&'a Trial, &'a Trial)> {
        let right = self.right.as_ref().map_or(Some(session.shown()), |right| session.trial(right.id()));
        session.trial(self.left.id()).zip(right)
    }
}

impl Screen for Compare {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let Some((left, right)) = self.trials(session) else { return };
        let pairs = stage_pairs(left, right);
        let selected = self.cursor.min(pairs.len() - 1);
        let mut lead =
            wrapped(&format!("Changed: {}", changes(session, left, right)), area.width, theme.warn);
        lead.truncate(2);
        let name = |(index, pair): (usize, &[Option<&Stage>; 2])| {
            let named = [left, right]
                .into_iter()
                .zip(pair)
                .find_map(|(trial, stage)| Some((&trial.job.variant.method, (*stage)?.id)));
            let name = match named {
                Some((method, id)) if index + 1 < pairs.len() => method.call_label(id),
                Some((method, id)) => method.label(id.name).into(),
                None => left.job.variant.method.last().label.clone(),
            };
            let same = pair[0].map(|stage| (stage.key, stage.reply()))
                == pair[1].map(|stage| (stage.key, stage.reply()));
            let style = if index == selected { theme.key.underlined() } else { theme.dim };
            [words(name, style), Span::styled(if same { " (same)   " } else { " (differs)   " }, theme.dim)]
        };
        lead.push(pairs.iter().enumerate().flat_map(name).collect());
        let lead = lead.into_iter().map(|line| {
            [Span::raw(" ")].into_iter().chain(line.spans).collect::<Line<'_>>().style(line.style)
        });
        let rest = canvas.lead(area, lead.collect());

        let rows: [Rect; 2] = Layout::vertical([Constraint::Fill(2), Constraint::Fill(3)]).areas(rest);
        for (row, area) in rows.into_iter().enumerate() {
            let texts = pairs[selected]
                .map(|stage| stage.map_or("", |stage| if row == 0 { stage.prompt() } else { stage.reply() }));
            let settled = pairs[selected]
                .iter()
                .all(|stage| stage.is_some_and(|stage| row == 0 || stage.is_finished()));
            let (diff, is_new) =
                if settled { self.diffs[row].of(texts[0], texts[1]) } else { self.diffs[row].of("", "") };
            for (side, (trial, area)) in [left, right].into_iter().zip(halves(area)).enumerate() {
                let (pane, stage) = (2 * row + side, pairs[selected][side]);
                let (bytes, style) =
                    if side == 0 { (&diff.removed, theme.removed) } else { (&diff.added, theme.added) };
                let title = format!("{} {}", ["Before:", "After:"][side], ["prompt", "reply"][row]);
                let status = if row == 0 {
                    words(label(session, trial), theme.dim).into()
                } else {
                    outcome::verdict(theme, trial, None)
                };
                let inside = canvas.pane(area, Frame { status, ..Frame::titled(title, self.focus == pane) });
                let passage = match stage {
                    None => Passage::note("This trial has no such stage.", theme.dim),
                    Some(stage) if row == 1 && stage.state == StageState::Missing => Passage::note(
                        if side == 1 {
                            format!("Not run. {} runs it.", session.key(Action::Run))
                        } else {
                            "Not run.".into()
                        },
                        theme.dim,
                    ),
                    Some(_) => if row == 0 {
                        Passage::new(texts[side], Mode::Raw)
                    } else {
                        Passage::prose(session, texts[side])
                    }
                    .main(),
                };
                if is_new && row == 0 {
                    let first = bytes.first().or(diff.added.first()).or(diff.removed.first());
                    self.readers[pane].goal = first.map(|first| Goal::Bytes(first.start..first.start + 1));
                }
                canvas.hit(area, Hit::Pane(pane));
                let streaming = row == 1 && stage.is_some_and(Stage::is_running);
                canvas.read(
                    &mut self.readers[pane],
                    inside,
                    &[passage.marked(bytes.iter().map(|bytes| (bytes.clone(), style)))],
                    streaming,
                );
            }
        }
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Back, Left "stage", NextPane, Next, Run, Raw, Help]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match action {
            Action::Run if self.right.is_some() => {}
            Action::Left | Action::Right => {
                let stages = self.trials(session).map_or(0, |(left, right)| stage_pairs(left, right).len());
                self.cursor = cycled(self.cursor, action.direction(), stages);
            }
            _ => return false,
        }
        true
    }

    fn settle(&mut self, _: &mut Session) -> Vec<Job> {
        [&self.left].into_iter().chain(&self.right).cloned().collect()
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers
    }

    fn focus(&self, _: &Session) -> usize {
        self.focus
    }

    fn set_focus(&mut self, _: &mut Session, pane: usize) {
        self.focus = pane;
    }

    /// The two sides scroll together.
    fn move_by(&mut self, _: &mut Session, rows: isize) {
        [self.focus, self.focus ^ 1].into_iter().for_each(|pane| self.readers[pane].scroll(rows));
    }
}

fn label(session: &Session, trial: &Trial) -> String {
    let variant = &trial.job.variant;
    match (&trial.job.intervention, session.alias_of(variant), variant.departures()) {
        (Some(change), ..) => change.label.clone(),
        (_, Some(alias), _) => alias,
        (.., departures) if departures.is_empty() => variant.method.name.clone(),
        (.., departures) => session.results.reworded(&departures.join(" · ")),
    }
}

fn changes(session: &Session, left: &Trial, right: &Trial) -> String {
    let (old, new) = (&left.job, &right.job);
    let mut changes = new.variant.changes_from(&old.variant);
    changes.extend(
        (old.question != new.question).then(|| format!("question {} → {}", old.question.id, new.question.id)),
    );
    changes.extend(
        (old.sample != new.sample).then(|| format!("sample {} → {}", old.sample + 1, new.sample + 1)),
    );
    changes.extend(
        (old.rotation != new.rotation)
            .then(|| format!("rotation {} → {}", old.rotation + 1, new.rotation + 1)),
    );
    changes.extend(
        (old.intervention != new.intervention)
            .then(|| label(session, if new.intervention.is_some() { right } else { left })),
    );
    if changes.is_empty() { "nothing".into() } else { changes.join(", ") }
}

pub fn open(session: &mut Session) {
    let pinned = session.pinned.as_ref().filter(|&pinned| *pinned != session.job);
    // A pin is of a variant as much as of a trial, so it follows the user from question to question.
    let pinned =
        pinned.map(|pinned| match pinned.intervention.is_none() && pinned.variant != session.job.variant {
            true => Job { question: session.job.question.clone(), ..pinned.clone() },
            false => pinned.clone(),
        });
    let parent = session.job.intervention.as_ref().map(|_| session.job.parent());
    let earlier = session.stored.context.earlier.as_ref();
    let first_change = earlier.and_then(|earlier| first_change(earlier, session.shown()));
    let unpinned = pinned.is_none() && parent.is_none();
    match pinned.or(parent).or(earlier.map(|earlier| earlier.job.clone())) {
        Some(left) => session.open(Compare::new(left, None, first_change.filter(|_| unpinned).unwrap_or(0))),
        None if session.pinned.is_none() => session.pin(),
        None => session.say("This is the pinned trial. Change something first."),
    }
}
