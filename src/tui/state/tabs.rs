//! The tabs beside the explorer.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{App, Filter, Reader};
use crate::analysis::{self, Report, Table};
use crate::method::Setup;
use crate::trial::{Ablation, Digest, Job, Results, Techniques, TrialId, Variant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tab {
    Explorer,
    List,
    Ablation,
    Grid,
    Results,
}

impl Tab {
    pub const ALL: [Self; 5] = [Self::Explorer, Self::List, Self::Ablation, Self::Grid, Self::Results];

    pub fn title(self) -> &'static str {
        ["Trial", "Questions", "Ablation", "Grid", "Results"][self as usize]
    }
}

#[derive(Default)]
pub struct ListTab {
    /// The questions that the command line selected.
    pub selection: Vec<usize>,
    pub query: String,
    pub filter: Filter,
    /// Those that pass the filters, which stepping and the grid keep to.
    pub steps: Vec<usize>,
    /// Those that also match the words searched for, the best first.
    pub rows: Vec<usize>,
    /// The trials with the text that `reply:` asks for.
    pub found: HashSet<TrialId>,
    pub top: Cell<usize>,
    pub preview: RefCell<Reader>,
    /// A row's text by the source it came from, since a screenful of LaTeX takes most of a frame.
    pub openings: RefCell<HashMap<String, String>>,
}

impl ListTab {
    pub fn new(selection: Vec<usize>) -> Self {
        Self { steps: selection.clone(), rows: selection.clone(), selection, ..Self::default() }
    }
}

pub struct AblationTab {
    pub kind: Ablation,
    pub row: usize,
    pub top: Cell<usize>,
}

impl AblationTab {
    pub fn new(kind: Option<Ablation>) -> Self {
        Self { kind: kind.unwrap_or(Ablation::Single), row: 0, top: Cell::default() }
    }
}

pub struct ResultsTab {
    pub report: Report,
    pub tables: Vec<Table>,
    /// What the tables' cells index.
    pub source: Arc<Results>,
    /// The tables are out of date.
    pub stale: bool,
    pub computing: bool,
    /// Similarity is slow, so it is measured on request and kept.
    pub measuring: bool,
    pub similarity: (Arc<Results>, Vec<Table>),
    pub baseline: Option<Digest>,
    /// Counted through all tables.
    pub row: usize,
    pub column: usize,
    pub top: Cell<usize>,
}

impl Default for ResultsTab {
    fn default() -> Self {
        let (tables, source, similarity, top) = Default::default();
        Self {
            report: Report::Accuracy,
            tables,
            source,
            stale: true,
            computing: false,
            measuring: false,
            similarity,
            baseline: None,
            row: 0,
            column: 0,
            top,
        }
    }
}

impl ResultsTab {
    pub fn rows(&self) -> impl Iterator<Item = &Vec<analysis::Cell>> {
        self.tables.iter().flat_map(|table| &table.rows)
    }
}

impl App {
    /// The whole set of techniques, for reference, then each set of the ablation; or why there is none.
    pub fn ablated(&self, kind: Ablation) -> Result<Vec<Arc<Variant>>, String> {
        let whole = self.setup.for_ablation();
        let with = |techniques| Setup { techniques, ..whole.clone() };
        if whole.variant().techniques.is_none() {
            with(Techniques::default()).check().map_err(|why| why.to_string())?;
        }
        let sets = kind.sets(&whole.techniques)?.into_iter().filter(|set| *set != whole.techniques);
        Ok([whole.techniques.clone()].into_iter().chain(sets).map(|set| with(set).variant().into()).collect())
    }

    pub fn ablation_jobs(&self) -> Vec<Job> {
        let job = |variant| Job { variant, ..self.job.parent() };
        self.ablated(self.ablation.kind).into_iter().flatten().map(job).collect()
    }
}
