//! What a workbook shows beyond its cells' values.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

/// A cell is text, with `^…^` raised and `_…_` lowered, or a formula without a result after `=`.
fn workbook(rows: &[&[&str]], merged: &[&str]) -> Vec<u8> {
    let run = |(index, text): (usize, &str), cell: &str| {
        let side = if cell.contains('^') { "superscript" } else { "subscript" };
        let look = format!(r#"<rPr><vertAlign val="{side}"/><sz val="11"/></rPr>"#);
        format!("<r>{}<t>{text}</t></r>", if index % 2 == 1 { &look } else { "" })
    };
    let mut sheet = String::from("<worksheet><sheetData>");
    for (number, row) in (1..).zip(rows) {
        sheet += &format!(r#"<row r="{number}">"#);
        for (column, cell) in ('A'..).zip(*row).filter(|(_, cell)| !cell.is_empty()) {
            let runs: String = cell.split(['^', '_']).enumerate().map(|part| run(part, cell)).collect();
            sheet += &match cell.strip_prefix('=') {
                Some(formula) => format!(r#"<c r="{column}{number}"><f>{formula}</f><v></v></c>"#),
                None => format!(r#"<c r="{column}{number}" t="inlineStr"><is>{runs}</is></c>"#),
            };
        }
        sheet += "</row>";
    }
    let merged: String = merged.iter().map(|area| format!(r#"<mergeCell ref="{area}"/>"#)).collect();
    sheet += &format!("</sheetData><mergeCells>{merged}</mergeCells></worksheet>");
    let link = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let book = r#"<workbook><sheets><sheet name="Quiz" sheetId="1" r:id="r1"/></sheets></workbook>"#;
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", book.into()),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", sheet),
    ] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

const HEADER: &[&str] = &["question", "A", "B", "C", "answer", "subject"];

#[test]
fn raised_and_lowered_text_stays_so() {
    let rows =
        [HEADER, &["The 2^nd^?", "102", "10^2^", "10^-3^", "10^2^"], &["K_a_?", "H_2_O", "v_max_", "x", "A"]];
    let set = set(workbook(&rows, &[]));
    assert_eq!(golds(&set), "B A");
    let [first, second] =
        [0, 1].map(|at| format!("{} {}", set.questions[at].text, set.questions[at].options.join(" ")));
    assert_eq!([first, second], ["The 2nd? 102 10² 10⁻³", "K_a? H₂O v_(max) x"]);
}

#[test]
fn a_merged_cell_holds_for_each_of_its_rows() {
    let rows: [&[&str]; 5] = [
        &["question", "Options", "", "", "answer", "subject"],
        &["", "A", "B", "C"],
        &["Metal?", "tin", "neon", "argon", "A", "Chemistry"],
        &["Gas?", "tin", "neon", "lead", "B"],
        &["Even?", "1", "2", "3", "B"],
    ];
    let set = set(workbook(&rows, &["A1:A2", "B1:D1", "E1:E2", "F1:F2", "F3:F4", "A5:A6"]));
    let subjects: Vec<&str> = set.questions.iter().map(|question| question.subject.as_str()).collect();
    assert_eq!((golds(&set).as_str(), subjects), ("A B B", vec!["Chemistry", "Chemistry", ""]));
}

#[test]
fn a_formula_without_a_result_is_no_empty_cell() {
    let error = refusal(workbook(&[HEADER, &["Three?", "1", "2", "=1+2", "A"]], &[]));
    assert_says(&error, &["row 2", "\"C\"", "formula"]);
}
