//! The reports. A cell opens its trials.

mod look_ups;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use ratatui::layout::{Position, Rect};

use super::{questions, sides, variants};
use crate::analysis::{self, Cell, Pairs, Report, Slice, Table};
use crate::text;
use crate::trial::{Digest, Job, Results, Summary, Variant};
use crate::tui::keymap::{Action, Scope};
use crate::tui::message::Lane;
use crate::tui::screen::{Hint, Hit, Screen, cycled, hints, moved};
use crate::tui::session::Session;
use crate::tui::widgets::table::{self, Cursor};
use crate::tui::widgets::{Canvas, Frame, Item, LineInput, Menu, split_top, words};

/// Tables, with the results that their cells index.
#[derive(Default)]
struct Made {
    source: Arc<Results>,
    tables: Vec<Table>,
}

#[derive(Default)]
pub struct ResultsTab {
    /// An index into `Report::ALL`.
    report: usize,
    made: Made,
    /// What the latest tables were asked for.
    asked: Option<(Arc<Results>, Report, analysis::Scope)>,
    computing: bool,
    /// Similarity takes minutes and may download an encoder, so it is measured on request and kept.
    similarity: Made,
    similarity_slice: Option<Slice>,
    measuring: bool,
    /// `None` until one is chosen, and then `Some(None)` for every pair.
    baseline: Option<Option<Digest>>,
    /// Whose counts are shown. `None` for each variant's usual judge.
    judge: Option<String>,
    cursor: Cursor,
}

fn judged_by(mut results: Arc<Results>, judge: Option<String>) -> Arc<Results> {
    if let Some(judge) = judge {
        Arc::make_mut(&mut results).show_judge(&judge);
    }
    results
}

impl ResultsTab {
    fn report(&self) -> Report {
        Report::ALL[self.report]
    }

    fn shown(&self) -> &Made {
        if self.report() == Report::Similarity { &self.similarity } else { &self.made }
    }

    fn cells(&self) -> impl Iterator<Item = &Vec<Cell>> {
        self.shown().tables.iter().flat_map(|table| &table.rows)
    }

    /// Every pair of many variants would bury each difference under its correction, so the oldest is the default.
    fn baseline(&self, results: &Results) -> Option<usize> {
        let is_shown = |index: &usize| !results.variants[*index].hidden;
        let oldest = (0..results.variants.len()).find(is_shown).filter(|_| self.report() == Report::Compare);
        match self.baseline {
            Some(chosen) => results.index_of(chosen?).filter(is_shown).or(oldest),
            None => oldest,
        }
    }

    fn report_scope(&self, session: &Session) -> analysis::Scope {
        analysis::Scope {
            baseline: self.baseline(&session.results),
            slice: session.slice(),
            short_names: true,
            variants: Vec::new(),
            pairs: Pairs::All,
        }
    }

    /// That of the selected row, or else the one on show.
    fn selected_variant(&self, session: &Session) -> Arc<Variant> {
        let (results, mut cells) =
            (&self.shown().source, self.cells().nth(self.cursor.row).into_iter().flatten());
        let trial = cells.find_map(|cell| results.trials.get(*cell.trials.first()?));
        trial.map_or(&session.job.variant, |trial| &results.variants[trial.variant].variant).clone()
    }

    fn choose_report(&mut self, report: usize) {
        (self.report, self.made, self.asked, self.cursor) =
            (report, Made::default(), None, Cursor::default());
    }

    fn measure_similarity(&mut self, session: &mut Session) {
        if std::mem::replace(&mut self.measuring, true) {
            return;
        }
        let (source, scope) = (session.results.clone(), self.report_scope(session));
        let bundle = session.set.read_only.clone();
        session.spawn(
            async move |own, messages| {
                let workspace = if let Some(bundle) = &bundle { &bundle.workspace } else { &*own };
                Ok(Made { tables: look_ups::similarity(workspace, &source, &scope, messages).await, source })
            },
            |session, made| session.with(|tab: &mut Self, _| (tab.similarity, tab.measuring) = (made, false)),
        );
    }

    fn open_baselines(&self, session: &mut Session) {
        let (results, labels) = (&session.results, session.results.short_labels());
        let current = self.baseline(results).map(|index| results.variants[index].id);
        let shown = results.variants.iter().zip(&labels).filter(|(named, _)| !named.hidden);
        let named = shown.map(|(named, label)| (label.as_str(), Some(named.id)));
        let item = |(name, id)| {
            Item::new(name, "", move |session| session.with(move |tab: &mut Self, _| tab.baseline = Some(id)))
                .current_if(id == current)
        };
        let items = [("none: every pair", None)].into_iter().chain(named).map(item).collect();
        session.open(Menu::new("Baseline", items).searchable());
    }

    fn open_judges(&self, session: &mut Session) {
        let families: BTreeSet<String> =
            session.results.judges().into_iter().map(|name| name.family()).collect();
        let item = |judge: Option<String>| {
            let is_current = judge == self.judge;
            let label = judge.clone().unwrap_or("each variant's own, as the notes name".into());
            let choose = |tab: &mut Self, judge| (tab.judge, tab.asked) = (judge, None);
            Item::new(label, "", move |session| session.with(move |tab, _| choose(tab, judge)))
                .current_if(is_current)
        };
        let items = [None].into_iter().chain(families.into_iter().map(Some)).map(item).collect();
        session.open(Menu::new("Show the counts of", items));
    }

    fn ask_where_to_export(&self, session: &mut Session) {
        if session.results.trials.is_empty() {
            return session.say("There are no results to export yet.");
        }
        let (results, scope) =
            (session.results.clone(), analysis::Scope { short_names: false, ..self.report_scope(session) });
        let judge = self.judge.clone();
        session.open(LineInput::new(
            "write a page (.html) or a bundle (.sot) to",
            &format!("{}-results.html", session.set.name.replace('/', "-")),
            move |session, path| {
                let (results, scope, path) = (results.clone(), scope.clone(), PathBuf::from(path));
                let judge = judge.clone();
                session.read_trials(
                    Lane::Any,
                    move |workspace| look_ups::export(workspace, &judged_by(results, judge), &scope, &path),
                    Session::say,
                );
                Ok(())
            },
        ));
    }

    fn open_cell(&self, session: &mut Session) {
        let Some(row) = self.cells().nth(self.cursor.row) else { return };
        // A cell that only names its row opens the row's first figure.
        let cells = row.iter().skip(self.cursor.column.min(row.len().saturating_sub(1)));
        let Some(cell) = cells
            .take(if self.cursor.column == 0 { row.len() } else { 1 })
            .find(|cell| !cell.trials.is_empty())
        else {
            return session.say("There is no trial behind this cell.");
        };
        let results = &self.shown().source;
        let mut tables = self.shown().tables.iter().flat_map(|table| table.rows.iter().map(move |_| table));
        if let Some(markers) = tables.nth(self.cursor.row).and_then(|table| table.sides.clone()) {
            let jobs = cell.trials.iter().map(|&index| results.job(&results.trials[index])).collect();
            return sides::open(session, markers, jobs);
        }
        let item = |trial: &Summary| {
            let sample = if trial.sample + trial.rotation > 0 {
                format!(" ({}.{})", trial.sample + 1, trial.rotation + 1)
            } else {
                String::new()
            };
            let detail = format!("{} · {}", trial.outcome.name(), results.variants[trial.variant].label);
            Item::new(format!("{}{sample}", results.questions[trial.question].id), detail, {
                let job = results.job(trial);
                |session| session.visit(job)
            })
        };
        let items: Vec<Item> =
            cell.trials.iter().filter_map(|&index| results.trials.get(index)).map(item).collect();
        session.open(Menu::new(format!("{} trials", items.len()), items).searchable());
    }

    fn draw_names(&self, canvas: &mut Canvas<'_>, row: Rect) {
        let mut x = row.x;
        let gap = if row.width < 112 { 1 } else { 2 };
        let shown = |longest: usize| {
            Report::ALL.map(|report| {
                text::clip(report.name(), if report == self.report() { usize::MAX } else { longest })
            })
        };
        let fits = |longest: &usize| {
            shown(*longest).iter().map(|name| text::width(name) + gap).sum::<usize>()
                <= usize::from(row.width) + gap
        };
        for (index, name) in shown((4..12).rfind(fits).unwrap_or(3)).into_iter().enumerate() {
            let style = if index == self.report { canvas.theme.key.underlined() } else { canvas.theme.dim };
            let place = Rect { x, width: text::width(&name) as u16, ..row }.intersection(row);
            canvas.line(place, words(name, style));
            canvas.hit(place, Hit::Heading(index));
            x = place.right() + gap as u16;
        }
    }
}

impl Screen for ResultsTab {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let baseline = self
            .baseline(&session.results)
            .map(|index| format!("baseline {}", session.results.variants[index].label));
        let judge = self.judge.as_ref().map(|judge| format!("judge {judge}"));
        let query = Some(&session.selection.query).filter(|query| !query.is_empty());
        let facts = query.cloned().into_iter().chain(baseline).chain(judge).collect::<Vec<_>>().join(" · ");
        // The first column may be clipped, so the selected row's name stands here whole.
        let name =
            self.cells().nth(self.cursor.row).and_then(|row| row.first()).map_or("", |cell| &cell.text);
        let frame = Frame {
            status: words(facts, theme.warn).into(),
            footer: words(name, theme.dim).into(),
            ..Frame::titled("Results", true)
        };
        let [names, body] = split_top(canvas.pane(area, frame), 2);
        self.draw_names(canvas, Rect { height: names.height.min(1), ..names });
        if session.selection.filter.picks_by_outcome() {
            let variant = session.label_of(&session.job.variant);
            canvas.line(
                split_top(names, 1)[1],
                words(format!("Biased: picked by the trials of {variant}"), theme.warn.bold()),
            );
        }
        if self.shown().tables.is_empty() {
            let hint = match self.report() {
                Report::Similarity if self.measuring => "Measuring…".into(),
                Report::Similarity => format!(
                    "{} measures ROUGE-L, BLEU and BERTScore against the experts' explanations. The first time, it downloads an encoder.\n\n{}",
                    session.key(Action::Run),
                    self.report().needs()
                ),
                _ if session.selection.rows.is_empty() => questions::nothing_matches(session),
                _ if self.computing => String::new(),
                Report::Judges => {
                    format!("{}\n\n{} begins a review.", self.report().needs(), session.key(Action::Review))
                }
                Report::Causes => {
                    format!("{}\n\n{} does so here.", self.report().needs(), session.key(Action::Causes))
                }
                Report::Turns => format!(
                    "{}\n\n{} traces the trial on show.",
                    self.report().needs(),
                    session.key(Action::Trace)
                ),
                report => {
                    format!("{}\n\n{} runs many questions.", report.needs(), session.key(Action::RunMany))
                }
            };
            return canvas.hint(body, &hint);
        }

        let made = if self.report() == Report::Similarity { &self.similarity } else { &self.made };
        table::draw(canvas, &made.tables, &mut self.cursor, body);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        let own = match self.report() {
            Report::Causes => hints![Run "open", Causes "browse"],
            Report::Judges => hints![Run "side by side", Review],
            Report::Techniques | Report::Correlation => hints![Run "open", ChooseJudge, Review],
            _ => hints![Run "open", Baseline],
        };
        let rest = hints![Filter, NameVariant, HideVariants, Export, RunMany, NextTab, Back, Help];
        hints![NextPane "report"].into_iter().chain(own).chain(rest).collect()
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match action {
            Action::Run if self.report() == Report::Similarity && self.similarity.tables.is_empty() => {
                self.measure_similarity(session)
            }
            Action::Run => self.open_cell(session),
            Action::NextPane | Action::LastPane => {
                self.choose_report(cycled(self.report, action.direction(), Report::ALL.len()))
            }
            Action::Left | Action::Right => {
                let columns = self.cells().nth(self.cursor.row).map_or(0, Vec::len);
                self.cursor.column =
                    moved(moved(self.cursor.column, 0, columns), action.direction(), columns);
            }
            Action::Baseline => self.open_baselines(session),
            Action::ChooseJudge => self.open_judges(session),
            Action::Export => self.ask_where_to_export(session),
            Action::Search => questions::ask_for_query(session),
            _ => return variants::act(session, action, self.selected_variant(session)),
        }
        true
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        for made in [&mut self.made, &mut self.similarity]
            .into_iter()
            .filter(|made| made.source.set != session.set.name)
        {
            made.tables.clear();
        }
        let sliced = session.slice();
        if sliced != self.similarity_slice {
            (self.similarity, self.similarity_slice) = (Made::default(), sliced);
        }
        self.cursor.row = moved(self.cursor.row, 0, self.cells().count());
        let (source, report, scope) = (session.results.clone(), self.report(), self.report_scope(session));
        let is_asked = self
            .asked
            .as_ref()
            .is_some_and(|asked| Arc::ptr_eq(&asked.0, &source) && (asked.1, &asked.2) == (report, &scope));
        if !is_asked && !self.computing && report != Report::Similarity {
            (self.asked, self.computing) = (Some((source.clone(), report, scope.clone())), true);
            let take = move |tab: &mut Self, made| {
                tab.computing = false;
                if tab.report() == report {
                    tab.made = made;
                }
            };
            let judge = self.judge.clone();
            session.ask(
                Lane::Any,
                move |_| {
                    let source = judged_by(source, judge);
                    let tables = analysis::for_reading(analysis::tables(&source, report, &scope));
                    anyhow::Ok(Made { tables, source })
                },
                move |session, made| session.with(move |tab, _| take(tab, made)),
            );
        }
        Vec::new()
    }

    fn scope(&self) -> Scope {
        Scope::Results
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        Some((self.cursor.row, self.cells().count()))
    }

    fn select(&mut self, _: &mut Session, row: usize) {
        self.cursor.row = row;
    }

    fn click(&mut self, session: &mut Session, hit: Hit, _: Position) {
        match hit {
            Hit::Heading(report) => self.choose_report(report),
            Hit::Cell(row, column) => {
                let in_same_column = std::mem::replace(&mut self.cursor.column, column) == column;
                self.click_row(session, row, in_same_column);
            }
            _ => {}
        }
    }
}
