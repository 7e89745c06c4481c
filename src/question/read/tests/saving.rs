//! One sheet, as different programs and people save it.

use super::*;

const PLAIN: &str = "question,A,B,answer\nCafé or thé?,“thé”,café,B\nLarger?,1 m,7 m,B\n";

#[track_caller]
fn assert_same(content: impl AsRef<[u8]>) {
    assert_eq!(set(content).questions, set(PLAIN).questions);
}

#[test]
fn encodings() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for text in [PLAIN, &format!("\u{feff}{PLAIN}")] {
        assert_same(text);
        assert_same(utf16(text, u16::to_le_bytes));
        assert_same(utf16(text, u16::to_be_bytes));
    }
    let windows = encoding_rs::WINDOWS_1252.encode(PLAIN).0;
    assert_same(&windows);
    assert_says(&set(&windows).warnings[0], &["Windows-1252", "--encoding"]);
}

#[test]
fn another_encoding_can_be_named() {
    let bytes = encoding_rs::WINDOWS_1251.encode("question,answer\nСколько?,2").0;
    let named =
        |name: &str| attempt(&bytes, &ReadOptions { encoding: Some(name.into()), ..Default::default() });
    assert_eq!(named("cp1251").unwrap().questions[0].text, "Сколько?");
    assert_says(&named("utf_8").unwrap_err(), &["line 2 is not valid UTF-8"]);
    assert_says(&named("morse").unwrap_err(), &["--encoding \"morse\""]);
    assert_says(&refusal([PLAIN.as_bytes(), b"Bad \xff?,x,y,A"].concat()), &["line 4", "--encoding"]);
}

#[test]
fn separators_and_line_ends() {
    for separator in [";", "\t", "|", ", "] {
        assert_same(PLAIN.replace(',', separator));
    }
    assert_same(format!("sep=~\r\n{}", PLAIN.replace(',', "~")));
    for end in ["\r\n", "\r", ",\n", "\n\n", "\n,,,\n"] {
        assert_same(PLAIN.replace('\n', end));
    }
    assert_eq!(
        set("question;answer\r\n\"One,\r\ntwo, or three?\";2\r\n").questions[0].text,
        "One,\ntwo, or three?"
    );
}

#[test]
fn headers_and_what_stands_around_them() {
    let with = |header: &str| PLAIN.replacen("question,A,B,answer", header, 1);
    assert_same(with(" QUESTION ,Option (a),option_B,Correct  Answer"));
    assert_same(with("Question text,Answer 1,Answer 2,Answer (A or B)"));
    assert_same(with("Frage,Antwort A,Antwort B,Lösung"));
    assert_same(with("Questions\nWeek 1, by the tutor\n\nquestion,A,B,answer\n---,---,---,---\n# easy ones"));
    assert_eq!(set(format!("{PLAIN}\u{feff}{PLAIN}")).questions.len(), 4);
    assert_same(format!("```csv\n{PLAIN}```"));
    let numbered = set("Question #,Answer,B,A,Question\n7,B,tin,neon,Metal?");
    assert_eq!([&numbered.questions[0].id, &numbered.questions[0].options[1]], ["7", "tin"]);
}

#[test]
fn quotes_written_by_hand_are_kept() {
    let set = set("question, A, B, answer\n\"Soft\" water is?, \"pure, nearly\" , 5\" deep, A");
    assert_eq!(set.questions[0].text, "\"Soft\" water is?");
    assert_eq!(set.questions[0].options, ["pure, nearly", "5\" deep"]);
}

#[test]
fn a_first_row_of_data_is_not_taken_for_a_header_or_for_json() {
    assert_eq!(golds(&set("Which letter stands for charge?,q,A,B,C,A\nMetal?,w,x,y,z,D")), "A D");
    assert_eq!(golds(&set("Metal?,w,x,y,z,D\nWoody part?,stem,questions,leaf,petal,A")), "D A");
    assert_eq!(golds(&set("[Fe(CN)6]4- has which shape?,w,x,y,z,B")), "B");
}
