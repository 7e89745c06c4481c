//! Moving within a view: its panes, rows, matches and spans.

use crate::analysis::Report;
use crate::trial::{Ablation, StageId, StageName};
use crate::tui::keymap::Action;
use crate::tui::state::{App, Editable, Goal, Overlay, Reader, Slot, Tab, View, stage_pairs};

fn moved(at: usize, by: isize, count: usize) -> usize {
    at.saturating_add_signed(by).min(count.saturating_sub(1))
}

fn cycled(at: usize, by: isize, count: usize) -> usize {
    (at as isize + by).rem_euclid(count.max(1) as isize) as usize
}

impl App {
    pub(super) fn focus(&mut self, pane: usize) {
        if self.page().is_some() {
            let last = self.page_readers() - 1;
            return self.page_mut().into_iter().for_each(|page| page.focus = pane.min(last));
        }
        self.tab = Tab::Explorer;
        match self.slots()[pane] {
            Some(_) => self.explorer.focus = pane,
            None => self.say(format!("{} has no stage for pane {}.", self.job.variant.method.name, pane + 1)),
        }
    }

    /// The key of a pane that holds several stages shows the next of them, once that pane has the focus.
    pub(super) fn press_pane(&mut self, pane: usize) {
        if self.page().is_none()
            && self.tab == Tab::Explorer
            && self.explorer.focus == pane
            && let Slot::Strip(picked) = self.focused_slot()
        {
            let calls = self.side_calls();
            let at = calls.iter().position(|&id| id == picked).unwrap_or(0);
            return self.pick(calls[cycled(at, 1, calls.len())]);
        }
        self.focus(pane);
    }

    /// Shows another stage in the second pane, from its start.
    pub(super) fn pick(&mut self, id: StageId) {
        self.explorer.picked = Some(id);
        self.explorer.focus = 1;
        *self.explorer.panes[1].get_mut() = Reader::default();
    }

    fn page_readers(&self) -> usize {
        match self.page().map(|page| &page.view) {
            Some(View::Compare { .. }) => 4,
            Some(View::Inspect) => 3,
            _ => 1,
        }
    }

    pub(super) fn cycle_pane(&mut self, by: isize) {
        if let Some(focus) = self.page().map(|page| page.focus) {
            self.focus(cycled(focus, by, self.page_readers()));
        } else if self.tab == Tab::Results {
            let at = Report::ALL.iter().position(|&report| report == self.report.report).unwrap_or(0);
            self.choose_report(Report::ALL[cycled(at, by, Report::ALL.len())]);
        } else if self.tab == Tab::Ablation {
            self.ablation.kind = Ablation::ALL[cycled(self.ablation.kind as usize, by, 3)];
            self.ablation.row = 0;
        } else {
            let slots = self.slots();
            let next = (1..=4)
                .map(|steps| cycled(self.explorer.focus, by * steps, 4))
                .find(|&pane| slots[pane].is_some());
            self.focus(next.unwrap_or(0));
        }
    }

    /// The text that scrolling, searching and copying act on.
    pub fn reader(&self) -> Option<&std::cell::RefCell<Reader>> {
        match self.overlays.iter().rfind(|overlay| !matches!(overlay, Overlay::Line(_))) {
            Some(Overlay::Page(page)) => page.readers.get(page.focus),
            None if self.tab == Tab::Explorer => self.explorer.panes.get(self.explorer.focus),
            _ => None,
        }
    }

    pub(super) fn page_rows(&self) -> Option<isize> {
        self.reader().map(|reader| reader.borrow().area.height.saturating_sub(1).max(1) as isize)
    }

    /// The cursor and the number of rows, where the view on top is a list.
    pub(super) fn rows(&self) -> Option<(usize, usize)> {
        let within =
            |rows: &[usize]| (rows.iter().position(|&row| row == self.position).unwrap_or(0), rows.len());
        match (self.overlays.iter().rfind(|overlay| !matches!(overlay, Overlay::Line(_))), self.tab) {
            (Some(Overlay::Menu(menu)), _) => Some((menu.cursor, menu.shown.len())),
            (Some(Overlay::Page(page)), _) => match &page.view {
                View::Versions { versions, .. } => Some((page.cursor, versions.len())),
                View::Check { check, .. } => Some((page.cursor, check.pairs.len())),
                _ => None,
            },
            (Some(_), _) => None,
            (None, Tab::Explorer) => (self.focused_slot() == Slot::Outline).then(|| {
                let (outline, picked) = (self.outline(), self.picked().map(|stage| stage.id));
                (outline.iter().position(|stage| Some(stage.id) == picked).unwrap_or(0), outline.len())
            }),
            (None, Tab::List | Tab::Grid) => Some(within(&self.list.rows)),
            (None, Tab::Ablation) => Some((self.ablation.row, self.ablation_jobs().len())),
            (None, Tab::Results) => Some((self.report.row, self.report.rows().count())),
        }
    }

    pub(super) fn select_row(&mut self, row: usize) {
        match (self.overlays.iter_mut().rfind(|overlay| !matches!(overlay, Overlay::Line(_))), self.tab) {
            (Some(Overlay::Menu(menu)), _) => {
                menu.cursor = row;
                self.preview_theme();
            }
            (Some(Overlay::Page(page)), _) => page.cursor = row,
            (Some(_), _) => {}
            (None, Tab::Explorer) => self.explorer.picked = self.outline().get(row).map(|stage| stage.id),
            (None, Tab::List | Tab::Grid) => {
                self.show_question(self.list.rows.get(row).copied().unwrap_or(self.position))
            }
            (None, Tab::Ablation) => self.ablation.row = row,
            (None, Tab::Results) => self.report.row = row,
        }
    }

    pub(super) fn move_by(&mut self, rows: isize) {
        if let Some((cursor, count)) = self.rows() {
            return self.select_row(moved(cursor, rows, count));
        }
        self.reader().into_iter().for_each(|reader| reader.borrow_mut().scroll(rows));
        // The two sides of a comparison scroll together.
        if let Some(page) = self.page().filter(|page| matches!(page.view, View::Compare { .. })) {
            page.readers[page.focus ^ 1].borrow_mut().scroll(rows);
        }
    }

    pub(super) fn move_sideways(&mut self, by: isize) {
        let stages = self.compared().map(|(left, right)| stage_pairs(left, right).len());
        let tab = self.tab;
        match (self.page_mut(), stages) {
            (Some(page), Some(stages)) => page.cursor = cycled(page.cursor, by, stages),
            (Some(_), None) => self.cycle_pane(by),
            (None, _) if tab == Tab::Grid => {
                self.grid_column = moved(self.grid_column, by, self.grid_variants().len())
            }
            (None, _) if tab == Tab::Results => {
                let columns = self.report.rows().nth(self.report.row).map_or(0, Vec::len);
                self.report.column = moved(self.report.column.min(columns.saturating_sub(1)), by, columns);
            }
            (None, _) if tab == Tab::List => {}
            (None, _) => self.cycle_pane(by),
        }
    }

    pub(super) fn jump_to_match(&mut self, forward: bool) {
        match self.reader().filter(|reader| !reader.borrow().needle.is_empty()) {
            Some(reader) => reader.borrow_mut().goal = Some(Goal::Match { forward }),
            None => self.say(format!("Search first, with {}.", self.key(Action::Search))),
        }
    }

    pub(super) fn step_span(&mut self, by: isize) {
        let spans = self.spans();
        let at = spans.iter().position(|(index, _)| Some(*index) == self.explorer.span);
        let next = at
            .map_or(if by > 0 { 0 } else { spans.len().saturating_sub(1) }, |at| cycled(at, by, spans.len()));
        let Some((index, range)) = spans.get(next).map(|(index, span)| (*index, span.highlight())) else {
            return self.say(if self.shown().judged().is_some() {
                "The judge found no such span."
            } else {
                "There is no judged narrative here yet."
            });
        };
        self.explorer.span = Some(index);
        self.explorer.panes[2].get_mut().goal = Some(Goal::Bytes(range));
        match self.page_mut() {
            Some(page) if matches!(page.view, View::Judgement) => {
                page.readers[0].get_mut().goal = Some(Goal::Block(2 * next + 1))
            }
            Some(_) => {}
            None => self.focus(2),
        }
    }

    pub(super) fn cycle_technique(&mut self) {
        let Some(counts) = self.shown().judged().map(|judgement| judgement.counts()) else {
            return self.say("There is no judged narrative here yet.");
        };
        let mut found = counts.iter().filter(|(_, uses)| *uses > 0).map(|(technique, _)| technique);
        let shown = self.explorer.only.take();
        self.explorer.only = found
            .find(|technique| Some(technique.rank()) > shown.as_ref().map(|shown| shown.rank()))
            .cloned();
        self.explorer.span = None;
        self.say(
            self.explorer
                .only
                .as_ref()
                .map_or("Showing every technique".into(), |only| format!("Showing {} alone", only.words())),
        );
    }

    /// The call that `r` and `e` act on: the judge's from its view, else the focused one.
    pub fn focused_call(&self) -> StageId {
        match self.page().map(|page| &page.view) {
            Some(View::Judgement) => StageName::JUDGE.into(),
            Some(View::Sent(stage)) => *stage,
            _ => self.focused_stage(),
        }
    }

    pub fn focused_prompt(&self) -> Editable {
        if let Some(View::Versions { of, .. }) = self.page().map(|page| &page.view) {
            return of.clone();
        }
        let method = &self.job.variant.method;
        Editable::prompt(method, method.stage(self.focused_call().name).unwrap_or(method.last()))
    }
}
