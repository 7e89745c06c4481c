mod figures;
mod page;

use std::sync::Arc;

use pulldown_cmark::{Event, Options, Parser, Tag};

use serde_json::{Value, json};

use super::*;
use crate::analysis::Report;
use crate::analysis::test_results::{add, method, report, results};
use crate::analysis::trial_source::NoTrials;
use crate::method::{StoredVariant, Text};

const SUBJECT: &str = "=1+1 | <b>x</b> [a](b) *c* `d` $e$ 5% & #_{}~^\\input{f}\n\u{1b}[2J\u{9b}";
const PROMPT: &str = "Tell it.\n```\n</div><script>\n\\end{document}\u{9b}{{ question }}";

fn awkward() -> (Results, Vec<Table>) {
    let mut results = Results { is_gpqa: true, set: SUBJECT.into(), ..results(3) };
    Arc::make_mut(&mut results.questions[0]).subject = SUBJECT.into();
    add(&mut results, |setup| setup.library.set(Text::Prompt("narrate".into()), PROMPT), "1 1 0");
    add(&mut results, method("zero-shot"), "e 0 0");
    let tables = [Report::Accuracy, Report::Compare].map(|one| report(&results, one)).concat();
    (results, tables)
}

fn written(format: Format) -> String {
    let (results, tables) = awkward();
    write(&results, &tables, format)
}

fn write(results: &Results, tables: &[Table], format: Format) -> String {
    let mut out = Vec::new();
    export(&[ScopedResults::borrowed(results, &Scope::default())], &NoTrials, tables, format, &mut out)
        .unwrap();
    String::from_utf8(out).unwrap()
}

#[track_caller]
fn assert_is_first_variant(json: &str) {
    assert_eq!(
        serde_json::from_str::<StoredVariant>(json).unwrap().restore().unwrap(),
        *awkward().0.variants[0].variant
    );
}

#[test]
fn every_format_is_safe_to_print_and_has_the_gpqa_reminder() {
    for format in Format::ALL {
        let text = written(format);
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{}", format.name());
        // Lines of JSON hold only rows, and the reminder goes to standard error with the notes.
        assert!(text.contains("GPQA, whose authors ask") || format == Format::Jsonl, "{}", format.name());
    }
    let (results, tables) = awkward();
    let beside_lines = answers_and_notes(&[ScopedResults::borrowed(&results, &Scope::default())], &tables);
    assert!(beside_lines.iter().any(|line| line == GPQA_REMINDER));
}

#[test]
fn json_has_whole_figures_nulls_and_the_variants() {
    let json: Value = serde_json::from_str(&written(Format::Json)).unwrap();
    assert_eq!(json["tables"][0]["rows"][0]["score"], 2.0 / 3.0);
    assert_eq!(json["tables"][0]["rows"][0]["no_leaks_n"], 3);
    let only_errors = &json["tables"][1]["rows"][3];
    assert_eq!((&only_errors["subject"], only_errors.get("score")), (&json!(SUBJECT), Some(&Value::Null)));
    assert_is_first_variant(&json["variants"][0].to_string());
}

#[test]
fn csv_is_one_rectangle_without_formulas() {
    let text = written(Format::Csv);
    let rows = ::csv::Reader::from_reader(text.as_bytes()).into_deserialize().map(Result::unwrap);
    let rows: Vec<std::collections::HashMap<String, String>> = rows.collect();
    assert!(rows[4]["subject"].starts_with("'=1+1"));
    assert_eq!(rows[5]["score"], "NA");
    assert_eq!(rows.iter().find(|row| row["report"] == "compare").unwrap()["difference"], "-0.5");
    assert_is_first_variant(&rows.iter().find(|row| row["report"] == "variant").unwrap()["definition"]);
}

#[test]
fn markdown_shows_names_as_they_are() {
    let text = written(Format::Markdown);
    let (mut cells, mut code) = (Vec::<String>::new(), String::new());
    let mut in_code = false;
    for event in Parser::new_ext(&text, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Start(Tag::TableCell | Tag::Heading { .. } | Tag::Item) => cells.push(String::new()),
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::Text(text) if in_code => code += &text,
            Event::Text(text) => *cells.last_mut().unwrap() += &text,
            _ => {}
        }
    }
    assert!(cells.contains(&crate::text::one_line(SUBJECT)), "{cells:?}");
    assert_is_first_variant(&serde_json::from_str::<Value>(&code).unwrap()[0].to_string());
}

#[test]
fn latex_escapes_names_and_keeps_prompts_in_comments() {
    let text = written(Format::Latex);
    let (comments, body): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.starts_with('%'));
    let body = body.join("\n");
    assert!(
        body.contains(r"\$e\$ 5\% \& \#\_\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}input\{f\}")
    );
    assert!(body.is_ascii() && body.contains(r"\toprule") && !body.contains(r"\end{document}"));
    assert_is_first_variant(&comments.iter().find(|line| line.starts_with("% {")).unwrap()[1..]);
}

#[test]
fn html_escapes_names_and_prompts() {
    let text = written(Format::Html);
    assert!(!text.contains("<b>x") && !text.contains("<script"));
    assert!(text.contains("&lt;b&gt;x&lt;/b&gt;") && text.contains("&lt;/div&gt;&lt;script&gt;"));
}

#[test]
fn latex_tables_have_a_caption_in_words_and_a_label_of_their_own() {
    let mut results = results(3);
    add(&mut results, |setup| setup.seed = 1, "1 1 0");
    add(&mut results, method("zero-shot"), "0 0 0");
    let mut tables = [report(&results, Report::Compare), report(&results, Report::Compare)].concat();
    tables.push(Table { title: "κ of 12 by j@http://127.0.0.1:9/v1, in all".into(), ..tables[0].clone() });
    let text = write(&results, &tables, Format::Latex);
    let wanted = [
        r"\caption{Difference in score from story-of-thought with m (seed=1), on quiz. n is the number",
        r"\label{tab:quiz:compared-with-story-of-thought-m-seed-1}",
        r"\label{tab:quiz:compared-with-story-of-thought-m-seed-1:2}",
        r"\caption{$\kappa$ of 12 by j, in all, on quiz.",
        r"\label{tab:quiz:of-by-j-in-all}",
        "$-$66.7",
    ];
    assert_eq!(wanted.iter().find(|part| !text.contains(**part)), None, "{text}");
}

#[test]
fn an_excerpt_orders_columns_and_keeps_each_interval_with_its_figure() {
    let mut results = results(3);
    add(&mut results, |_| {}, "1 1 0");
    add(&mut results, |setup| setup.order = crate::question::Order::GoldFirst, "1 0 0");
    let headers = |columns: &str| -> Result<Vec<String>> {
        let excerpt = Excerpt { columns: columns.split(',').map(Into::into).collect(), ..Excerpt::default() };
        let tables = excerpt
            .of(report(&results, Report::Order), &[ScopedResults::borrowed(&results, &Scope::default())])?;
        let columns = |table: &Table| Vec::from_iter(table.columns.iter().map(|one| &*one.header)).join("|");
        Ok(tables.iter().map(columns).collect())
    };
    assert_eq!(headers("holm_p,interval,Difference").unwrap(), ["order|Holm p|difference|95% interval"]);
    assert_eq!(headers("gold a,score").unwrap(), ["variant|gold A", "order|score"]);
    assert!(headers("n,scor").unwrap_err().to_string().contains("did you mean \"score\""));
}
