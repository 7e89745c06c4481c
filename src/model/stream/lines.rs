//! Splits bytes from the network into lines. A line ends in LF, CRLF or CR.

use super::{SIZE_LIMIT, StreamError};

#[derive(Default)]
pub struct LineReader {
    /// The start of a line whose end is in a later chunk.
    pub unended: Vec<u8>,
    /// The last line ended in CR, so an LF that follows belongs to it.
    after_cr: bool,
}

impl LineReader {
    /// Calls `each` with every line that `bytes` completes, without its ending.
    pub fn feed(
        &mut self,
        mut bytes: &[u8],
        mut each: impl FnMut(&[u8]) -> Result<(), StreamError>,
    ) -> Result<(), StreamError> {
        while !bytes.is_empty() {
            if std::mem::take(&mut self.after_cr) {
                bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
            }
            let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) else { break };
            let (line, rest) = bytes.split_at(end);
            check_size(self.unended.len() + line.len())?;
            if self.unended.is_empty() {
                each(line)?;
            } else {
                self.unended.extend_from_slice(line);
                each(&self.unended)?;
                self.unended.clear();
            }
            self.after_cr = rest.starts_with(b"\r");
            bytes = &rest[1..];
        }
        self.unended.extend_from_slice(bytes);
        check_size(self.unended.len())
    }
}

/// Refuses a line or an event of more than [`SIZE_LIMIT`] bytes.
pub fn check_size(size: usize) -> Result<(), StreamError> {
    if size <= SIZE_LIMIT {
        return Ok(());
    }
    Err(StreamError::Unusable(format!(
        "a line or event passed the limit of {} MiB; check that the URL is that of a chat server",
        SIZE_LIMIT >> 20
    )))
}
