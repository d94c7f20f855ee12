//! Starts the system's ssh, and says why it ended.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use model::{Failure, text};

use crate::hosts::Options;

/// It is set where ssh starts this program to ask for a password.
pub const ASKPASS_VARIABLE: &str = "TRACELANE_ASKPASS";

/// `program` is the user's own text for the far shell: a path, or what goes before `tracelane`.
fn remote_command(program: &str, threads: Option<usize>) -> String {
    const LAUNCHERS: [&str; 8] = ["srun", "salloc", "mpirun", "mpiexec", "aprun", "jsrun", "env", "nice"];
    let last_word = program.split_whitespace().last().unwrap_or_default();
    let name = last_word.rsplit('/').next().unwrap_or_default();
    let is_lone_path = last_word == program.trim() && last_word.contains('/') && !LAUNCHERS.contains(&name);
    let whole =
        if name.starts_with("tracelane") || is_lone_path { program.into() } else { format!("{program} tracelane") };
    format!("{} serve{}", whole.trim(), threads.map(|threads| format!(" --threads {threads}")).unwrap_or_default())
}

fn command(replacement: &str) -> Command {
    let words = if Path::new(replacement).is_file() {
        vec![replacement.into()]
    } else {
        shlex::split(replacement).unwrap_or_default()
    };
    let mut command = Command::new(words.first().map_or("ssh", String::as_str));
    match words.split_first() {
        Some((_, arguments)) => command.args(arguments),
        // A terminal would change the bytes, and a dead network would otherwise never be noticed.
        None => command.args(["-T", "-o", "RemoteCommand=none", "-o", "ServerAliveInterval=10", "--"]),
    };
    command
}

pub struct Ssh {
    pub child: Child,
    host: String,
    last_lines: Arc<Mutex<VecDeque<String>>>,
    listener: JoinHandle<()>,
}

/// Second factors give their instructions there, so a terminal sees it at once.
fn listen(errors: Option<ChildStderr>, last_lines: &Mutex<VecDeque<String>>) {
    const KEPT: usize = 3;
    const LONGEST_LINE: u64 = 1000;
    let Some(mut errors) = errors.map(BufReader::new) else { return };
    let mut bytes = Vec::new();
    while errors.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes).is_ok_and(|read| read > 0) {
        let line = text::printable(String::from_utf8_lossy(&bytes).trim_end()).into_owned();
        bytes.clear();
        if io::stderr().is_terminal() {
            eprintln!("{line}");
        }
        let mut last_lines = last_lines.lock().unwrap_or_else(PoisonError::into_inner);
        last_lines.extend((!line.is_empty()).then_some(line));
        if last_lines.len() > KEPT {
            last_lines.pop_front();
        }
    }
}

impl Ssh {
    pub fn start(host: &str, program: &str, options: &Options) -> Result<Ssh, Failure> {
        let mut command = command(&options.ssh);
        command.arg(host.replace(['[', ']'], "")).arg(remote_command(program, options.threads));
        let can_ask_itself = std::fs::File::open("/dev/tty").is_ok() || std::env::var_os("SSH_ASKPASS").is_some();
        if let Some(askpass) = options.askpass.as_ref().filter(|_| !can_ask_itself) {
            command.env("SSH_ASKPASS", askpass).env("SSH_ASKPASS_REQUIRE", "force").env(ASKPASS_VARIABLE, "1");
        }
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(|error| {
            let program = command.get_program().display();
            let message = format!("`{program}` cannot be started: {error}.\nInstall OpenSSH's client, or name another in TRACELANE_SSH.");
            Failure::CannotOpen { message }
        })?;
        let last_lines = Arc::<Mutex<VecDeque<String>>>::default();
        let errors = child.stderr.take();
        let lines = last_lines.clone();
        Ok(Ssh { child, host: host.into(), last_lines, listener: thread::spawn(move || listen(errors, &lines)) })
    }

    /// A shared connection may keep its pipes open, so this waits only briefly.
    fn await_end(&mut self) {
        let deadline = Instant::now() + Duration::from_secs(2);
        while Instant::now() < deadline && (matches!(self.child.try_wait(), Ok(None)) || !self.listener.is_finished()) {
            thread::sleep(Duration::from_millis(5));
        }
    }

    pub fn last_words(&mut self) -> String {
        self.await_end();
        let words = Vec::from(self.last_lines.lock().unwrap_or_else(PoisonError::into_inner).clone()).join(" ");
        if words.ends_with(char::is_alphanumeric) { format!("{words}.") } else { words }
    }

    /// For one whose output has ended with no greeting.
    pub fn why_it_failed(&mut self) -> Failure {
        const SSH_ITSELF: i32 = 255;
        const NOT_EXECUTABLE: i32 = 126;
        const NOT_FOUND: i32 = 127;
        let said = self.last_words();
        let status = self.child.try_wait().ok().flatten().and_then(|status| status.code());
        let host = &self.host;
        let message = match status {
            Some(SSH_ITSELF) if said.contains("Permission denied") => {
                format!(
                    "{host} refuses the login: {said}\nCheck the user's name and key, until `ssh {host}` works in a terminal."
                )
            }
            Some(SSH_ITSELF) => {
                let message = format!(
                    "ssh cannot reach {host}: {said}\nCheck the name and the network, until `ssh {host}` works in a terminal."
                );
                // Any other cause may mean another question for the user at each attempt.
                let may_pass = ["connect to host", "resolve hostname"].iter().any(|words| said.contains(words));
                return Failure::Disconnected { message, may_pass };
            }
            _ if matches!(status, Some(NOT_EXECUTABLE | NOT_FOUND))
                || said.contains("not found")
                || said.contains("No such file") =>
            {
                format!(
                    "tracelane cannot be started on {host}: {said}\nInstall it there; the build without the window is enough. If it is not on the \
                 PATH of a login without a terminal, give its path with --remote-program."
                )
            }
            _ => format!(
                "The program on {host} does not answer as `tracelane serve` does: {said}\nIt may be another version. Install this one there, \
                 or give its path with --remote-program."
            ),
        };
        Failure::CannotOpen { message }
    }
}

impl Drop for Ssh {
    fn drop(&mut self) {
        // The far side ends with its pipe, which has been closed. A moment lets what stands in for ssh follow it.
        let deadline = Instant::now() + Duration::from_millis(20);
        while Instant::now() < deadline && matches!(self.child.try_wait(), Ok(None)) {
            thread::sleep(Duration::from_millis(1));
        }
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remote_program_is_a_path_or_a_prefix() {
        for (program, expected) in [
            ("", "tracelane serve"),
            ("~/bin/viewer", "~/bin/viewer serve"),
            ("/usr/bin/srun", "/usr/bin/srun tracelane serve"),
            ("srun -p debug --chdir=/tmp", "srun -p debug --chdir=/tmp tracelane serve"),
            ("srun /opt/tracelane", "srun /opt/tracelane serve"),
        ] {
            assert_eq!(remote_command(program, None), expected);
        }
        assert_eq!(remote_command("srun", Some(32)), "srun tracelane serve --threads 32");
    }
}
