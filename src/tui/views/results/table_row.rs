//! From a row of a report to the trials behind it.

use crate::analysis::causes::ranked;
use crate::analysis::{Cell, Report, Table, counted};
use crate::trial::{Results, Summary};
use crate::tui::Session;
use crate::tui::commands::{analyst, navigate};
use crate::tui::dialogs::{Item, Menu};
use crate::tui::editor::{self, Editor};
use crate::tui::views::read::{ReadView, sides};

pub struct TableRow<'a> {
    /// The results that the cells index.
    pub results: &'a Results,
    pub table: &'a Table,
    pub cells: &'a [Cell],
}

impl TableRow<'_> {
    /// The trials of a cell. A cell that only names its row has those of the row's first figure.
    fn trials(&self, column: usize) -> Vec<&Summary> {
        let column = column.min(self.cells.len() - 1);
        let cells = if column == 0 { self.cells } else { &self.cells[column..=column] };
        let indices = cells.iter().find(|cell| !cell.trials.is_empty()).map_or(&[][..], |cell| &cell.trials);
        indices.iter().filter_map(|&index| self.results.trials.get(index)).collect()
    }

    pub fn open_cell(&self, session: &mut Session, column: usize) {
        let trials = self.trials(column);
        if trials.is_empty() {
            return session.say("There is no trial behind this cell.");
        }
        if let Some(markers) = self.table.sides.clone() {
            let jobs = trials.iter().map(|trial| self.results.job(trial)).collect();
            return sides::open_differences(session, markers, jobs);
        }
        let items = trials.iter().map(|trial| self.item(session, trial)).collect();
        session.screens.open(Menu::new(counted(trials.len(), "trial"), items).searchable());
    }

    /// Among the causes, a trial opens at the words that the analyst quotes.
    fn item(&self, session: &Session, trial: &Summary) -> Item {
        let mut label = self.results.questions[trial.question].id.clone();
        if trial.sample + trial.rotation > 0 {
            label += &format!(" ({}.{})", trial.sample + 1, trial.rotation + 1);
        }
        let mut detail = self.results.variants[trial.variant].label.clone();
        let (job, mut said, mut quote) = (self.results.job(trial), None, None);
        if self.table.report == Report::Causes {
            let question = self.cells[0].field("ask").and_then(|value| value.as_str());
            said = analyst::opinion_words(session, trial, question);
            if let Some(opinion) = trial.opinion(question) {
                detail.clone_from(&opinion.reason);
                quote.clone_from(&opinion.quote);
            }
        }
        Item::new(label, format!("{} · {detail}", trial.outcome.name()), move |session| {
            navigate::open_trial(session, job);
            if let Some(said) = said {
                session.say(said);
            }
            if let Some(quote) = quote {
                session.screens.with(|view: &mut ReadView, session| view.show_quote(session, quote));
            }
        })
    }

    /// If the row is a cause, opens the prompt of the stage that it is mostly in. Edits are proposed from that cause.
    pub fn edit_prompt_of_cause(&self, session: &mut Session) -> bool {
        let (trials, cause) = (self.trials(0), self.cells[0].text.clone());
        if self.table.report != Report::Causes || trials.iter().all(|trial| trial.cause() != Some(&cause)) {
            return false;
        }
        let stages = ranked(trials.iter().filter_map(|trial| trial.opinion(None)?.stage()));
        let call = stages.first().map_or(session.trial().solution_call(), |&(stage, _)| stage.into());
        editor::edit_prompt_of(session, call);
        session.screens.with(|editor: &mut Editor, session| editor.propose_from(session, cause));
        true
    }
}
