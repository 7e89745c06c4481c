//! Tables for `\input`, which need only the booktabs package.

use super::{Document, GENERATOR, aligned, data, definition};
use crate::analysis::Table;
use crate::text;

/// A float cannot break across pages.
const ROWS_PER_FLOAT: usize = 34;

/// LaTeX gives up when too many floats wait for a page.
const FLOATS_PER_FLUSH: usize = 16;

pub fn write(document: &Document) -> String {
    let set = text::one_line(document.set);
    let mut out = format!("% Results on {set}, by {GENERATOR}. Needs \\usepackage{{booktabs}}.\n");
    out.extend(document.reminder.map(|reminder| format!("% {reminder}\n")));
    for (index, float) in document.tables.iter().flat_map(floats).enumerate() {
        out += if index > 0 && index % FLOATS_PER_FLUSH == 0 { "\n\\clearpage\n" } else { "\n" };
        out += &float;
    }
    out += "\n% The variants:\n";
    for named in &document.variants {
        out += &format!("% {}\n", data::printable(&definition(named).to_string()));
    }
    out
}

fn floats(table: &Table) -> Vec<String> {
    let lines: Vec<String> =
        aligned(table, escape).iter().map(|row| format!("{} \\\\\n", row.join(" & "))).collect();
    let Some((headers, rows)) = lines.split_first() else { return Vec::new() };
    let alignment: String =
        table.columns.iter().map(|column| if column.numeric { 'r' } else { 'l' }).collect();
    let notes: Vec<String> = table.notes.iter().map(|note| escape(&note.replace('`', ""))).collect();
    let float = |(index, rows): (usize, &[String])| {
        let caption = escape(&table.title) + if index > 0 { ", continued" } else { "" };
        let notes = match index {
            0 if !notes.is_empty() => {
                format!("\\par\\smallskip\\raggedright\\scriptsize\n{}\n", notes.join("\n"))
            }
            _ => String::new(),
        };
        format!(
            "\\begin{{table}}[htbp]\n\\centering\\footnotesize\n\\caption{{{caption}}}\n\
             \\begin{{tabular}}{{{alignment}}}\n\\toprule\n{headers}\\midrule\n{}\\bottomrule\n\
             \\end{{tabular}}\n{notes}\\end{{table}}\n",
            rows.concat()
        )
    };
    rows.chunks(ROWS_PER_FLOAT).enumerate().map(float).collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for c in text.chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // After a row's `\\`, a bare one would be read as its argument.
            '[' | '*' if escaped.is_empty() => escaped.extend(['{', c, '}']),
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            '"' => escaped += if previous == ' ' { "``" } else { "''" },
            '-' if previous == '-' => escaped += "{}-",
            '→' => escaped += "$\\rightarrow$",
            '±' => escaped += "$\\pm$",
            // The marks that stand in for control characters, which no TeX font has.
            '\u{2400}'..='\u{2421}' | '\u{fffd}' => escaped.push('?'),
            _ => escaped.push(c),
        }
        previous = c;
    }
    escaped
}
