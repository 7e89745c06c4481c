//! Bringing one file into the cache: resumed, checked, and by one process at a time.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use tokio::fs;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufWriter};

use super::cache::{self, RepoCache};
use super::request::{FileVersion, RemoteFile, Transfer, root_cause};
use super::{HubError, OnDownload};

/// Attempts in a row that may fail without bringing the file any further.
const ATTEMPTS: u32 = 3;
const PAUSE: Duration = Duration::from_millis(if cfg!(test) { 5 } else { 1000 });
/// In seconds.
const LONGEST_RATE_LIMIT_WAIT: u64 = 30;
const REPORT_EVERY: Duration = Duration::from_millis(100);
const BUFFER_BYTES: usize = 256 << 10;
/// Names the snapshot when a mirror names no commit.
const UNKNOWN_COMMIT: &str = "0000000000000000000000000000000000000000";

/// Downloads `remote` into `cache`, trying again while that helps, and returns the file's path.
pub async fn download(
    remote: &RemoteFile<'_>,
    cache: &RepoCache,
    progress: OnDownload<'_>,
) -> Result<PathBuf, HubError> {
    let (mut failures, mut furthest) = (0, cache.partial_bytes());
    loop {
        let error = match attempt(remote, cache, progress).await {
            Ok(path) => return Ok(path),
            Err(error) => error,
        };
        let reached = cache.partial_bytes();
        failures = if reached > furthest { 1 } else { failures + 1 };
        furthest = furthest.max(reached);
        let pause = match error {
            _ if failures >= ATTEMPTS => return Err(error),
            HubError::Interrupted { .. } => PAUSE * failures,
            HubError::RateLimited { seconds: seconds @ ..=LONGEST_RATE_LIMIT_WAIT, .. } => {
                Duration::from_secs(seconds)
            }
            _ => return Err(error),
        };
        tokio::time::sleep(pause).await;
    }
}

async fn attempt(
    remote: &RemoteFile<'_>,
    cache: &RepoCache,
    progress: OnDownload<'_>,
) -> Result<PathBuf, HubError> {
    // Only the response's headers tell which blob this is, and so how much of it is here.
    let transfer = remote.open(0).await?;
    let version = transfer.version.clone();
    let commit = version.commit.clone().or_else(|| cache.commit()).unwrap_or_else(|| UNKNOWN_COMMIT.into());
    let name = blob_name(&version, remote.file);
    let (blob, partial) = (cache.blob(&name), cache.partial(&name));

    let mut first = Some(transfer);
    let _lock = loop {
        if let Some(lock) = cache.try_lock(&name)? {
            break lock;
        }
        // Another process is downloading the file, and the response would go stale meanwhile.
        first = None;
        progress(cache::file_size(&partial), version.size);
        tokio::time::sleep(REPORT_EVERY).await;
    };

    if !blob.is_file() && !cache.snapshot(&commit, remote.file).is_file() {
        let bytes_here = cache::file_size(&partial);
        let is_versioned = version.etag.is_some() || version.commit.is_some();
        let can_resume = is_versioned && version.size.is_some_and(|size| bytes_here < size);
        let from = if can_resume { bytes_here } else { 0 };
        let transfer = match first {
            Some(transfer) if from == 0 => transfer,
            _ => remote.open(from).await?,
        };
        if blob_name(&transfer.version, remote.file) != name {
            return Err(remote.interrupted("the file changed on the hub"));
        }
        receive(remote, transfer, &partial, progress).await?;
        fs::rename(&partial, &blob).await.map_err(HubError::at(&blob))?;
    }
    cache.publish(&name, &commit, remote.file)
}

/// Completes the file at `partial`, or fails. A wrong file is deleted, and a short file is kept.
async fn receive(
    remote: &RemoteFile<'_>,
    Transfer { version, offset, mut body }: Transfer,
    partial: &Path,
    progress: OnDownload<'_>,
) -> Result<(), HubError> {
    let disk_error = HubError::at(partial);
    progress(offset, version.size);
    cache::create_parent(partial)?;
    let mut hash = Sha256::new();
    let file = resume(partial, offset, &mut hash).await.map_err(&disk_error)?;
    let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
    let (mut done, mut reported) = (offset, Instant::now());
    let size = version.size.unwrap_or(u64::MAX);
    let ending = loop {
        match body.chunk().await {
            Ok(Some(chunk)) if done <= size => {
                hash.update(&chunk);
                file.write_all(&chunk).await.map_err(&disk_error)?;
                done += chunk.len() as u64;
            }
            ending => break ending,
        }
        if reported.elapsed() >= REPORT_EVERY {
            reported = Instant::now();
            progress(done, version.size);
        }
    };
    file.flush().await.map_err(&disk_error)?;
    progress(done, version.size);
    ending.map_err(|error| remote.interrupted(root_cause(error)))?;
    if version.size.is_some_and(|size| done < size) {
        return Err(remote.interrupted("the connection closed early"));
    }
    // Large files go by their SHA-256; small ones by a Git id, which only their size is checked for.
    let checksum = version.etag.filter(|etag| is_hex(etag, 64));
    if done > size || checksum.is_some_and(|sum| !sum.eq_ignore_ascii_case(&hex(hash))) {
        drop(file);
        fs::remove_file(partial).await.map_err(&disk_error)?;
        return Err(HubError::Corrupt { what: remote.what.clone() });
    }
    file.get_ref().sync_all().await.map_err(&disk_error)
}

/// Opens the file at `path`, cut to `offset` and positioned there, and adds what it holds to `hash`.
async fn resume(path: &Path, offset: u64, hash: &mut Sha256) -> std::io::Result<fs::File> {
    let mut file = fs::File::options().create(true).truncate(false).read(true).write(true).open(path).await?;
    file.set_len(offset).await?;
    let mut buffer = Vec::with_capacity(BUFFER_BYTES);
    while file.read_buf(&mut buffer).await? > 0 {
        hash.update(&buffer);
        buffer.clear();
    }
    Ok(file)
}

/// Names a blob by its etag if that is the hub's own, as other clients do, or else by a hash of its version.
fn blob_name(version: &FileVersion, file: &str) -> String {
    match &version.etag {
        Some(etag) if is_hex(etag, 40) || is_hex(etag, 64) => etag.clone(),
        etag => hex(Sha256::new_with_prefix(format!("{etag:?} {:?} {file}", version.commit))),
    }
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn hex(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
