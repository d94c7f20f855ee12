//! A folder that goes away however this process ends.

use std::ffi::CString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub struct TemporaryFolder {
    path: PathBuf,
    /// It deletes the folder once its input ends, as that does even if this process is killed.
    janitor: Child,
}

impl TemporaryFolder {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("tracelane-").tempdir_in(std::env::temp_dir().canonicalize()?)?;
        let mut janitor = Command::new("/bin/sh");
        janitor.args(["-c", "read -r line; command -p rm -rf -- \"$1\"", "tracelane"]).arg(folder.path());
        // In a group of its own, Ctrl+C does not reach it.
        janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        Ok(TemporaryFolder { janitor: janitor.spawn()?, path: folder.keep() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn free_bytes(&self) -> io::Result<u64> {
        let path = CString::new(self.path.as_os_str().as_encoded_bytes())?;
        // SAFETY: zeros are a valid `statvfs`, and both pointers are to live values.
        let facts = unsafe {
            let mut facts = std::mem::zeroed::<libc::statvfs>();
            (libc::statvfs(path.as_ptr(), &mut facts) == 0).then_some(facts)
        };
        let facts = facts.ok_or_else(io::Error::last_os_error)?;
        Ok(u64::try_from(u128::from(facts.f_bavail) * u128::from(facts.f_frsize)).unwrap_or(u64::MAX))
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        // This closes its input first.
        _ = self.janitor.wait();
    }
}
