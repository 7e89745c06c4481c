//! What a file expands to. A few kilobytes can stand for gigabytes, so each reader counts before it builds.

use crate::question::read::{MAX_BYTES, MAX_CELLS, within_limits};

/// `serde_json` reads no deeper.
const MAX_DEPTH: usize = 128;

#[derive(Default)]
pub struct Size {
    cells: u64,
    bytes: u64,
}

impl Size {
    /// Counts `cells` more, which hold `bytes` in all. It fails once a limit is passed.
    pub fn add(&mut self, cells: u64, bytes: u64) -> Result<(), String> {
        self.cells = self.cells.saturating_add(cells);
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_BYTES {
            Err(format!(
                "it expands to more than the limit of {} MB; split it into smaller files",
                MAX_BYTES >> 20
            ))
        } else if self.cells > MAX_CELLS {
            Err(too_many_cells())
        } else {
            Ok(())
        }
    }
}

pub fn too_many_cells() -> String {
    format!(
        "it expands to more than the limit of {MAX_CELLS} cells; delete stray cells and unused columns, or split it \
         into smaller files"
    )
}

/// Counts the lines that start a row with a letter or a digit in it, without splitting them into cells.
pub fn check_delimited(text: &str) -> Result<(), String> {
    let (mut rows, mut in_quotes) = (0, false);
    for line in text.as_bytes().split(|&byte| byte == b'\n') {
        // The header is no row.
        within_limits(0, rows.max(1) - 1)?;
        rows += usize::from(!in_quotes && line.iter().any(u8::is_ascii_alphanumeric));
        in_quotes ^= memchr::memchr_iter(b'"', line).count() % 2 == 1;
    }
    Ok(())
}

/// Counts JSON or JSON Lines, valid or not, without building it. The members of any one list or object count as rows.
pub fn check_json(text: &str) -> Result<(), String> {
    let (mut size, mut members, mut outer) = (Size::default(), 0, Vec::new());
    let (mut rest, mut awaits_member) = (text.as_bytes(), true);
    while let [byte, after @ ..] = rest {
        rest = after;
        match byte {
            b' ' | b'\t' => continue,
            b',' | b'\n' | b'\r' => awaits_member = true,
            b']' | b'}' => {
                members = outer.pop().unwrap_or(members);
                awaits_member = true;
            }
            _ if awaits_member => {
                members += 1;
                within_limits(0, members)?;
                size.add(1, 0)?;
                awaits_member = false;
            }
            _ => {}
        }
        match byte {
            b'"' => rest = after_string(rest),
            b'[' | b'{' if outer.len() < MAX_DEPTH => {
                outer.push(std::mem::take(&mut members));
                awaits_member = true;
            }
            _ => {}
        }
    }
    Ok(())
}

/// A string that is not closed ends with its line.
fn after_string(mut rest: &[u8]) -> &[u8] {
    loop {
        match rest {
            [] | [b'\n', ..] => return rest,
            [b'"', after @ ..] => return after,
            [b'\\', _, after @ ..] | [_, after @ ..] => rest = after,
        }
    }
}
