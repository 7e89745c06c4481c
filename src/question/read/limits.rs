//! The limits on a file's size. A few kilobytes can expand to gigabytes, so each reader counts before it builds.

/// The limit on a file and on what it expands to. Real sets are far smaller: JEEBench is 0.4 MB.
pub const MAX_BYTES: u64 = 256 << 20;
pub const MAX_ROWS: usize = 1_000_000;
pub const MAX_CELLS: u64 = 10_000_000;
/// `serde_json` reads no deeper.
const MAX_DEPTH: usize = 128;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    #[error("it holds more than the limit of {} MB; split it into smaller files", MAX_BYTES >> 20)]
    Bytes,
    #[error("it holds more than the limit of {MAX_ROWS} rows; split it into smaller files")]
    Rows,
    #[error("it expands to more than the limit of {} MB; split it into smaller files", MAX_BYTES >> 20)]
    ExpandedBytes,
    #[error(
        "it expands to more than the limit of {MAX_CELLS} cells; delete stray cells and unused columns, \
             or split it into smaller files"
    )]
    Cells,
}

pub fn check_file_size(bytes: u64) -> Result<(), TooLarge> {
    if bytes > MAX_BYTES { Err(TooLarge::Bytes) } else { Ok(()) }
}

pub fn check_row_count(rows: usize) -> Result<(), TooLarge> {
    if rows > MAX_ROWS { Err(TooLarge::Rows) } else { Ok(()) }
}

/// A running count of what a file expands to.
#[derive(Default)]
pub struct ExpandedSize {
    cells: u64,
    bytes: u64,
}

impl ExpandedSize {
    pub fn add_cells(&mut self, cells: u64) -> Result<(), TooLarge> {
        self.cells = self.cells.saturating_add(cells);
        self.check()
    }

    pub fn add_bytes(&mut self, bytes: u64) -> Result<(), TooLarge> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.check()
    }

    fn check(&self) -> Result<(), TooLarge> {
        if self.bytes > MAX_BYTES {
            return Err(TooLarge::ExpandedBytes);
        }
        if self.cells > MAX_CELLS { Err(TooLarge::Cells) } else { Ok(()) }
    }
}

/// Counts the lines that start a row with a letter or a digit in it, without splitting them into cells.
pub fn check_delimited(text: &str) -> Result<(), TooLarge> {
    let (mut rows, mut in_quotes) = (0, false);
    for line in text.as_bytes().split(|&byte| byte == b'\n') {
        // The header is no row.
        check_row_count(rows.max(1) - 1)?;
        rows += usize::from(!in_quotes && line.iter().any(u8::is_ascii_alphanumeric));
        in_quotes ^= memchr::memchr_iter(b'"', line).count() % 2 == 1;
    }
    Ok(())
}

/// Counts JSON or JSON Lines, valid or not, without building it. The members of any one list or object count as rows.
pub fn check_json(text: &str) -> Result<(), TooLarge> {
    let (mut size, mut members, mut outer) = (ExpandedSize::default(), 0, Vec::new());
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
                check_row_count(members)?;
                size.add_cells(1)?;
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

/// Skips the rest of a JSON string. A string that is not closed ends with its line.
fn after_string(mut rest: &[u8]) -> &[u8] {
    loop {
        match rest {
            [] | [b'\n', ..] => return rest,
            [b'"', after @ ..] => return after,
            [b'\\', _, after @ ..] | [_, after @ ..] => rest = after,
        }
    }
}
