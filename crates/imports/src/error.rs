//! Why such a trace cannot be opened. Each message names the cause, then what to do.

use std::io;
use std::path::PathBuf;

use store::build::BuildError;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("{0} cannot be read: {1}.\nCheck its permissions, or copy it again.")]
    Unreadable(PathBuf, io::Error),
    #[error(
        "{0} holds no events that tracelane reads.\nIt opens OTF2 archives, Chrome or PyTorch JSON with `traceEvents`, \
         and what `nsys export --type sqlite` writes."
    )]
    NoTrace(PathBuf),
    #[error(
        "{0} is in Nsight Systems' closed format.\nConvert it with `nsys export --type sqlite {word}`, and open the .sqlite file.",
        word = shell_word(.0)
    )]
    NsightReport(PathBuf),
    #[error(
        "{0} is a rocpd database.\nConvert it with `rocpd convert -i {word} --output-format otf2`, and open the .otf2 file.",
        word = shell_word(.0)
    )]
    Rocpd(PathBuf),
    #[error("{0} cannot be read as an export of Nsight Systems: {1}.\nCopy it again, or export it again.")]
    Database(PathBuf, rusqlite::Error),
    #[error(
        "{0} and {1} are both rank {2}, but not of one run.\nOpen one of them, or put each run in a folder of its own."
    )]
    SeveralRuns(PathBuf, PathBuf, u32),
    #[error(transparent)]
    Build(#[from] BuildError),
}

/// People paste these commands.
fn shell_word(path: &std::path::Path) -> String {
    shlex::try_quote(&path.to_string_lossy()).map_or_else(|_| "FILE".into(), Into::into)
}
