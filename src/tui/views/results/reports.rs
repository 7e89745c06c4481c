//! The page of a report. A cell opens its trials.

use std::collections::BTreeSet;
use std::sync::Arc;

use ratatui::prelude::{Position, Rect};

use super::table_row::TableRow;
use super::{Page, ResultsView};
use crate::analysis::{self, Cell, Pairs, Report, Scope, Table, counted};
use crate::trial::{Digest, Job, Results, Summary};
use crate::tui::commands::query;
use crate::tui::dialogs::{Item, Menu};
use crate::tui::message::Message;
use crate::tui::screen::{Hint, Screen, hints, moved};
use crate::tui::widgets::table::{self, Cursor};
use crate::tui::widgets::{Canvas, Frame, Hit, words};
use crate::tui::{Action, Lane, Session};

/// Tables, with the results that their cells index.
#[derive(Default)]
struct Tables {
    source: Arc<Results>,
    by_report: Vec<(Report, Vec<Table>)>,
}

impl Tables {
    fn of(&self, report: Report) -> &[Table] {
        self.by_report.iter().find(|(own, _)| *own == report).map_or(&[], |(_, tables)| tables)
    }
}

/// Which variants are compared.
#[derive(Clone, Copy, Default, PartialEq)]
enum Baseline {
    /// Those that differ in one thing, as `sot report compare` has it.
    #[default]
    Neighbours,
    EveryPair,
    Variant(Digest),
}

#[derive(Default)]
pub struct ReportPage {
    report: Report,
    tables: Tables,
    /// What the latest tables were asked for.
    asked: Option<(Arc<Results>, Scope)>,
    is_computing: bool,
    /// Similarity takes minutes, so it is measured on request, and kept until the set or the filter changes.
    similarity: Tables,
    is_measuring: bool,
    baseline: Baseline,
    /// Whose counts are shown. `None` for each variant's usual judge.
    pub judge: Option<String>,
    cursor: Cursor,
}

pub fn judged_by(mut results: Arc<Results>, judge: Option<String>) -> Arc<Results> {
    if let Some(judge) = judge {
        Arc::make_mut(&mut results).show_judge(&judge);
    }
    results
}

fn change(session: &mut Session, change: impl FnOnce(&mut ReportPage) + 'static) {
    session.screens.with(|view: &mut ResultsView, _| change(&mut view.reports));
}

impl ReportPage {
    fn shown(&self) -> &Tables {
        if self.report == Report::Similarity { &self.similarity } else { &self.tables }
    }

    /// The rows of all of the report's tables, each with its table.
    fn table_rows(&self) -> impl Iterator<Item = (&Table, &Vec<Cell>)> {
        self.shown().of(self.report).iter().flat_map(|table| table.rows.iter().map(move |row| (table, row)))
    }

    pub fn choose(&mut self, report: Report) {
        if self.report != report {
            self.report = report;
            self.cursor = Cursor::default();
        }
    }

    pub fn has_content(&self, session: &Session, report: Report) -> bool {
        let results = &session.selection.results;
        if report == Report::Similarity {
            let has_explanation = |trial: &Summary| results.questions[trial.question].explanation.is_some();
            return results.trials.iter().any(has_explanation);
        }
        let own = session.variant_index().map_or(&[][..], |own| results.of_variant(own));
        let has_failures = || own.iter().any(Summary::needs_cause);
        !self.tables.of(report).is_empty() || report == Report::Causes && has_failures()
    }

    pub fn scope(&self, session: &Session) -> Scope {
        let results = &session.selection.results;
        let baseline = if let Baseline::Variant(id) = self.baseline { results.index_of(id) } else { None };
        let baseline = baseline.filter(|&index| !results.variants[index].hidden);
        let takes_all = baseline.is_some() || self.baseline == Baseline::EveryPair;
        let pairs = if takes_all { Pairs::All } else { Pairs::Neighbours };
        Scope { baseline, pairs, slice: session.slice(), short_names: true, variants: Vec::new() }
    }

    fn offer_to_measure_similarity(&self, session: &mut Session) {
        let trials = counted(session.selection.results.trials.len(), "trial");
        let intro = format!(
            "This measures up to {trials} on this machine, at a few seconds each. The first time, it downloads an encoder: \
             the default one has 500 MB, which takes about a minute at 100 Mbit/s."
        );
        let measure = |session: &mut Session| {
            session.screens.with(|view: &mut ResultsView, session| view.reports.measure_similarity(session))
        };
        let items = vec![Item::new("Measure", "", measure), Item::new("Cancel", "", |_| {})];
        session.screens.open(Menu::new("Similarity to the explanations", items).introduced(intro));
    }

    fn measure_similarity(&mut self, session: &mut Session) {
        self.is_measuring = true;
        let (source, scope, recording) =
            (session.selection.results.clone(), self.scope(session), session.selection.set.read_only.clone());
        session.tasks.spawn(
            async move |own, messages| {
                let workspace = if let Some(recording) = &recording { &recording.workspace } else { &*own };
                let mut progress = |news| drop(messages.send(Message::Said(news)));
                Ok((workspace.similarity(&source, &scope, None, &mut progress).await, source))
            },
            |session, (tables, source)| {
                match &tables {
                    Ok(_) => session.ui.notice = None,
                    Err(error) => session.fail(format!("{error:#}")),
                }
                change(session, |page| {
                    page.is_measuring = false;
                    page.similarity =
                        Tables { source, by_report: vec![(Report::Similarity, tables.unwrap_or_default())] };
                });
            },
        );
    }

    fn offer_baselines(&self, session: &mut Session) {
        let results = &session.selection.results;
        let mut choices = vec![("none: pairs that differ in one thing".into(), Baseline::Neighbours)];
        choices.push(("none: every pair".into(), Baseline::EveryPair));
        let labelled = results.variants.iter().zip(results.short_labels());
        let listed = labelled.filter(|(named, _)| !named.hidden);
        choices.extend(listed.map(|(named, label)| (label, Baseline::Variant(named.id))));
        let item = |(label, baseline): (String, Baseline)| {
            Item::new(label, "", move |session| change(session, move |page| page.baseline = baseline))
                .current_if(baseline == self.baseline)
        };
        session.screens.open(Menu::new("Baseline", choices.into_iter().map(item).collect()).searchable());
    }

    fn offer_judges(&self, session: &mut Session) {
        let families: BTreeSet<String> =
            session.selection.results.judges().into_iter().map(|name| name.family()).collect();
        let mut items = Vec::new();
        for judge in [None].into_iter().chain(families.into_iter().map(Some)) {
            let is_current = judge == self.judge;
            let label = judge.clone().unwrap_or("each variant's own, as the notes name".into());
            let choose = |page: &mut Self| {
                page.judge = judge;
                page.asked = None;
            };
            items.push(Item::new(label, "", |session| change(session, choose)).current_if(is_current));
        }
        session.screens.open(Menu::new("Show the counts of", items));
    }

    fn selected_row(&self) -> Option<TableRow<'_>> {
        let (table, cells) = self.table_rows().nth(self.cursor.row)?;
        Some(TableRow { results: &self.shown().source, table, cells })
    }

    fn why_empty(&self, session: &Session) -> String {
        let [run, many] = [Action::Run, Action::RunMany].map(|action| session.key(action));
        match self.report {
            Report::Similarity if self.is_measuring => "Measuring…".into(),
            Report::Similarity => {
                format!("{run} measures ROUGE-L, BLEU and BERTScore against the set's explanations.")
            }
            _ if session.selection.rows.is_empty() => query::nothing_matches(session),
            _ if self.is_computing => String::new(),
            Report::Causes => {
                let (key, analyst) =
                    (session.key(Action::Explain), session.setup.own.analyst_model().short());
                format!("{key} has the analyst, {analyst}, read each failure and name its cause.")
            }
            _ if session.selection.results.trials.is_empty() => {
                format!("Nothing has been run on this set. {many} runs many questions.")
            }
            report => format!("{}\n\n{many} runs many questions.", report.needs()),
        }
    }
}

impl Screen for ReportPage {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let (theme, selection, report) = (canvas.theme, &session.selection, self.report);
        let mut frame = Frame::titled(Page::Report(report).title(), true);
        frame.status = query::status(session);
        let baseline = self.scope(session).baseline.map(|index| &selection.results.variants[index].label);
        frame.status.extend(baseline.map(|label| words(format!(" baseline {label}"), theme.warn)));
        frame.status.extend(self.judge.as_ref().map(|judge| words(format!(" judge {judge}"), theme.warn)));
        // A long name may be clipped in its column, so it stands whole on the border.
        let name = self.table_rows().nth(self.cursor.row).map_or("", |(_, row)| &row[0].text);
        frame.footer =
            words(if name.len() > usize::from(area.width / 3) { name } else { "" }, theme.dim).into();
        let mut inside = canvas.pane(area, frame);
        if selection.filter.picks_by_outcome() {
            let bias =
                format!("Biased: picked by the trials of {}", selection.label_of(&session.shown.job.variant));
            inside = canvas.lead(inside, vec![words(bias, theme.warn.bold()).into()]);
        }
        let tables = if report == Report::Similarity { &self.similarity } else { &self.tables }.of(report);
        if tables.is_empty() {
            return canvas.hint(inside, &self.why_empty(session));
        }
        table::draw(canvas, tables, &mut self.cursor, inside);
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        let mut hints = hints![Down "row", Left "column", Run "its trials"];
        match self.report {
            Report::Compare => hints.extend(hints![Baseline]),
            Report::Causes => hints.extend(hints![Explain "explain", Ask "ask"]),
            Report::Techniques | Report::Correlation => hints.extend(hints![ChooseJudge]),
            _ => {}
        }
        hints
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match action {
            Action::Run if let Some(row) = self.selected_row() => row.open_cell(session, self.cursor.column),
            Action::Edit if let Some(row) = self.selected_row() => return row.edit_prompt_of_cause(session),
            Action::Run if self.report == Report::Causes => session.screens.act(Action::Explain),
            Action::Run if self.report != Report::Similarity => {}
            Action::Run if self.is_measuring => {}
            Action::Run => self.offer_to_measure_similarity(session),
            Action::Left | Action::Right => {
                let columns = self.table_rows().nth(self.cursor.row).map_or(0, |(_, row)| row.len());
                self.cursor.column =
                    moved(moved(self.cursor.column, 0, columns), action.direction(), columns);
            }
            Action::Baseline => self.offer_baselines(session),
            Action::ChooseJudge => self.offer_judges(session),
            _ => return false,
        }
        true
    }

    /// Has every report made off the screen's thread, since the list leaves out those that are empty.
    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        let (results, scope) = (session.selection.results.clone(), self.scope(session));
        if self.tables.source.set != results.set {
            self.tables = Tables::default();
        }
        let is_other_slice = self.asked.as_ref().is_some_and(|(_, asked)| asked.slice != scope.slice);
        if self.similarity.source.set != results.set || is_other_slice {
            self.similarity = Tables::default();
        }
        self.cursor.row = moved(self.cursor.row, 0, self.table_rows().count());
        let is_asked =
            self.asked.as_ref().is_some_and(|(old, asked)| Arc::ptr_eq(old, &results) && *asked == scope);
        if !is_asked && !self.is_computing {
            self.asked = Some((results.clone(), scope.clone()));
            self.is_computing = true;
            let judge = self.judge.clone();
            let compute = move || {
                let source = judged_by(results, judge);
                let by_report = analysis::tables_by_report(&source, &scope);
                let readable = |(report, tables)| (report, analysis::for_reading(tables));
                Tables { by_report: by_report.into_iter().map(readable).collect(), source }
            };
            session.tasks.ask(
                Lane::Any,
                |_| anyhow::Ok(compute()),
                |session, tables| {
                    change(session, |page| {
                        page.is_computing = false;
                        page.tables = tables;
                    });
                },
            );
        }
        Vec::new()
    }

    fn rows(&self, _: &Session) -> Option<(usize, usize)> {
        Some((self.cursor.row, self.table_rows().count()))
    }

    fn select(&mut self, _: &mut Session, row: usize) {
        self.cursor.row = row;
    }

    fn click(&mut self, session: &mut Session, hit: Hit, _: Position) {
        if let Hit::Cell(row, column) = hit {
            let in_same_column = std::mem::replace(&mut self.cursor.column, column) == column;
            self.click_row(session, row, in_same_column);
        }
    }
}
