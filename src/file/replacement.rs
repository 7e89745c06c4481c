//! Replaces a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::TemporaryFolder;

/// Writes all of `text` or leaves the file as it was. The file keeps its permissions, and a symbolic link stays a link.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    replace_with(path, |out| Ok(out.write_all(text.as_bytes())?))
}

/// Does what [`replace`] does, for content that `fill` writes piece by piece.
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    let write = || -> Result<()> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        // The folder keeps the file private until it is whole, and the file gets the usual permissions.
        let staging = TemporaryFolder::inside(folder)?;
        let unfinished = staging.join("unfinished");
        let file = File::create_new(&unfinished)?;
        let mut out = BufWriter::new(&file);
        fill(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?;
        if let Ok(old) = target.metadata() {
            file.set_permissions(old.permissions())?;
        }
        fs::rename(&unfinished, &target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/notes.md");
        replace(&path, "old").unwrap();
        let failed = replace_with(&path, |out| {
            out.write_all(b"half")?;
            anyhow::bail!("stopped")
        });
        assert!(failed.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn replacing_keeps_links_and_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let [real, link, new] = ["real", "link", "new"].map(|name| folder.path().join(name));
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        fs::write(&real, "old").unwrap();
        replace(&new, "").unwrap();
        assert_eq!(mode(&new), mode(&real));

        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("real", &link).unwrap();
        replace(&link, "text").unwrap();
        assert!(link.is_symlink());
        assert_eq!((fs::read_to_string(&real).unwrap().as_str(), mode(&real)), ("text", 0o640));
    }
}
