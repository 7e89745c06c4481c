//! Reads zip files within a limit on their size, and writes them whole or not at all.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const DAMAGED: &str = "it is damaged; copy or download it again";

const BUFFER_BYTES: usize = 256 << 10;

/// Returns the name of the first entry, if `head` is the start of a zip file.
pub fn first_name(head: &[u8]) -> Option<&[u8]> {
    let length = head.strip_prefix(b"PK\x03\x04")?.get(22..24)?;
    head.get(30..30 + usize::from(u16::from_le_bytes([length[0], length[1]])))
}

pub fn check_size(bytes: u64, limit: u64) -> Result<()> {
    ensure!(
        bytes <= limit,
        "it holds more than the limit of {} MB; export fewer results at a time",
        limit >> 20
    );
    Ok(())
}

pub struct Archive(ZipArchive<BufReader<File>>);

impl Archive {
    /// Opens a zip file, unless it says that it expands past `limit` bytes. No entry is read past its stated size.
    pub fn open(path: &Path, limit: u64) -> Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(path)?)).context(DAMAGED)?;
        let mut size = 0_u64;
        for index in 0..zip.len() {
            size = size.saturating_add(zip.by_index_raw(index).context(DAMAGED)?.size());
        }
        check_size(size, limit)?;
        Ok(Self(zip))
    }

    pub fn names(&self) -> Vec<String> {
        self.0.file_names().flatten().map(Into::into).collect()
    }

    pub fn copy(&mut self, name: &str, to: impl Write) -> Result<()> {
        let entry = self.0.by_name(name).context(DAMAGED)?;
        // The checksum is tested only by a read at the end.
        let size = entry.size();
        let mut to = BufWriter::with_capacity(BUFFER_BYTES, to);
        ensure!(std::io::copy(&mut entry.take(size + 1), &mut to).context(DAMAGED)? == size, DAMAGED);
        Ok(to.flush()?)
    }

    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(name, &mut bytes)?;
        Ok(bytes)
    }
}

pub struct NewArchive<'a, 'f>(ZipWriter<&'a mut BufWriter<&'f File>>);

impl NewArchive<'_, '_> {
    pub fn add(&mut self, name: &str, content: &[u8]) -> Result<()> {
        self.0.start_file(name, SimpleFileOptions::default())?;
        Ok(self.0.write_all(content)?)
    }

    /// Adds a file of up to gigabytes, for which the usual level of compression is too slow.
    pub fn add_large(&mut self, name: &str, file: File) -> Result<()> {
        self.0.start_file(name, SimpleFileOptions::default().compression_level(Some(2)))?;
        std::io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, file), &mut self.0)?;
        Ok(())
    }

    pub fn add_json(&mut self, name: &str, value: &impl serde::Serialize) -> Result<()> {
        self.add(name, &serde_json::to_vec_pretty(value)?)
    }
}

/// Replaces the file at `path` with a zip of the entries that `fill` adds.
pub fn write(path: &Path, fill: impl FnOnce(&mut NewArchive) -> Result<()>) -> Result<()> {
    crate::file::replace_with(path, |out| {
        let mut archive = NewArchive(ZipWriter::new(out));
        fill(&mut archive)?;
        archive.0.finish()?;
        Ok(())
    })
}
