//! Two trials side by side.

use ratatui::prelude::{Line, Rect};

use crate::analysis::alignment::{self, Block};
use crate::text::Mode;
use crate::trial::{Job, Trial, TrialId};
use crate::tui::commands::navigate;
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Frame, Hit, Passage, Reader, halves, outcome, plain, words, wrapped};
use crate::tui::{Action, Session};

const SIDES: [&str; 2] = ["Before", "After"];

pub struct ComparePage {
    before: Job,
    /// The trial before, if it is the recording's. The store cannot look that up.
    recorded: Option<Trial>,
    /// `None` for the trial on show.
    after: Option<Job>,
    is_unfolded: bool,
    blocks: Vec<Block>,
    /// The id, and the bytes of text, of each trial from which the blocks were made.
    made_from: Option<[(TrialId, usize); 2]>,
    readers: [Reader; 2],
}

/// Compares the trial on show with the pinned one, or with its original, or else with the variant before.
pub fn open(session: &mut Session) {
    let shown = &session.shown;
    let before = match shown.pinned.clone().filter(|pinned| *pinned != shown.job) {
        // A pin is of a variant as much as of a trial, so it follows the user from question to question.
        Some(pinned) if pinned.intervention.is_none() && pinned.variant != shown.job.variant => {
            Job { question: shown.job.question.clone(), ..pinned }
        }
        Some(pinned) => pinned,
        None if shown.job.intervention.is_some() => shown.job.parent(),
        None => match &shown.stored.context.earlier {
            Some(earlier) => earlier.job.clone(),
            None if let Some(recorded) = shown.recorded_before().cloned() => {
                let page = ComparePage::new(recorded.job.clone(), None);
                return session.screens.open(ComparePage { recorded: Some(recorded), ..page });
            }
            None if shown.pinned.is_none() => return navigate::toggle_pin(session),
            None => return session.say("This is the pinned trial. Change something first."),
        },
    };
    session.screens.open(ComparePage::new(before, None));
}

impl ComparePage {
    pub fn new(before: Job, after: Option<Job>) -> Self {
        let (blocks, readers) = Default::default();
        Self { before, recorded: None, after, is_unfolded: false, blocks, made_from: None, readers }
    }

    fn trials<'a>(&'a self, session: &'a Session) -> Option<[&'a Trial; 2]> {
        let after = match &self.after {
            Some(after) => session.find_trial(after.id())?,
            None => session.trial(),
        };
        Some([self.recorded.as_ref().or_else(|| session.find_trial(self.before.id()))?, after])
    }

    /// Makes the blocks anew if either trial is another, or has grown.
    fn align(&mut self, session: &Session) {
        let Some(trials) = self.trials(session) else { return };
        let bytes =
            |trial: &Trial| trial.stages.iter().map(|stage| stage.prompt().len() + stage.reply().len()).sum();
        let source = Some(trials.map(|trial| (trial.id, bytes(trial))));
        if self.made_from != source {
            self.blocks = alignment::blocks(trials, self.is_unfolded);
            self.made_from = source;
        }
    }

    fn needs_run(&self, session: &Session) -> bool {
        self.after.is_none() && session.trial().verdict.is_none() && !session.is_running()
    }
}

/// One side of a block.
fn passage<'a>(theme: &Theme, block: &'a Block, side: usize) -> Passage<'a> {
    match block {
        Block::Heading(title) => Passage::note(title, theme.heading),
        Block::Notes(notes) => Passage::note(&notes[side], theme.dim).tight(),
        Block::Change { sides, is_prompt } => {
            let style = [theme.removed, theme.added][side];
            let text = Passage::new(&sides[side].text, if *is_prompt { Mode::Raw } else { Mode::Markdown });
            text.marked(sides[side].changed.iter().map(|bytes| (bytes.clone(), style))).tight()
        }
    }
}

/// Both sides of the blocks in one column, each under its name.
fn in_one_column<'a>(theme: &Theme, blocks: &'a [Block]) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    for block in blocks {
        let texts = match block {
            Block::Heading(title) => [title, title],
            Block::Notes(notes) => notes.each_ref(),
            Block::Change { sides, .. } => sides.each_ref().map(|side| &side.text),
        };
        if texts[0] == texts[1] {
            passages.push(passage(theme, block, 0));
            continue;
        }
        for side in (0..2).filter(|&side| !texts[side].is_empty()) {
            let name = words(format!("{:7}", SIDES[side]), theme.accent);
            passages.push(passage(theme, block, side).labelled(name));
        }
    }
    passages
}

impl Screen for ComparePage {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        self.align(session);
        let theme = canvas.theme;
        let Some(trials) = self.trials(session) else { return };
        let mut lead = wrapped(&format!(" Changed: {}", alignment::changes(trials)), area.width, theme.warn);
        lead.truncate(2);
        let mut names = [0, 1].map(|side| format!("{}: {}", SIDES[side], label(session, trials[side])));
        if self.recorded.is_some() {
            names[0] += ", recorded";
        }
        let verdicts = trials.map(|trial| outcome::verdict(theme, trial, None));

        if session.ui.shows_one_pane(area.width) {
            for (name, verdict) in names.iter().zip(verdicts) {
                let name = plain(format!(" {name}  "));
                lead.push(Line::from_iter([name].into_iter().chain(verdict)));
            }
            let rest = canvas.lead(area, lead);
            let passages = in_one_column(theme, &self.blocks);
            return canvas.page(rest, Frame::titled("Compare", true), 0, &mut self.readers[0], &passages);
        }
        let areas = halves(canvas.lead(area, lead));
        let width = areas[0].width.min(areas[1].width);
        let mut sides =
            [0, 1].map(|side| Vec::from_iter(self.blocks.iter().map(|block| passage(theme, block, side))));
        Reader::keep_level(&mut self.readers, &mut sides, width.saturating_sub(4), canvas.is_raw);
        for (side, (name, verdict)) in names.into_iter().zip(verdicts).enumerate() {
            let area = Rect { width, ..areas[side] };
            let inside = canvas.pane(area, Frame::titled(name, false));
            let inside = canvas.lead(inside, vec![verdict]);
            canvas.hit(area, Hit::Pane(0));
            self.readers[side].top = self.readers[0].top;
            self.readers[side].needle = self.readers[0].needle.clone();
            canvas.read(&mut self.readers[side], inside, &sides[side], false);
        }
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        match (self.needs_run(session), self.is_unfolded) {
            (true, _) => hints![Back, Run, Down "scroll", Next],
            (false, false) => hints![Back, Run "unfold", Down "scroll", Next, Pin],
            (false, true) => hints![Back, Run "fold", Down "scroll", Next, Pin],
        }
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        let folds = action == Action::Run && !self.needs_run(session);
        if folds {
            self.is_unfolded = !self.is_unfolded;
            self.made_from = None;
        }
        folds
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        // Two variants stay face to face as the user steps through the questions.
        let shown = &session.shown.job;
        let is_of_variants = self.before.intervention.is_none() && self.before.variant != shown.variant;
        if self.after.is_none() && is_of_variants && self.before.question.id != shown.question.id {
            self.recorded = None;
            self.before = navigate::job_of(session, self.before.variant.clone());
        }
        if self.recorded.is_some() {
            return Vec::new();
        }
        [&self.before].into_iter().chain(&self.after).cloned().collect()
    }

    fn readers(&mut self) -> &mut [Reader] {
        &mut self.readers[..1]
    }
}

fn label(session: &Session, trial: &Trial) -> String {
    match &trial.job.intervention {
        Some(change) => change.label.clone(),
        None => session.selection.label_of(&trial.job.variant),
    }
}
