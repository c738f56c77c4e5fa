//! The blocks that the command lends to the library.

use anyhow::{Result, anyhow};
use bytesize::ByteSize;
use posigram::Error;

/// The block that a learner gets without `--memory`. Only the part that it uses costs anything.
pub const CEILING: usize = 256 << 20;

/// The most that `--memory` may ask for.
const LARGEST: usize = 2 << 30;

/// Reads a size such as `16KiB`, for `--memory`.
pub fn parse_size(text: &str) -> Result<usize, String> {
    let size: ByteSize = text.parse().map_err(|_| "write a size such as 16KiB, 4MiB or 8192")?;
    let bytes = usize::try_from(size.as_u64()).ok().filter(|&bytes| bytes <= LARGEST);
    bytes.ok_or_else(|| format!("the most is {}", show_size(LARGEST)))
}

/// A size as people write it.
pub fn show_size(bytes: usize) -> String {
    ByteSize(bytes as u64).to_string()
}

/// A zeroed block of `bytes` bytes, whose pages the system hands out only when they are touched.
pub fn block(bytes: usize) -> Result<Vec<u32>> {
    bytemuck::allocation::try_zeroed_vec(bytes / 4)
        .map_err(|()| anyhow!("the system refuses {} of memory", show_size(bytes)))
}

/// Runs `work` in a block of `bytes` bytes, and again in a larger one for as long as it asks for that.
pub fn growing<T>(
    mut bytes: usize,
    mut work: impl FnMut(&mut [u32]) -> posigram::Result<T>,
) -> Result<T> {
    loop {
        match work(&mut block(bytes.next_multiple_of(4))?) {
            Err(Error::BlockTooSmall { needed }) if needed <= CEILING => bytes = needed,
            Err(Error::BlockTooSmall { .. }) => {
                return Err(anyhow!("that takes more than {} of memory", show_size(CEILING)));
            }
            outcome => return Ok(outcome?),
        }
    }
}

/// An error of a learner, with the flag to change if it lacks memory.
pub fn advise(error: Error) -> anyhow::Error {
    match error {
        Error::BlockTooSmall { needed } => {
            anyhow!("the memory is too small; pass --memory {}KiB or more", needed.div_ceil(1024))
        }
        Error::AutomatonDoesNotFit => anyhow!("{error}; pass a larger --memory"),
        Error::TooManyStates => anyhow!("{error}; pass a larger --max-states"),
        _ => error.into(),
    }
}
