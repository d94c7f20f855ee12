//! `host:path`, as scp reads it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use model::{Failure, SourcePath, text};

#[derive(Debug, PartialEq)]
pub struct Address {
    /// With its user, and an IPv6 address in its brackets.
    pub host: String,
    pub path: SourcePath,
}

impl Address {
    /// Nothing for a local path. One that exists is local, whatever it looks like.
    pub fn of(given: &Path) -> Result<Option<Address>, Failure> {
        let bytes = given.as_os_str().as_bytes();
        let before_slash = bytes.split(|&byte| byte == b'/').next().unwrap_or_default();
        let after_brackets = before_slash.windows(2).position(|pair| pair == b"]:").map(|bracket| bracket + 1);
        let colon = after_brackets.or(before_slash.iter().position(|&byte| byte == b':')).filter(|&colon| colon > 0);
        let Some(colon) = colon.filter(|_| given.symlink_metadata().is_err()) else { return Ok(None) };
        let host = String::from_utf8_lossy(&bytes[..colon]).into_owned();
        // ssh may hand a host to a shell, in a ProxyCommand.
        let is_plain = |character: char| character.is_alphanumeric() || "._-@[]:+%".contains(character);
        if host.split('@').any(|part| part.trim_start_matches('[').starts_with('-')) || !host.chars().all(is_plain) {
            let message = format!(
                "{} is no file here, and `{}` is refused as a host's name.\nWrite [user@]host:path, with a host that does not start with a dash.",
                given.display(),
                text::shortened(&host, 80)
            );
            return Err(Failure::CannotOpen { message });
        }
        let path = if colon + 1 == bytes.len() { b"." } else { &bytes[colon + 1..] };
        Ok(Some(Address { host, path: Path::new(OsStr::from_bytes(path)).into() }))
    }
}

pub fn on_host(host: &str, path: &SourcePath) -> SourcePath {
    let mut whole = OsString::from(format!("{host}:"));
    whole.push(path.as_os_str());
    PathBuf::from(whole).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colon_before_any_slash_makes_a_host() {
        let parts =
            |given: &str| Address::of(Path::new(given)).map(|address| address.map(|to| [to.host, to.path.to_string()]));
        assert_eq!(parts("me@login:/a b/c:d"), Ok(Some(["me@login".into(), "/a b/c:d".into()])));
        assert_eq!(parts("[::1]:run"), Ok(Some(["[::1]".into(), "run".into()])));
        assert_eq!(parts("login:"), Ok(Some(["login".into(), ".".into()])));
        for local in ["./a:b", "/a:b", ":a", "run"] {
            assert_eq!(parts(local), Ok(None));
        }
        for refused in ["-oProxyCommand=x:run", "me@-o:run", "[-o]:run", "a;b:run", "a b:run"] {
            assert!(parts(refused).is_err(), "{refused}");
        }
    }
}
