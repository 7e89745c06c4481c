//! `\begin` and `\end`: matrices, cases, aligned equations and tables.

use std::ops::Range;

use super::atom::{Atom, Class};
use super::parser::{Dialect, LatexParser};
use super::spacing::{Spacing, flat};
use crate::text::glyph::{Ink, Look, Strip};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridShape {
    Matrix,
    Cases,
    Aligned,
    Table,
}

#[derive(Clone, Debug)]
pub struct Grid {
    pub shape: GridShape,
    pub rows: Vec<Vec<Strip>>,
    /// One bracket or none on each side.
    pub open: Strip,
    pub close: Strip,
}

/// A grid, and the glyphs of a strip that spell it out on one line.
#[derive(Clone, Debug)]
pub struct PlacedGrid {
    pub grid: Grid,
    pub glyphs: Range<usize>,
}

/// Whether an environment only places ordinary text, so that its `\begin` and `\end` can be left out.
pub fn is_wrapper(name: &str) -> bool {
    matches!(
        name,
        "center" | "itemize" | "enumerate" | "table" | "figure" | "flushleft" | "quote" | "document"
    )
}

impl Grid {
    pub(super) fn new(shape: GridShape, atoms: Vec<Atom>) -> Self {
        let cells = |row: &[Atom]| {
            row.split(|atom| atom.class == Class::Tab).map(|cell| flat(cell, Spacing::Normal)).collect()
        };
        let mut rows: Vec<Vec<Strip>> = atoms.split(|atom| atom.class == Class::Break).map(cells).collect();
        rows.retain(|row| !row.iter().all(Strip::is_empty));
        Self { shape, rows, open: Strip::default(), close: Strip::default() }
    }

    pub fn flat_row(&self, row: &[Strip]) -> Strip {
        let punctuated = row.iter().any(|cell| cell.text().ends_with([',', ';', ':']));
        let mut flat = match self.shape {
            GridShape::Matrix | GridShape::Table => Strip::joined(row, ", "),
            GridShape::Cases if !punctuated => {
                Strip::joined(row.iter().filter(|cell| !cell.is_empty()), ", ")
            }
            _ => Strip::joined(row.iter().filter(|cell| !cell.is_empty()), " "),
        };
        flat.absorb_decoration();
        flat
    }

    /// The text of a grid that only stacks lines, as in the heading of a table's column.
    pub(super) fn stacked_text(&self) -> Option<Strip> {
        let stacks = self.open.is_empty() && self.rows.iter().all(|row| row.len() == 1);
        stacks.then(|| Strip::joined(self.rows.iter().flatten(), " "))
    }

    pub(super) fn into_atom(self) -> Atom {
        let rows: Vec<_> = self.rows.iter().map(|row| self.flat_row(row)).collect();
        // On one line, cases need their end marked.
        let close = if self.open.text() == "{" && self.close.is_empty() {
            &Strip::decoration("}")
        } else {
            &self.close
        };
        let strip = Strip::concat([&self.open, &Strip::joined(&rows, "; "), close]);
        let class = if self.open.is_empty() { Class::Product } else { Class::Symbol };
        let placed = PlacedGrid { grid: self, glyphs: 0..strip.len() };
        Atom { grid: Some(Box::new(placed)), ..Atom::new(strip, class) }
    }
}

impl LatexParser<'_> {
    /// Reads an environment whose `\begin` or `\end`, from `start`, was just read.
    pub(super) fn environment(&mut self, start: usize, atoms: &mut Vec<Atom>) -> Option<()> {
        let begins = self.source[start..].starts_with("\\begin");
        let name = self.argument()?.rest();
        if is_wrapper(name) {
            return Some(());
        }
        if !begins {
            return None;
        }
        let mut body = self.enclosed(&format!("\\begin{{{name}}}"), &format!("\\end{{{name}}}"));
        let name = name.trim_end_matches('*');
        let has_columns = matches!(name, "array" | "subarray" | "tabular" | "alignat" | "alignedat");
        let mut columns = "";
        if has_columns {
            body.optional_argument();
            columns = body.argument()?.rest();
        }
        let (shape, open, close) = match name {
            "equation" | "displaymath" | "math" => {
                atoms.extend(Self { dialect: Dialect::Maths, ..body }.atoms());
                return Some(());
            }
            "tabular" => (GridShape::Table, "", ""),
            "array" if body.rest().contains("\\hline") => (GridShape::Table, "", ""),
            "array" if columns.trim_start().starts_with('l') => (GridShape::Cases, "", ""),
            "array" | "subarray" | "matrix" | "smallmatrix" => (GridShape::Matrix, "", ""),
            "pmatrix" => (GridShape::Matrix, "(", ")"),
            "bmatrix" => (GridShape::Matrix, "[", "]"),
            "Bmatrix" => (GridShape::Matrix, "{", "}"),
            "vmatrix" => (GridShape::Matrix, "|", "|"),
            "Vmatrix" => (GridShape::Matrix, "‖", "‖"),
            "cases" | "dcases" => (GridShape::Cases, "{", ""),
            "align" | "aligned" | "alignat" | "alignedat" | "eqnarray" | "flalign" | "gather"
            | "gathered" | "multline" | "split" => (GridShape::Aligned, "", ""),
            _ => return None,
        };
        body.dialect = Dialect::Maths;
        if name == "tabular" {
            (body.dialect, body.look) = (Dialect::Prose, Look { ink: Ink::Text, ..body.look });
        }
        let open = Strip::standing_for(open, self.look, start..body.at);
        let close = Strip::standing_for(close, self.look, body.source.len()..self.at);
        atoms.push(Grid { open, close, ..Grid::new(shape, body.atoms()) }.into_atom());
        Some(())
    }
}

/// Gives a grid without brackets those that stand around it, so that they can be drawn tall.
pub(super) fn with_brackets(atoms: Vec<Atom>) -> Vec<Atom> {
    let mut fused: Vec<Atom> = Vec::with_capacity(atoms.len());
    let mut atoms = atoms.into_iter().peekable();
    while let Some(mut atom) = atoms.next() {
        let closes = |atom: &Atom| matches!(atom.class, Class::Close | Class::BarClose);
        let is_closed = atoms.peek().is_some_and(closes);
        let opens = |open: &mut Atom| {
            matches!(open.class, Class::Open | Class::BarOpen) && (is_closed || open.text() == "{")
        };
        if atom
            .grid
            .as_ref()
            .is_some_and(|placed| placed.grid.open.is_empty() && placed.glyphs.end == atom.strip.len())
            && let Some(open) = fused.pop_if(opens)
            && let Some(placed) = atom.grid.take()
        {
            let mut close = atoms.next_if(closes).map(|close| close.strip).unwrap_or_default();
            let scripts = close.split_off(1);
            let shape = if is_closed { GridShape::Matrix } else { GridShape::Cases };
            atom = Grid { shape, open: open.strip, close, ..placed.grid }.into_atom();
            atom.strip.append(&scripts);
        }
        fused.push(atom);
    }
    fused
}
