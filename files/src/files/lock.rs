//! Making runs take turns at a file that each reads and then replaces.

use std::fs::File;
use std::io;
use std::path::Path;

/// A turn at a file. It ends when this is dropped or the process ends, and leaves nothing behind.
#[derive(Debug)]
pub struct Lock {
    _held: File,
}

impl Lock {
    /// Waits for a turn at `path`, and calls `waiting` once if that takes time.
    pub(super) fn take(path: &Path, waiting: impl FnOnce()) -> io::Result<Self> {
        let mut waiting = Some(waiting);
        let held = acquire(path, || waiting.take().into_iter().for_each(|tell| tell()))?;
        Ok(Self { _held: held })
    }
}

/// Locks the file or, while there is none, its folder.
#[cfg(unix)]
fn acquire(path: &Path, mut before_waiting: impl FnMut()) -> io::Result<File> {
    use rustix::fs::{FlockOperation, flock};
    use rustix::io::retry_on_intr;
    use same_file::Handle;

    let open = || match File::options().read(true).write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            File::open(path.parent().unwrap_or(path))
        }
        file => file,
    };
    loop {
        let file = open()?;
        if flock(&file, FlockOperation::NonBlockingLockExclusive).is_err() {
            before_waiting();
            retry_on_intr(|| flock(&file, FlockOperation::LockExclusive))?;
        }
        // The run before this one may have made or replaced the file.
        if Handle::from_file(file.try_clone()?)? == Handle::from_file(open()?)? {
            return Ok(file);
        }
    }
}

/// Opens a file beside it that cannot be shared, and that vanishes when it is closed.
#[cfg(windows)]
fn acquire(path: &Path, mut before_waiting: impl FnMut()) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const ERROR_SHARING_VIOLATION: i32 = 32;

    let mut name = path.as_os_str().to_owned();
    name.push(".lock");
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    loop {
        match options.open(&name) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => before_waiting(),
            file => return file,
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
}
