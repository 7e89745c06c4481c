//! Choosing what to run: an ablation, or many questions.

use std::sync::Arc;

use crate::trial::{Ablation, Job, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::state::{App, Choice, Item, Many, Menu, Plan, Purpose, Tab};

impl App {
    pub(super) fn open_ablations(&mut self) {
        let labels = ["Each technique alone", "Leave one out", "All subsets"];
        let item = |(kind, label)| {
            let detail = self
                .ablated(kind)
                .map_or("not possible".into(), |variants| format!("{} trials", variants.len()));
            Item::new(label, detail, Choice::Ablate(kind))
        };
        let mut menu =
            Menu::new("Ablate on this question", Ablation::ALL.into_iter().zip(labels).map(item).collect());
        menu.cursor = self.ablation.kind as usize;
        self.open_menu(menu);
    }

    pub(super) fn ablate(&mut self, kind: Ablation) {
        if let Err(why) = self.ablated(kind) {
            return self.fail(why);
        }
        self.go_to_tab(Tab::Ablation);
        (self.ablation.kind, self.ablation.row) = (kind, 0);
        self.propose(Plan {
            purpose: Purpose::Ablation,
            title: format!("Ablate: {}", kind.name()),
            jobs: self.ablation_jobs(),
        });
    }

    pub(super) fn open_many(&mut self) {
        if self.background_run().is_some() {
            return self
                .say(format!("A background run is going; {} cancels it.", self.key(Action::StopMany)));
        }
        let failed = |&index: &usize| {
            !is_held_out(&self.set.questions[index], self.results.held_out)
                && self.summaries(index).iter().any(|trial| trial.outcome.is_failure())
        };
        let filtered =
            if self.list.rows == self.list.selection { Vec::new() } else { self.list.rows.clone() };
        let scopes = [
            ("all", self.list.selection.clone()),
            ("the filtered", filtered),
            ("the failed", self.list.selection.iter().copied().filter(failed).collect()),
        ];
        let mut groups = vec![("This variant".to_owned(), vec![self.job.variant.clone()])];
        groups.extend(
            (self.given.len() > 1).then(|| ("The command line's variants".into(), self.given.clone())),
        );
        groups.extend(
            Ablation::ALL
                .into_iter()
                .filter_map(|kind| Some((format!("Ablation ({})", kind.name()), self.ablated(kind).ok()?))),
        );
        let mut items = Vec::new();
        for (what, variants) in &groups {
            for (scope, questions) in scopes.iter().filter(|(_, questions)| !questions.is_empty()) {
                let detail = format!("{} × {}", questions.len(), variants.len());
                let many = Many { questions: questions.clone(), variants: variants.clone() };
                items.push(Item::new(format!("{what} on {scope} questions"), detail, Choice::Many(many)));
            }
        }
        self.open_menu(Menu::new("Run in the background", items));
    }

    pub(super) fn run_many(&mut self, many: Many, title: String) {
        let questions: Vec<Arc<_>> =
            many.questions.iter().filter_map(|&index| self.set.questions.get(index).cloned()).collect();
        self.propose(Plan {
            purpose: Purpose::Many,
            title,
            jobs: Job::all(many.variants, questions, self.samples).collect(),
        });
    }
}
