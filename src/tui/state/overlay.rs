//! What lies over the tabs.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use ratatui_textarea::{CursorMove, TextArea};

use super::{Editable, Editor, Menu, Reader, RunId};
use crate::probe::{BlamePlan, EditCheck};
use crate::store::Version;
use crate::text::{self, WordDiff};
use crate::trial::{Digest, Job, Outcome, StageId, identity};

pub enum Overlay {
    Menu(Box<Menu>),
    Line(Box<Line>),
    Editor(Box<Editor>),
    Page(Box<Page>),
}

/// What a line of input is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Search,
    Query,
    Find,
    Temperature,
    Seed,
    Cap,
    Samples,
    Note,
    Tags,
    Correction,
    VersionName,
    MethodName,
    Export,
}

impl Field {
    pub fn label(self) -> &'static str {
        match self {
            Self::Search | Self::Find => "search",
            Self::Query => "search and filter",
            Self::Temperature => "temperature (empty: the method's)",
            Self::Seed => "seed",
            Self::Cap => "token cap (empty: the default)",
            Self::Samples => "samples of each question",
            Self::Note => "note",
            Self::Tags => "tags",
            Self::Correction => "the reply really answers (none; empty: as read)",
            Self::VersionName => "name",
            Self::MethodName => "name of your method",
            Self::Export => "write to",
        }
    }
}

pub struct Line {
    pub field: Field,
    pub area: TextArea<'static>,
    /// What it held when it opened.
    pub initial: String,
}

impl Line {
    pub fn new(field: Field, initial: String) -> Self {
        let mut area = TextArea::from([initial.clone()]);
        area.move_cursor(CursorMove::End);
        area.set_cursor_line_style(ratatui::style::Style::new());
        Self { field, area, initial }
    }

    pub fn text(&self) -> String {
        self.area.lines().concat()
    }
}

/// How a probe's trial ended.
pub type Probed = Option<(Outcome, Option<f64>)>;

pub enum View {
    Help,
    Sent(StageId),
    Judgement,
    Inspect,
    /// The right side is the trial on show, unless another is given.
    Compare {
        left: Job,
        right: Option<Job>,
    },
    Versions {
        of: Editable,
        versions: Vec<Version>,
    },
    Blame {
        plan: Arc<BlamePlan>,
        run: RunId,
        ended: Vec<Probed>,
    },
    Check {
        check: Arc<EditCheck>,
        run: RunId,
        ended: Vec<Probed>,
    },
}

impl View {
    /// The probe that it shows.
    pub fn run(&self) -> Option<RunId> {
        if let Self::Blame { run, .. } | Self::Check { run, .. } = self { Some(*run) } else { None }
    }
}

/// With the digests of the two texts that it is of.
type KeptDiff = Option<([Digest; 2], Arc<WordDiff>)>;

/// A view that takes the whole screen.
pub struct Page {
    pub view: View,
    pub readers: [RefCell<Reader>; 4],
    pub focus: usize,
    /// The selected row, or the stage being compared.
    pub cursor: usize,
    pub top: Cell<usize>,
    diffs: [RefCell<KeptDiff>; 2],
}

impl Page {
    pub fn new(view: View) -> Self {
        Self {
            view,
            readers: Default::default(),
            focus: 0,
            cursor: 0,
            top: Cell::default(),
            diffs: Default::default(),
        }
    }

    /// The differences for one of the page's two pairs of texts, and whether they are new.
    pub fn diff(&self, pair: usize, old: &str, new: &str) -> (Arc<WordDiff>, bool) {
        let (mut kept, texts) = (self.diffs[pair].borrow_mut(), [old, new].map(identity::text));
        match &*kept {
            Some((digest, diff)) if *digest == texts => (diff.clone(), false),
            _ => (kept.insert((texts, Arc::new(text::word_diff(old, new)))).1.clone(), true),
        }
    }
}
