use std::collections::HashMap;
use std::sync::Arc;

use regex::Regex;

use super::{awkward, write};
use crate::analysis::test_results::{add, judged, method, report, results};
use crate::analysis::{Excerpt, Format, Report, Scope, ScopedResults, study_tables};
use crate::trial::Results;

struct Element {
    name: String,
    attributes: HashMap<String, String>,
    text: String,
}

impl Element {
    fn number(&self, attribute: &str) -> f64 {
        self.attributes[attribute].parse().unwrap()
    }

    fn has(&self, attribute: &str, value: &str) -> bool {
        self.attributes.get(attribute).is_some_and(|own| own == value)
    }
}

/// The shapes, after the background.
fn elements(svg: &str) -> Vec<Element> {
    let (tag, pair) =
        (Regex::new("<([a-z]+)([^>]*)>([^<\n]*)").unwrap(), Regex::new(r#"(\S+)="(.*?)""#).unwrap());
    let element = |found: regex::Captures| Element {
        name: found[1].into(),
        attributes: pair.captures_iter(&found[2]).map(|pair| (pair[1].into(), pair[2].into())).collect(),
        text: found[3].into(),
    };
    tag.captures_iter(svg.split_once("</defs>").unwrap().1).skip(1).map(element).collect()
}

fn figure(results: &Results, of: Report, title: &str) -> Vec<Element> {
    let excerpt = Excerpt { title: Some(title.into()), ..Excerpt::default() };
    let tables =
        excerpt.of(report(results, of), &[ScopedResults::borrowed(results, &Scope::default())]).unwrap();
    elements(&write(results, &tables, Format::Svg))
}

fn text<'a>(figure: &'a [Element], words: &str) -> &'a Element {
    figure.iter().find(|element| element.text == words).expect(words)
}

#[track_caller]
fn assert_near(found: f64, wanted: f64) {
    assert!((found - wanted).abs() < 0.002, "{found} is not {wanted}");
}

fn two_subjects() -> Results {
    let mut results = results(8);
    for (index, question) in results.questions.iter_mut().enumerate() {
        Arc::make_mut(question).subject = ["biology", "physics"][index / 4].into();
    }
    add(&mut results, |_| {}, "1 1 1 1 1 1 0 0");
    add(&mut results, method("zero-shot"), "1 1 1 0 1 0 0 0");
    results
}

#[test]
fn bars_by_subject_are_as_tall_as_their_scores_and_filled_by_variant() {
    let figure = figure(&two_subjects(), Report::Accuracy, "by subject");
    let bars: Vec<&Element> = figure.iter().filter(|one| one.name == "rect").skip(2).collect();
    assert_eq!(bars.len(), 4);
    for (bar, score) in bars.iter().zip([1.0, 0.75, 0.5, 0.25]) {
        assert_near(bar.number("height") / bars[0].number("height"), score);
    }
    let fills = Vec::from_iter(bars.iter().map(|bar| &bar.attributes["fill"]));
    assert!(fills[..2] == fills[2..] && fills[0] != fills[1]);
    assert_near(text(&figure, "physics").number("x"), bars[3].number("x"));
}

#[test]
fn a_forest_plot_puts_the_difference_and_its_interval_on_the_axis() {
    let results = two_subjects();
    let record = report(&results, Report::Compare)[0].records().next().unwrap();
    let figure = figure(&results, Report::Compare, "");
    let [zero, minus_twenty] = ["0", "−20"].map(|tick| {
        figure.iter().find(|one| one.text == tick && one.has("text-anchor", "middle")).unwrap().number("x")
    });
    let at = |x: f64| 0.2 * (x - zero) / (zero - minus_twenty);
    let dot = figure.iter().find(|one| one.name == "rect").unwrap();
    assert_near(at(dot.number("x") + dot.number("rx")), -0.25);
    let is_whisker = |one: &&Element| {
        one.has("stroke", "#111") && one.name == "line" && one.number("y1") == one.number("y2")
    };
    let whisker = figure.iter().rfind(is_whisker).unwrap();
    assert_near(at(whisker.number("x1")), record["difference_low"].as_f64().unwrap());
    assert_near(at(whisker.number("x2")), record["difference_high"].as_f64().unwrap());
}

#[test]
fn a_heat_map_shows_the_sign_by_shape_and_no_colour_where_undefined() {
    let mut results = results(3);
    for (trial, uses) in add(&mut results, |_| {}, "1 1 1").iter_mut().zip(0..) {
        trial.judged = Some(judged([uses, 2 - uses, 0, 0, 0]));
    }
    let figure = figure(&results, Report::Correlation, "together");
    let cells = figure.windows(2).filter(|pair| pair[0].name == "rect");
    let cells = Vec::from_iter(cells.map(|pair| (pair[1].text.as_str(), pair[0].number("rx") > 0.0)));
    assert_eq!(cells, [("1.00", false), ("−1.00", true), ("−1.00", true), ("1.00", false)]);
}

#[test]
fn names_stay_text_and_every_shape_lies_inside_the_figure() {
    let mut random = fastrand::Rng::with_seed(1);
    let view_box = Regex::new(r#"viewBox="0 0 (\S+) (\S+)""#).unwrap();
    for (variants, subjects) in [(1, 1), (3, 30), (12, 2)] {
        let mut results = Results { set: awkward().0.set + "\u{ffff}", ..results(30) };
        for (index, question) in results.questions.iter_mut().enumerate() {
            Arc::make_mut(question).subject = format!("</text><script>{}", "漢w".repeat(index % subjects));
        }
        for seed in 0..variants {
            let marks = Vec::from_iter((0..30).map(|_| ["1", "0", "e", "n"][random.usize(..4)]));
            for trial in add(&mut results, |setup| setup.seed = seed, &marks.join(" ")) {
                trial.judged = Some(judged([(); 5].map(|()| random.u32(..4))));
            }
            results.variants[seed as usize].label += &"W&".repeat(random.usize(..60));
        }
        let svg = write(
            &results,
            &study_tables(&[ScopedResults::borrowed(&results, &Scope::default())], None),
            Format::Svg,
        );
        assert!(!svg.contains("<script") && !svg.contains("W&W") && !svg.contains('\u{ffff}'));
        let size = view_box.captures(&svg).unwrap();
        let [right, bottom] = [1, 2].map(|index| size[index].parse::<f64>().unwrap());
        for element in elements(&svg) {
            for name in element.attributes.keys() {
                let most = match name.as_str() {
                    "x" | "x1" | "x2" | "width" => right,
                    "y" | "y1" | "y2" | "height" => bottom,
                    _ => continue,
                };
                assert!((0.0..=most).contains(&element.number(name)), "{:?}", element.attributes);
            }
        }
    }
}
