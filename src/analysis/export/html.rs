//! One page with no script, whose policy forbids every request.

use super::chart::Chart;
use super::{Document, GENERATOR};
use crate::analysis::{Cell, Shade, Table};
use crate::text;
use crate::trial::NamedVariant;

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<meta name=\"robots\" content=\"noindex\">\n",
    "<style>\n",
    include_str!("page.css"),
    "</style>\n",
);

/// `trials` is the finished HTML of their section.
pub fn write(document: &Document, trials: &str) -> String {
    let reports = document.tables.chunk_by(|a, b| a.report == b.report);
    let reports =
        reports.map(|tables| (tables[0].report.name(), tables.iter().map(table).collect::<String>()));
    let variants = document.variants.iter().map(|named| variant(named)).collect();
    let sections: Vec<_> = reports.chain([("trials", trials.to_owned()), ("variants", variants)]).collect();

    let title = format!("Results on {}", escape(document.set));
    let mut page = format!("{HEAD}<title>{title}</title>\n</head>\n<body>\n<h1>{title}</h1>\n");
    page.extend(document.reminder.map(|reminder| format!("<p class=\"reminder\">{reminder}</p>\n")));
    let links: String = sections.iter().map(|(name, _)| format!("<a href=\"#{name}\">{name}</a> ")).collect();
    page += &format!("<nav>{links}</nav>\n");
    for (name, body) in &sections {
        page += &format!("<section id=\"{name}\">\n<h2>{name}</h2>\n{body}</section>\n");
    }
    page + &format!("<footer>Made by {GENERATOR}</footer>\n</body>\n</html>\n")
}

fn table(table: &Table) -> String {
    let charts: Vec<Option<Chart>> =
        (0..table.columns.len()).map(|column| Chart::of(table, column)).collect();
    let mut html = format!("<h3>{}</h3>\n<div class=\"table\"><table>\n<thead><tr>", escape(&table.title));
    for (column, chart) in table.columns.iter().zip(&charts) {
        html += &format!("<th{}>{}</th>", alignment(column.numeric), escape(&column.header));
        html.extend(chart.as_ref().map(Chart::axis));
    }
    html += "</tr></thead>\n<tbody>\n";
    for (row, record) in table.rows.iter().zip(table.records()) {
        html += "<tr>";
        for (one, chart) in row.iter().zip(&charts) {
            html += &cell(one);
            html.extend(chart.as_ref().map(|chart| chart.draw(&record)));
        }
        html += "</tr>\n";
    }
    let notes: String =
        table.notes.iter().map(|note| format!("<li>{}</li>\n", escape(&note.replace('`', "")))).collect();
    html += "</tbody>\n</table></div>\n";
    if notes.is_empty() { html } else { format!("{html}<ul class=\"notes\">\n{notes}</ul>\n") }
}

fn cell(cell: &Cell) -> String {
    let heat = match cell.shade {
        Shade::Heat(heat) => {
            let colour = if heat < 0.0 { "low" } else { "high" };
            format!(" style=\"background:rgb(var(--{colour})/{:.2})\"", 0.55 * heat.abs())
        }
        Shade::None | Shade::Bar(_) => String::new(),
    };
    format!("<td{}{heat}>{}</td>", alignment(cell.numeric), escape(&cell.text))
}

fn alignment(numeric: bool) -> &'static str {
    if numeric { "" } else { " class=\"name\"" }
}

fn variant(named: &NamedVariant) -> String {
    let setting = |(name, value): (&str, String)| format!("<dt>{name}</dt><dd>{}</dd>", escape(&value));
    let settings: String = settings(named).into_iter().map(setting).collect();
    let in_files = named.variant.wordings().filter(|(stage, _)| stage.own_wording.is_none());
    let prompts = in_files.map(|(stage, text)| (format!("{}.md", stage.name), text));
    let method = &named.variant.method;
    let method_file = method
        .file
        .as_deref()
        .filter(|_| !method.is_papers)
        .map(|text| (format!("{}.toml", method.name), text));
    let prompts =
        method_file.into_iter().chain(prompts).map(|(file, text)| passage(&escape(&file), &escape(text)));
    let (name, prompts) = (escape(&named.label), prompts.collect::<String>());
    format!("<details><summary>{name}</summary>\n<dl>{settings}</dl>\n{prompts}</details>\n")
}

/// All of a variant but its prompts, as pairs of words.
fn settings(named: &NamedVariant) -> Vec<(&'static str, String)> {
    let variant = &named.variant;
    let caps = variant.models().map(|model| variant.max_tokens_for(model).to_string());
    let mut caps: Vec<String> = caps.collect();
    caps.dedup();
    let settings = [
        ("full name", (named.label != named.name).then(|| named.name.clone())),
        ("method", Some(variant.method.name.clone())),
        ("techniques", variant.techniques.as_ref().map(|techniques| techniques.label())),
        ("narrator", variant.narrator.as_ref().map(ToString::to_string)),
        ("solver", Some(variant.solver.to_string())),
        ("judge", named.judge.clone()),
        ("temperature", Some(variant.temperature.to_string())),
        ("top-p", Some(variant.top_p.to_string())),
        ("max tokens", Some(caps.join(" and "))),
        ("order", Some(variant.order.name().to_owned())),
        ("seed", Some(variant.seed.to_string())),
        ("follow-up", Some(if variant.follows_up() { "on" } else { "off" }.to_owned())),
        ("widths", (!variant.widths.is_empty()).then(|| format!("{:?}", variant.widths))),
        ("thinking", (!variant.thinking.is_default()).then(|| variant.thinking.name().to_owned())),
        ("body", (!variant.bodies.is_empty()).then(|| serde_json::json!(variant.bodies).to_string())),
        ("definitions", variant.definitions.clone()),
    ];
    settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// Text that keeps its line breaks, under a small heading. Both are HTML already.
pub fn passage(heading: &str, html: &str) -> String {
    format!("<h4>{heading}</h4><div class=\"text\">{html}</div>\n")
}

pub fn escape(text: &str) -> String {
    text::plain(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
