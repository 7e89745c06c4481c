//! A report as LaTeX tables for `\input`, which need only the booktabs package.

use std::collections::HashSet;

use super::{Contents, GENERATOR, aligned_rows, caption, json, notes_without_backticks};
use crate::analysis::Table;
use crate::text;

/// A float cannot break across pages.
const ROWS_PER_FLOAT: usize = 34;

/// LaTeX gives up when too many floats wait for a page.
const FLOATS_PER_FLUSH: usize = 16;

/// Sets the table in box 0, shrunk if it is too wide and graphicx is loaded.
const FIT: &str =
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0";

/// The commands for the letters from α to ω, which pdfLaTeX has only in mathematics.
const GREEK: &str = r"\alpha \beta \gamma \delta \epsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \phi \chi \psi \omega";

pub fn write(contents: &Contents) -> String {
    let set = text::one_line(&contents.set);
    let mut out = format!("% Results on {set}, by {GENERATOR}. Needs \\usepackage{{booktabs}}.\n");
    if let Some(reminder) = contents.reminder {
        out += &format!("% {reminder}\n");
    }
    out += "% With \\usepackage{graphicx}, a table that is too wide shrinks to fit.\n\n";
    let mut labels = HashSet::new();
    let mut floats = Vec::new();
    for table in contents.tables {
        floats.extend(floats_of(contents, table, &unique_label(table, &mut labels)));
    }
    let groups = floats.chunks(FLOATS_PER_FLUSH).map(|group| group.join("\n") + "\n");
    out += &Vec::from_iter(groups).join("\\clearpage\n");
    out += "% The variants:\n";
    for named in &contents.variants {
        out += &format!("% {}\n", json::printable_json(&json::definition(named).to_string()));
    }
    out
}

/// Returns a label `tab:SET:TITLE` that is not yet `taken`. Numbers in the title are left out, so that a `\ref`
/// outlives further runs.
fn unique_label(table: &Table, taken: &mut HashSet<String>) -> String {
    let title = caption::without_urls(&table.title);
    let words: Vec<&str> = title.split(' ').filter(|word| word.parse::<usize>().is_err()).collect();
    let stem = format!("tab:{}:{}", slug(&table.set), slug(&words.join(" ")));
    let (mut label, mut number) = (stem.clone(), 1);
    while !taken.insert(label.clone()) {
        number += 1;
        label = format!("{stem}:{number}");
    }
    label
}

fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").to_ascii_lowercase()
}

/// Sets a table as one or more floats. The first has the label and the notes.
fn floats_of(contents: &Contents, table: &Table, label: &str) -> Vec<String> {
    let lines = Vec::from_iter(aligned_rows(table, escape).iter().map(|row| row.join(" & ") + " \\\\\n"));
    let headers = &lines[0];
    let alignment: String =
        table.columns.iter().map(|column| if column.numeric { 'r' } else { 'l' }).collect();
    let title = escape(&caption::title(contents, table));
    let answer = caption::answer(table).map(|answer| format!(" {answer}")).unwrap_or_default();
    let key = escape(&(caption::column_key(table) + &answer));
    let mut caption = format!("\\caption{{{title}.{key}}}\n\\label{{{label}}}");
    let mut notes: String = notes_without_backticks(table).iter().map(|note| escape(note) + "\n").collect();
    if !notes.is_empty() {
        notes.insert_str(0, "\\par\\smallskip\\raggedright\\scriptsize\n");
    }
    let mut floats = Vec::new();
    for rows in lines[1..].chunks(ROWS_PER_FLOAT) {
        floats.push(format!(
            "\\begin{{table}}[htbp]\n\\centering\\footnotesize\n{caption}\n\\smallskip\n\
             \\sbox0{{\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{headers}\\midrule\n{}\\bottomrule\n\
             \\end{{tabular}}}}\n{FIT}\n{notes}\\end{{table}}\n",
            rows.concat()
        ));
        caption = format!("\\caption{{{title}, continued.}}");
        notes.clear();
    }
    floats
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let is_before_digit = text[at + c.len_utf8()..].starts_with(|next: char| next.is_ascii_digit());
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // After a row's `\\`, a bare bracket or star would be read as its argument.
            '[' | '*' if escaped.is_empty() => escaped.extend(['{', c, '}']),
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            '"' => escaped += if previous == ' ' { "``" } else { "''" },
            '`' => escaped += "\\textasciigrave{}",
            '-' if is_before_digit && matches!(previous, ' ' | '[') => escaped += "$-$",
            '-' if previous == '-' => escaped += "{}-",
            'α'..='ω' if let Some(command) = GREEK.split(' ').nth(c as usize - 'α' as usize) => {
                escaped += &format!("${command}$")
            }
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
