//! The page, figures and tables that go to a co-author or into a paper.

use crate::home::Home;
use crate::model::Model;

/// Two questions, under zero-shot and two variants that share their clarification.
fn study() -> Home {
    let (home, model) = (Home::with_quiz(2), Model::usual());
    home.run(&model, "--method story-of-thought,zero-shot");
    home.run(&model, "--techniques analogy");
    home
}

#[test]
fn the_page_holds_only_its_reports_variants_and_a_shared_stage_once() {
    let home = study();
    assert!(home.ok("report --format html").contains("zero-shot/m"));
    let page = home.ok("report ablation --format html");
    assert!(!page.contains("zero-shot") && page.contains("story-of-thought/m/AN"));
    assert_eq!(page.matches("<h4>Clarification</h4>").count(), 4);
    assert_eq!(page.matches("Exponential decay, take").count(), 2);
    let links: Vec<&str> = page.split("href=\"#").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert_eq!(links.iter().filter(|link| link.starts_with('q')).count(), 2);
    assert!(links.iter().all(|link| page.matches(&format!("id=\"{link}\"")).count() == 1));
    assert_eq!(page.matches("<details").count(), page.matches("</details>").count());
    assert!(page.contains("<b>like </b></mark>") && !page.contains("t_{1/2}"));
}

#[test]
fn tables_and_columns_are_chosen_by_name() {
    let home = study();
    let latex = home.ok("report accuracy --table VARIANT --columns score,n --no-notes --format latex");
    assert_eq!(latex.matches("\\begin{tabular}{lrr}").count(), latex.matches("\\begin{table}").count());
    assert!(latex.contains("\\label{tab:quiz:accuracy-by-variant}") && !latex.contains("Wilson"));
    assert!(home.ok("report --table outcomes --filter Q2").contains("Only the slice Q2"));

    assert!(
        home.refused("report --columns scroe").contains("unknown column \"scroe\"; did you mean \"score\"")
    );
    assert!(home.refused("report accuracy --table nothing").contains("Accuracy by variant; Outcomes"));
    assert!(home.refused("report --columns score --format json").contains("always has every field"));
}

#[test]
fn a_figure_is_one_document_even_without_data_or_without_figures() {
    let home = study();
    for report in ["", "narrators", "--columns variant", "--columns n", "--columns interval"] {
        let svg = home.ok(&format!("report {report} --format svg"));
        assert!(svg.starts_with("<?xml") && svg.ends_with("</svg>\n"), "{report}");
        assert_eq!((svg.matches("<svg").count(), svg.contains("NaN")), (1, false), "{report}");
    }
}
