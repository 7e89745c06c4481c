//! Tables for `\input`, which need only the booktabs package.

use std::collections::HashSet;

use super::{Document, GENERATOR, aligned, caption, data, definition};
use crate::analysis::Table;
use crate::text;

/// A float cannot break across pages.
const ROWS_PER_FLOAT: usize = 34;

/// LaTeX gives up when too many floats wait for a page.
const FLOATS_PER_FLUSH: usize = 16;

/// Sets the table in box 0, shrunk if it is too wide and graphicx is loaded.
const FIT: &str =
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0";

/// From α to ω, which pdfLaTeX has only in mathematics.
const GREEK: &str = r"\alpha \beta \gamma \delta \epsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \phi \chi \psi \omega";

pub fn write(document: &Document) -> String {
    let set = text::one_line(document.set);
    let mut out = format!("% Results on {set}, by {GENERATOR}. Needs \\usepackage{{booktabs}}.\n");
    out.extend(document.reminder.map(|reminder| format!("% {reminder}\n")));
    out += "% With \\usepackage{graphicx}, a table that is too wide shrinks to fit.\n";
    let mut labels = HashSet::new();
    let all =
        document.tables.iter().flat_map(|one| floats(document, one, &label(document, one, &mut labels)));
    for (index, float) in all.enumerate() {
        out += if index > 0 && index % FLOATS_PER_FLUSH == 0 { "\n\\clearpage\n" } else { "\n" };
        out += &float;
    }
    out += "\n% The variants:\n";
    for named in &document.variants {
        out += &format!("% {}\n", data::printable(&definition(named).to_string()));
    }
    out
}

/// `tab:SET:TITLE`. Counts in a title are left out, so that a `\ref` outlives further runs.
fn label(document: &Document, table: &Table, taken: &mut HashSet<String>) -> String {
    let slug = |text: &str| {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
    };
    let title = caption::without_addresses(&table.title);
    let words: Vec<&str> = title.split(' ').filter(|word| word.parse::<usize>().is_err()).collect();
    let stem = format!("tab:{}:{}", slug(document.set), slug(&words.join(" ")));
    let (mut label, mut number) = (stem.clone(), 1);
    while !taken.insert(label.clone()) {
        number += 1;
        label = format!("{stem}:{number}");
    }
    label
}

fn floats(document: &Document, table: &Table, label: &str) -> Vec<String> {
    let lines: Vec<String> =
        aligned(table, escape).iter().map(|row| format!("{} \\\\\n", row.join(" & "))).collect();
    let Some((headers, rows)) = lines.split_first() else { return Vec::new() };
    let alignment: String =
        table.columns.iter().map(|column| if column.numeric { 'r' } else { 'l' }).collect();
    let title = escape(&caption::title(document, table));
    let notes: Vec<String> = table.notes.iter().map(|note| escape(&note.replace('`', ""))).collect();
    let float = |(index, rows): (usize, &[String])| {
        let caption = match index {
            0 => format!("\\caption{{{title}.{}}}\n\\label{{{label}}}", escape(&caption::key(table))),
            _ => format!("\\caption{{{title}, continued.}}"),
        };
        let notes = match index {
            0 if !notes.is_empty() => {
                format!("\\par\\smallskip\\raggedright\\scriptsize\n{}\n", notes.join("\n"))
            }
            _ => String::new(),
        };
        format!(
            "\\begin{{table}}[htbp]\n\\centering\\footnotesize\n{caption}\n\\smallskip\n\
             \\sbox0{{\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{headers}\\midrule\n{}\\bottomrule\n\
             \\end{{tabular}}}}\n{FIT}\n{notes}\\end{{table}}\n",
            rows.concat()
        )
    };
    rows.chunks(ROWS_PER_FLOAT).enumerate().map(float).collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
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
            '`' => escaped += "\\textasciigrave{}",
            '-' if matches!(previous, ' ' | '[')
                && text[at + 1..].starts_with(|c: char| c.is_ascii_digit()) =>
            {
                escaped += "$-$"
            }
            'α'..='ω' => escaped
                .extend(GREEK.split(' ').nth(c as usize - 'α' as usize).map(|name| format!("${name}$"))),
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
