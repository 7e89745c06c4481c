//! Zip files, read within a limit and written whole or not at all.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const DAMAGED: &str = "it is damaged; copy or download it again";

/// The name of the first entry, if `head` is the start of a zip file. That shows in one that is cut short too.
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
    /// Refuses one that says it expands past `limit` bytes. No entry is read past what it says.
    pub fn open(path: &Path, limit: u64) -> Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(path)?)).context(DAMAGED)?;
        let sizes = (0..zip.len()).map(|index| zip.by_index_raw(index).map(|entry| u128::from(entry.size())));
        check_size(sizes.sum::<Result<u128, _>>().context(DAMAGED)?.try_into().unwrap_or(u64::MAX), limit)?;
        Ok(Self(zip))
    }

    pub fn names(&self) -> Vec<String> {
        self.0.file_names().flatten().map(Into::into).collect()
    }

    pub fn copy(&mut self, name: &str, to: &mut impl Write) -> Result<()> {
        let entry = self.0.by_name(name).context(DAMAGED)?;
        // The checksum is tested only by a read at the end.
        let size = entry.size();
        ensure!(std::io::copy(&mut entry.take(size + 1), to).context(DAMAGED)? == size, DAMAGED);
        Ok(())
    }

    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(name, &mut bytes).map(|()| bytes)
    }
}

pub struct NewArchive<'a, 'f>(ZipWriter<&'a mut BufWriter<&'f File>>);

impl NewArchive<'_, '_> {
    pub fn add(&mut self, name: &str, mut content: impl Read) -> Result<()> {
        self.0.start_file(name, SimpleFileOptions::default())?;
        Ok(std::io::copy(&mut content, &mut self.0).map(drop)?)
    }

    pub fn add_json(&mut self, name: &str, value: &impl serde::Serialize) -> Result<()> {
        self.add(name, &*serde_json::to_vec_pretty(value)?)
    }
}

pub fn write(path: &Path, fill: impl FnOnce(&mut NewArchive) -> Result<()>) -> Result<()> {
    crate::file::replace_with(path, |out| {
        let mut archive = NewArchive(ZipWriter::new(out));
        fill(&mut archive)?;
        Ok(archive.0.finish().map(drop)?)
    })
}
