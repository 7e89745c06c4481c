//! Bringing one file into the cache: resumed, checked, and by one process at a time.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use tokio::fs;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufWriter};

use super::HubError;
use super::cache::{self, RepoCache};
use super::request::{Identity, Opened, Remote, root_cause};

/// Attempts in a row that may fail without bringing the file any further.
const ATTEMPTS: u32 = 3;
const PAUSE: Duration = Duration::from_millis(if cfg!(test) { 5 } else { 1000 });
const LONGEST_RATE_LIMIT_WAIT: u64 = 30;
const REPORT_EVERY: Duration = Duration::from_millis(100);
const BUFFER: usize = 256 << 10;
/// Names the snapshot when a mirror names no commit.
const UNKNOWN_COMMIT: &str = "0000000000000000000000000000000000000000";

type OnProgress<'a> = dyn FnMut(u64, Option<u64>) + Send + 'a;

pub async fn download(
    remote: &Remote<'_>,
    cache: &RepoCache,
    progress: &mut OnProgress<'_>,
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
    remote: &Remote<'_>,
    cache: &RepoCache,
    progress: &mut OnProgress<'_>,
) -> Result<PathBuf, HubError> {
    // Only the response's headers tell which blob this is, and so how much of it is here.
    let first = remote.open(0).await?;
    let identity = first.identity.clone();
    let commit = identity.commit.clone().or_else(|| cache.commit()).unwrap_or_else(|| UNKNOWN_COMMIT.into());
    let name = blob_name(&identity, remote.file);
    let (blob, partial) = (cache.blob(&name), cache.partial(&name));

    let mut unread = Some(first);
    let _lock = loop {
        if let Some(lock) = cache.try_lock(&name)? {
            break lock;
        }
        unread = None;
        progress(cache::length(&partial), identity.size);
        tokio::time::sleep(REPORT_EVERY).await;
    };

    if !blob.is_file() && !cache.snapshot(&commit, remote.file).is_file() {
        let versioned = identity.etag.is_some() || identity.commit.is_some();
        let kept = Some(cache::length(&partial))
            .filter(|&kept| versioned && identity.size.is_some_and(|size| kept < size))
            .unwrap_or(0);
        let opened = match unread.filter(|_| kept == 0) {
            Some(opened) => opened,
            None => remote.open(kept).await?,
        };
        if blob_name(&opened.identity, remote.file) != name {
            return Err(remote.interrupted("the file changed on the hub"));
        }
        receive(remote, opened, &partial, progress).await?;
        fs::rename(&partial, &blob).await.map_err(HubError::at(&blob))?;
    }
    cache.publish(&name, &commit, remote.file)
}

/// Completes the file at `partial`, or fails. A file that is wrong is deleted, a short one kept.
async fn receive(
    remote: &Remote<'_>,
    Opened { identity, offset, mut body }: Opened,
    partial: &Path,
    progress: &mut OnProgress<'_>,
) -> Result<(), HubError> {
    let disk = HubError::at(partial);
    progress(offset, identity.size);
    cache::create_parent(partial)?;
    let (file, mut hash) = resume(partial, offset).await.map_err(&disk)?;
    let mut file = BufWriter::with_capacity(BUFFER, file);
    let (mut done, mut reported) = (offset, Instant::now());
    let size = identity.size.unwrap_or(u64::MAX);
    let ending = loop {
        match body.chunk().await {
            Ok(Some(chunk)) if done <= size => {
                hash.update(&chunk);
                file.write_all(&chunk).await.map_err(&disk)?;
                done += chunk.len() as u64;
            }
            ending => break ending,
        }
        if reported.elapsed() >= REPORT_EVERY {
            reported = Instant::now();
            progress(done, identity.size);
        }
    };
    file.flush().await.map_err(&disk)?;
    progress(done, identity.size);
    ending.map_err(|error| remote.interrupted(root_cause(error)))?;
    if identity.size.is_some_and(|size| done < size) {
        return Err(remote.interrupted("the connection closed early"));
    }
    // Large files go by their SHA-256; small ones by a Git id, which only their size is checked for.
    let checksum = identity.etag.filter(|etag| is_hex(etag, 64));
    if done > size || checksum.is_some_and(|sum| !sum.eq_ignore_ascii_case(&hex(hash))) {
        drop(file);
        fs::remove_file(partial).await.map_err(&disk)?;
        return Err(HubError::Corrupt { what: remote.what.clone() });
    }
    file.get_ref().sync_all().await.map_err(&disk)
}

/// The file cut to `offset` and positioned there, with the hash of what it holds.
async fn resume(path: &Path, offset: u64) -> std::io::Result<(fs::File, Sha256)> {
    let mut file = fs::File::options().create(true).truncate(false).read(true).write(true).open(path).await?;
    file.set_len(offset).await?;
    let (mut hash, mut buffer) = (Sha256::new(), Vec::with_capacity(BUFFER));
    while (&mut file).take(offset).read_buf(&mut buffer).await? > 0 {
        hash.update(&buffer);
        buffer.clear();
    }
    Ok((file, hash))
}

/// The etag where it is one of the hub's own, as other clients have it; else a name made for this version.
fn blob_name(identity: &Identity, file: &str) -> String {
    match &identity.etag {
        Some(etag) if is_hex(etag, 40) || is_hex(etag, 64) => etag.clone(),
        etag => hex(Sha256::new_with_prefix(format!("{etag:?} {:?} {file}", identity.commit))),
    }
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn hex(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
