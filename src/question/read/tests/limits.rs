//! Small files that stand for very large tables.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;
use crate::question::read::limits::MAX_ROWS;

const LONG: usize = 1 << 20;
/// So many texts of `LONG` bytes pass the limit.
const TOO_MANY: usize = MAX_BYTES as usize / LONG + 1;

fn zipped(parts: &[(String, String)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The sheets are named S0, S1 and so on. The shared strings are a header, a question and a long text.
fn xlsx(sheets: &[&str]) -> Vec<u8> {
    let link = |id: usize, kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="r{id}" Type="{kind}" Target="{target}"/>"#)
    };
    let (mut parts, mut names, mut links) = (Vec::new(), String::new(), String::new());
    for (id, sheet) in sheets.iter().enumerate() {
        names += &format!(r#"<sheet name="S{id}" r:id="r{id}"/>"#);
        links += &link(id, "worksheet", &format!("worksheets/{id}.xml"));
        parts.push((format!("xl/worksheets/{id}.xml"), format!("<worksheet>{sheet}</worksheet>")));
    }
    let strings = ["question", "answer", "How many?", &"z".repeat(LONG)];
    let strings = strings.map(|text| format!("<si><t>{text}</t></si>")).concat();
    let root = link(0, "officeDocument", "xl/workbook.xml");
    parts.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        ("xl/workbook.xml".into(), format!("<workbook><sheets>{names}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        ("xl/sharedStrings.xml".into(), format!("<sst>{strings}</sst>")),
    ]);
    zipped(&parts)
}

/// A sheet with one good question, and then `rows`.
fn quiz(rows: &str) -> String {
    let header = r#"<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>"#;
    format!(r#"<sheetData>{header}<row><c t="s"><v>2</v></c><c><v>7</v></c></row>{rows}</sheetData>"#)
}

const LONG_ROW: &str = r#"<row><c t="s"><v>3</v></c></row>"#;

#[test]
fn a_shared_text_counts_each_time_and_spares_an_earlier_sheet() {
    let large = quiz(&LONG_ROW.repeat(TOO_MANY));
    assert_says(&refusal(xlsx(&[&large])), &["\"S0\"", "expands", "256 MB"]);
    let set = set(xlsx(&[&quiz(""), &large]));
    assert_eq!(golds(&set), "7");
    assert_says(&set.warnings[0], &["\"S1\"", "too large"]);
}

#[test]
fn a_merged_text_counts_for_each_of_its_rows() {
    let rows = format!("{LONG_ROW}{}", "<row><c/><c><v>1</v></c></row>".repeat(TOO_MANY));
    let sheet = quiz(&rows) + r#"<mergeCells><mergeCell ref="A3:A9999"/></mergeCells>"#;
    assert_says(&refusal(xlsx(&[&sheet])), &["expands", "256 MB"]);
}

#[test]
fn a_stray_cell_far_away_is_one_bad_row() {
    let stray = quiz(r#"<row r="900000"><c r="WWW900000"><v>1</v></c></row>"#);
    assert_says(&refusal(xlsx(&[&stray])), &["row 900000", "the other 1"]);
    assert_eq!(golds(&set(xlsx(&[&quiz(""), &stray]))), "7");
}

#[test]
fn a_part_is_held_to_the_size_that_its_archive_states() {
    let stating = |size: u32| {
        let mut bytes = xlsx(&[&quiz("")]);
        let entry = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
        // The first part's size stands in its own header and in the directory.
        for at in [22, entry + 24] {
            bytes[at..][..4].copy_from_slice(&size.to_le_bytes());
        }
        refusal(bytes)
    };
    assert_says(&stating(1 << 30), &["expands", "256 MB"]);
    assert_says(&stating(10), &["cannot be read", "larger than"]);
}

#[test]
fn repeats_and_gaps_count_in_an_open_document() {
    let cell = |text: &str| {
        format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
    };
    let row = |repeats: usize, cells: &str| {
        format!(r#"<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>"#)
    };
    let ods = |rows: &str| {
        let good = row(1, &(cell("question") + &cell("answer"))) + &row(1, &(cell("How many?") + &cell("7")));
        zipped(&[
            ("mimetype".into(), "application/vnd.oasis.opendocument.spreadsheet".into()),
            ("META-INF/manifest.xml".into(), "<manifest/>".into()),
            ("content.xml".into(), format!(r#"<table:table table:name="S">{good}{rows}</table:table>"#)),
        ])
    };
    let gap = r#"<table:table-cell table:number-columns-repeated="999"/>"#;
    assert_eq!(golds(&set(ods(&row(20_000, gap)))), "7");
    assert_says(
        &refusal(ods(&(row(20_000, gap) + &row(1, &(gap.to_owned() + &cell("x")))))),
        &["stray cells"],
    );
    assert_says(&refusal(ods(&row(TOO_MANY, &cell(&"z".repeat(LONG))))), &["expands", "256 MB"]);
}

#[test]
fn rows_of_json_are_counted_in_any_layout_and_never_inside_a_text() {
    let rows = |end: &str| format!("{{}}{end}").repeat(MAX_ROWS) + "{}";
    for text in [rows("\n"), format!(r#"{{"data": [{}]}}"#, rows(","))] {
        assert_says(&refusal(text), &["limit of 1000000 rows"]);
    }
    let record = serde_json::json!({"question": "How many?", "answer": 7, "raw": format!("\"{}", rows(","))});
    assert_eq!(golds(&set(record.to_string())), "7");
}

#[test]
fn rows_of_a_sheet_are_counted_without_its_empty_ones_and_the_lines_inside_a_cell() {
    use crate::question::read::limits::check_delimited;

    assert_says(
        &refusal(format!("question,answer\n{}", "a,1\n".repeat(MAX_ROWS + 1))),
        &["limit of 1000000 rows"],
    );
    for text in [",\n".repeat(MAX_ROWS + 9), format!("\"{}\",1\n", "a\n".repeat(MAX_ROWS + 9))] {
        assert_eq!(check_delimited(&text), Ok(()));
    }
}

#[cfg(feature = "parquet")]
#[test]
fn a_text_in_a_parquet_dictionary_counts_each_time() {
    use parquet::data_type::{ByteArray, ByteArrayType};
    use parquet::file::properties::{EnabledStatistics, WriterProperties};
    use parquet::file::writer::SerializedFileWriter;

    let schema =
        parquet::schema::parser::parse_message_type("message m { repeated binary question (UTF8); }");
    let properties = WriterProperties::builder()
        .set_dictionary_page_size_limit(2 * LONG)
        .set_statistics_enabled(EnabledStatistics::None);
    let mut file =
        SerializedFileWriter::new(Vec::new(), schema.unwrap().into(), properties.build().into()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    // All in the list of one row.
    let mut repetitions = vec![1; TOO_MANY];
    repetitions[0] = 0;
    let texts = vec![ByteArray::from(vec![b'z'; LONG]); TOO_MANY];
    column.typed::<ByteArrayType>().write_batch(&texts, Some(&[1; TOO_MANY]), Some(&repetitions)).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    let bytes = file.into_inner().unwrap();
    assert!(bytes.len() < 2 * LONG);
    assert_says(&refusal(bytes), &["expands", "256 MB"]);
}
