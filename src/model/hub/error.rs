//! Why a file could not be fetched from the hub, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

/// `what` is `owner/name/file`. No message holds the token or a signed address.
#[derive(Debug, thiserror::Error)]
pub enum HubError {
    #[error("{what} is not a name on the hub; a repository is written owner/name")]
    BadName { what: String },
    #[error("HF_ENDPOINT is not an http or https address; correct it or unset it")]
    BadEndpoint,
    #[error(
        "the hub token holds characters that no token has; set HF_TOKEN to a token from {endpoint}/settings/tokens"
    )]
    BadToken { endpoint: String },
    #[error("{what} is not in the cache and HF_HUB_OFFLINE is set; unset it to download the file")]
    Offline { what: String },
    #[error(
        "{repo} is gated, and {cause}. Access takes two steps: (1) log in at {page} and accept the terms; \
         (2) make a read token at {endpoint}/settings/tokens and set HF_TOKEN to it"
    )]
    Gated { repo: String, cause: String, page: String, endpoint: String },
    #[error(
        "the hub does not let your token read {repo}{hub_says}; check the token's permissions at \
         {endpoint}/settings/tokens, where a fine-grained one needs read access to gated repositories, and \
         accept any terms at {page}"
    )]
    TokenLacksPermission { repo: String, hub_says: String, page: String, endpoint: String },
    #[error(
        "{repo} was not found at {endpoint}, or access to it was refused; check the name, \
         and for a private repository set HF_TOKEN to a valid token"
    )]
    RepoNotFound { repo: String, endpoint: String },
    #[error("{what} was not found on the hub; see {page} for the files that it has")]
    NotFound { what: String, page: String },
    #[error(
        "{what}: the hub is limiting requests; try again in {seconds} s, or set HF_TOKEN for a higher limit"
    )]
    RateLimited { what: String, seconds: u64 },
    #[error("{what}: cannot reach {host} ({cause}); check the network, the proxy variables and HF_ENDPOINT")]
    Unreachable { what: String, host: String, cause: String },
    #[error("{what}: the download stopped ({cause}); try again, and it resumes where it stopped")]
    Interrupted { what: String, cause: String },
    #[error("{what}: {cause}; check HF_ENDPOINT and the proxy variables, or try again later")]
    Unexpected { what: String, cause: String },
    #[error("{what} did not match the hub's size or checksum and was discarded; try again")]
    Corrupt { what: String },
    #[error("{}: the disk is full; free some space or point HF_HOME at another disk, and try again", path.display())]
    DiskFull { path: PathBuf },
    #[error("{}: {cause}; point HF_HOME at a folder that you can write to", path.display())]
    Disk { path: PathBuf, cause: io::Error },
}

impl HubError {
    /// Makes the function that turns a failed file operation at `path` into an error, for `map_err`.
    pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull { path: path.into() },
            _ => Self::Disk { path: path.into(), cause },
        }
    }
}
