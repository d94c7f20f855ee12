//! A real sshd on loopback, with keys of its own. To its client it is `login`, or `inner` through itself as a jump host.

use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;

use crate::commands::sandbox::{BINARY, Outcome, Sandbox};
use crate::processes::{Running, eventually};

pub struct Cluster {
    /// The far side's home, in which `bin` is the only folder on the PATH.
    pub far: Sandbox,
    pub near: Sandbox,
    _server: Running,
}

/// Nothing if another process has taken the port meanwhile.
fn start_on(port: u16, far: &Sandbox) -> Option<Running> {
    let home = far.path("").display().to_string();
    far.put(
        "sshd_config",
        format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {home}/host_key\nAuthorizedKeysFile {home}/authorized_keys\nPidFile none\n\
             StrictModes no\nUsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n\
             PermitOpen 127.0.0.1:{port}\nSetEnv HOME={home}\nForceCommand {home}/login\n"
        ),
    );
    let log = far.path(&format!("{port}.log"));
    let server = far.command("/usr/sbin/sshd").arg("-Df").arg(far.path("sshd_config")).arg("-E").arg(&log).spawn();
    let mut server = Running(server.expect("`make test` installs sshd"));
    let listens = eventually("sshd's start", || {
        let said = std::fs::read_to_string(&log).unwrap_or_default();
        if server.0.try_wait().unwrap().is_none() {
            return said.contains("listening").then_some(true);
        }
        assert!(said.contains("already in use"), "{said}");
        Some(false)
    });
    listens.then_some(server)
}

impl Cluster {
    pub fn start() -> Self {
        let far = Sandbox::with_example();
        let near = Sandbox::new();
        for key in [far.path("host_key"), near.path("key"), near.path("other_key")] {
            Outcome::of(Command::new("ssh-keygen").args(["-qt", "ed25519", "-N", "", "-f"]).arg(key)).says(0, &[]);
        }
        far.put("authorized_keys", near.read("key.pub"));
        far.put_script("bin/tracelane", &format!("echo $$ >>servers; exec '{BINARY}' \"$@\""));
        far.put_script(
            "login",
            r#"printf 'Welcome\n\377\033[1m and no end of line'; echo 'Your quota is full' >&2
            cd "$HOME"; echo "$SSH_ORIGINAL_COMMAND" >>commands; PATH=$HOME/bin exec /bin/sh -c "$SSH_ORIGINAL_COMMAND""#,
        );
        // An sshd that runs as root insists on it, and only its service makes it.
        _ = std::fs::create_dir_all("/run/sshd");
        let (port, server) = eventually("a free port", || {
            let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
            Some((port, start_on(port, &far)?))
        });

        let here = near.path("").display().to_string();
        near.put("known_hosts", [b"cluster ", &far.read("host_key.pub")[..]].concat());
        near.put(
            "ssh_config",
            format!(
                "Host inner\n ProxyJump login\nHost stranger\n IdentityFile {here}/other_key\nHost * !stranger\n IdentityFile {here}/key\n\
                 Host *\n HostName 127.0.0.1\n Port {port}\n HostKeyAlias cluster\n UserKnownHostsFile {here}/known_hosts\n\
                 IdentitiesOnly yes\n IdentityAgent none\n BatchMode yes\n KexAlgorithms curve25519-sha256\n RequestTTY force\n"
            ),
        );
        near.put_script("bin/ssh", &format!("exec /usr/bin/ssh -F {here}/ssh_config \"$@\""));
        Cluster { far, near, _server: server }
    }

    pub fn command(&self) -> Command {
        let mut command = self.near.command(BINARY);
        command.env("PATH", self.near.path("bin"));
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(self.command().args(arguments.split_whitespace()))
    }

    /// `commands` has what each login was told to run, and `servers` each one's process id.
    pub fn logged(&self, file: &str) -> Vec<String> {
        std::fs::read_to_string(self.far.path(file)).unwrap_or_default().lines().map(String::from).collect()
    }
}
