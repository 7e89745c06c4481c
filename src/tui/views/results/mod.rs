//! Results: is my change better? A side list of the pages that have something to show, and the selected page.

pub mod ablation;
mod export;
mod grid;
mod reports;
mod table_row;

use ratatui::prelude::{Constraint, Layout, Line, Position, Rect};

use crate::analysis::Report;
use crate::trial::{Ablation, Job, StageSpec};
use crate::tui::commands::query;
use crate::tui::screen::{Hint, Screen, cycled, hints, moved};
use crate::tui::widgets::{Canvas, Frame, Hit, Reader, plain};
use crate::tui::{Action, Session};

const LIST_WIDTH: u16 = 22;

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Report(Report),
    Grid,
    Ablation,
}

impl Page {
    /// Every page, in the order of the list. A report's page follows the page that it sums up.
    fn all() -> Vec<Self> {
        let mut pages = Vec::new();
        for report in Report::ALL {
            match report {
                Report::Story => pages.push(Self::Grid),
                Report::Ablation => pages.push(Self::Ablation),
                _ => {}
            }
            pages.push(Self::Report(report));
        }
        pages
    }

    fn title(self) -> String {
        match self {
            Self::Grid => "Grid".into(),
            Self::Ablation => "Ablation stories".into(),
            Self::Report(Report::Ablation) => "Ablation scores".into(),
            Self::Report(report) => StageSpec::heading(report.name()),
        }
    }
}

pub struct ResultsView {
    page: Page,
    /// The pages that have something to show.
    listed: Vec<Page>,
    /// The side list has the focus, and not the page.
    is_in_list: bool,
    list_top: usize,
    reports: reports::ReportPage,
    grid: grid::GridPage,
    ablation: ablation::AblationPage,
}

impl ResultsView {
    pub fn new(ablation: Option<Ablation>) -> Self {
        Self {
            page: if ablation.is_some() { Page::Ablation } else { Page::Report(Report::default()) },
            listed: Vec::new(),
            is_in_list: ablation.is_none(),
            list_top: 0,
            reports: reports::ReportPage::default(),
            grid: grid::GridPage::default(),
            ablation: ablation::AblationPage::new(ablation),
        }
    }

    fn page(&self) -> &dyn Screen {
        match self.page {
            Page::Report(_) => &self.reports,
            Page::Grid => &self.grid,
            Page::Ablation => &self.ablation,
        }
    }

    fn page_mut(&mut self) -> &mut dyn Screen {
        match self.page {
            Page::Report(_) => &mut self.reports,
            Page::Grid => &mut self.grid,
            Page::Ablation => &mut self.ablation,
        }
    }

    fn has_content(&self, session: &Session, page: Page) -> bool {
        let results = &session.selection.results;
        match page {
            Page::Report(report) => self.reports.has_content(session, report),
            Page::Grid => !results.trials.is_empty() || session.runs.of_many_questions().is_some(),
            Page::Ablation => ablation::is_stored(session),
        }
    }

    fn cursor(&self) -> usize {
        self.listed.iter().position(|&page| page == self.page).unwrap_or(0)
    }

    fn turn_to(&mut self, session: &Session, page: Page) {
        match page {
            Page::Report(report) => self.reports.choose(report),
            Page::Ablation if self.page != page => self.ablation.choose_stored_kind(session),
            _ => {}
        }
        self.page = page;
    }

    /// Turns to the page that takes an action, and gives it the action.
    fn act_on(&mut self, session: &mut Session, page: Page, action: Action) {
        self.turn_to(session, page);
        self.is_in_list = false;
        self.page_mut().settle(session);
        self.page_mut().act(session, action);
    }

    /// Moves the focus through the list and then the page's panes.
    fn step_focus(&mut self, by: isize) {
        let panes = self.page_mut().readers().len().max(1);
        let next = cycled(if self.is_in_list { panes } else { self.page().focus() }, by, panes + 1);
        self.is_in_list = next == panes;
        if !self.is_in_list {
            self.page_mut().set_focus(next);
        }
    }

    /// Draws the list, as a strip where there is room for one pane only, and returns the page's area.
    fn draw_list(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) -> Rect {
        let names: Vec<Line<'static>> = self.listed.iter().map(|page| plain(page.title()).into()).collect();
        let cursor = self.cursor();
        if session.ui.shows_one_pane(area.width) {
            return canvas.strip(area, names, cursor, Hit::Heading);
        }
        let [list, page] =
            Layout::horizontal([Constraint::Length(LIST_WIDTH), Constraint::Fill(1)]).areas(area);
        let inside = canvas.pane(list, Frame::titled("Results", self.is_in_list));
        let first_hit = canvas.hits.len();
        canvas.rows(inside, &mut self.list_top, cursor, names.len(), |index| names[index].clone());
        // The page has rows of its own, so a click on the list counts as one on a heading.
        for (_, hit) in &mut canvas.hits[first_hit..] {
            if let Hit::Row(row) = *hit {
                *hit = Hit::Heading(row);
            }
        }
        page
    }
}

impl Screen for ResultsView {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let page_area = self.draw_list(session, canvas, area);
        canvas.has_focus = !self.is_in_list;
        self.page_mut().draw(session, canvas, page_area);
        canvas.has_focus = true;
    }

    fn hints(&self, session: &Session) -> Vec<Hint> {
        let in_list = hints![Back "read", Down "page", Run "into the page"];
        let mut hints = if self.is_in_list { in_list } else { hints![Back "pages"] };
        if !self.is_in_list {
            hints.extend(self.page().hints(session));
        }
        hints.extend(hints![Export "export", RunMany "run many", Search "filter", Variants, Edit]);
        hints
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        use Action as A;
        match action {
            A::NextPane | A::PreviousPane => self.step_focus(action.direction()),
            A::Search if self.is_in_list || self.page().rows(session).is_some() => query::ask(session),
            A::Export => {
                export::ask_for_path(session, self.reports.scope(session), self.reports.judge.clone())
            }
            A::Baseline => self.act_on(session, Page::Report(Report::Compare), action),
            A::ChooseJudge => self.act_on(session, Page::Report(Report::Techniques), action),
            A::Sort => self.act_on(session, Page::Grid, action),
            A::Run if self.is_in_list => self.is_in_list = false,
            // The list is a strip on a narrow screen, so it goes sideways too.
            A::Left | A::Right if self.is_in_list => self.move_by(session, action.direction()),
            _ if self.is_in_list => return false,
            _ => return self.page_mut().act(session, action),
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        if self.is_in_list {
            return false;
        }
        self.is_in_list = !self.page_mut().back(session);
        true
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        self.reports.settle(session);
        let mut pages = Page::all();
        pages.retain(|&page| page == self.page || self.has_content(session, page));
        self.listed = pages;
        self.page_mut().settle(session)
    }

    fn readers(&mut self) -> &mut [Reader] {
        self.page_mut().readers()
    }

    fn focus(&self) -> usize {
        self.page().focus()
    }

    fn set_focus(&mut self, pane: usize) {
        self.is_in_list = false;
        self.page_mut().set_focus(pane);
    }

    fn move_by(&mut self, session: &mut Session, rows: isize) {
        if !self.is_in_list {
            self.page_mut().move_by(session, rows);
        } else if let Some(&page) = self.listed.get(moved(self.cursor(), rows, self.listed.len())) {
            self.turn_to(session, page);
        }
    }

    fn click(&mut self, session: &mut Session, hit: Hit, at: Position) {
        self.is_in_list = matches!(hit, Hit::Heading(_));
        match hit {
            Hit::Heading(row) if row < self.listed.len() => self.turn_to(session, self.listed[row]),
            _ => self.page_mut().click(session, hit, at),
        }
    }
}
