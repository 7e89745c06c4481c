//! Keeps the manual true: its generated parts equal to what the code makes, its links alive, and its length short.

use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const MARKER: &str = "<!-- Generated from here on: UPDATE_DOCS=1 cargo test reference -->\n";

/// Holds what follows the marker in `page` to `generated`.
pub fn check_generated(page: &str, generated: &str) {
    let path = Path::new(ROOT).join(page);
    let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (written, current) = text.split_once(MARKER).expect("the page has the marker");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, format!("{written}{MARKER}{generated}")).unwrap();
    } else {
        assert!(current == generated, "{page} is out of date; run UPDATE_DOCS=1 cargo test reference");
    }
}

/// The path and the text of each Markdown file in `folder`.
fn pages(folder: &str) -> Vec<(PathBuf, String)> {
    let paths = std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"))).collect()
}

/// The path and the text of every page.
pub fn all_pages() -> Vec<(PathBuf, String)> {
    ["", "docs", "docs/reference", "sample_data"].into_iter().flat_map(pages).collect()
}

/// What follows the `#` in a link to `heading`.
pub fn anchor(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let link = regex::Regex::new(r"\]\(([^)#:\s]*)(?:#([^)\s]+))?\)").unwrap();
    let mut broken = Vec::new();
    for (path, text) in all_pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has_heading = |wanted: regex::Match<'_>| {
                let page = std::fs::read_to_string(&target).unwrap();
                let mut headings = page.lines().filter(|line| line.starts_with('#'));
                headings.any(|heading| anchor(heading.trim_start_matches('#')) == wanted.as_str())
            };
            if !target.exists() || !found.get(2).is_none_or(has_heading) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_manual_outside_its_reference_can_be_read_in_half_an_hour() {
    let readme = std::fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    let texts = pages("docs").into_iter().map(|(_, text)| text).chain([readme]);
    let words: usize = texts.map(|text| text.split_whitespace().count()).sum();
    assert!(words <= 12_000, "{words} words");
}
