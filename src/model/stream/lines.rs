//! Whole lines out of network chunks. A line ends in LF, CRLF or CR.

use super::{SIZE_LIMIT, StreamError};

#[derive(Default)]
pub struct Lines {
    /// The start of a line whose end is in a later chunk.
    partial: Vec<u8>,
    /// The last line ended in CR, so an LF that follows belongs to it.
    after_cr: bool,
}

impl Lines {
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
            within_limit(self.partial.len() + line.len())?;
            if self.partial.is_empty() {
                each(line)?;
            } else {
                self.partial.extend_from_slice(line);
                each(&self.partial)?;
                self.partial.clear();
            }
            self.after_cr = rest.starts_with(b"\r");
            bytes = &rest[1..];
        }
        self.partial.extend_from_slice(bytes);
        within_limit(self.partial.len())
    }

    /// Gives the last line, if it lacks its ending.
    pub fn end(&mut self, each: impl FnOnce(&[u8]) -> Result<(), StreamError>) -> Result<(), StreamError> {
        if self.partial.is_empty() { Ok(()) } else { each(&self.partial) }
    }
}

pub fn within_limit(size: usize) -> Result<(), StreamError> {
    if size <= SIZE_LIMIT {
        return Ok(());
    }
    Err(StreamError::Unusable(format!(
        "a line or event passed the limit of {} MiB; check that the URL is that of a chat server",
        SIZE_LIMIT >> 20
    )))
}
