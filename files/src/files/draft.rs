//! The next contents of a file, kept aside until they are complete.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Seek};
use std::path::Path;

use tempfile::{Builder, NamedTempFile, TempPath};

/// Dropping it leaves the target as it was.
pub struct Draft<'a> {
    target: &'a Path,
    file: File,
    /// Where the system allows, a draft has no name, so that not even a killed run leaves it behind.
    name: Option<TempPath>,
}

impl<'a> Draft<'a> {
    /// Begins a draft beside `target`, or says why that could not be replaced.
    pub fn new(target: &'a Path) -> io::Result<Self> {
        match target.metadata() {
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            Ok(_) => drop(File::options().write(true).open(target)?),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        let (file, name) = match nameless::create(folder(target)) {
            Some(file) => (file, None),
            None => {
                // An ordinary new file, where the default would be one that only its owner may read.
                let (file, name) = beside(target, |path| File::create_new(path))?.into_parts();
                (file, Some(name))
            }
        };
        if let Ok(old) = target.metadata() {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { target, file, name })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Makes the draft the target, which keeps its owner, group and permissions.
    pub fn publish(mut self) -> io::Result<()> {
        if let Ok(old) = self.target.metadata()
            && take_owner(&self.file, &old).is_err()
        {
            // Only the superuser can give a file away, so another user's is written in place.
            self.file.rewind()?;
            let mut target = File::options().write(true).truncate(true).open(self.target)?;
            io::copy(&mut self.file, &mut target)?;
            return target.sync_all();
        }
        let name = match self.name {
            Some(name) => name,
            None => beside(self.target, |path| nameless::link(&self.file, path))?.into_temp_path(),
        };
        Ok(name.persist(self.target)?)
    }
}

fn folder(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

/// Has `make` create a file with an unused name beside `target`.
fn beside<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(".posigram").make_in(folder(target), make)
}

#[cfg(unix)]
fn take_owner(file: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let new = file.metadata()?;
    if (new.uid(), new.gid()) == (old.uid(), old.gid()) {
        return Ok(());
    }
    fchown(file, Some(old.uid()), Some(old.gid()))
}

#[cfg(not(unix))]
fn take_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    use super::{File, Path, io};

    /// The only way to a name for an open file that needs no privilege.
    const OPEN_FILES: &str = "/proc/self/fd";

    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = open(folder, flags, Mode::from(0o666)).ok()?;
        Path::new(OPEN_FILES).is_dir().then(|| file.into())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let source = format!("{OPEN_FILES}/{}", file.as_raw_fd());
        Ok(linkat(CWD, source, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{ErrorKind, File, Path, io};

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}
