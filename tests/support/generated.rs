//! Keeps the generated part of a docs page equal to what the code makes.

const MARKER: &str = "<!-- Generated from here on: UPDATE_DOCS=1 cargo test reference -->\n";

pub fn check(page: &str, generated: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (written, current) = text.split_once(MARKER).expect("the page has the marker");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, format!("{written}{MARKER}{generated}")).unwrap();
    } else {
        assert!(current == generated, "{page} is out of date; run UPDATE_DOCS=1 cargo test reference");
    }
}
