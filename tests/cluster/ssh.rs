//! `host:path`, through a real ssh.

use std::io::{self, Read};
use std::process::{Child, Stdio};

use super::sshd::Cluster;
use crate::commands::every_report::REPORTS;
use crate::commands::sandbox::{BINARY, Outcome, Sandbox};
use crate::processes::eventually;

#[test]
fn every_report_and_picture_is_the_same_from_afar() {
    let cluster = Cluster::start();
    for command in REPORTS {
        let remote = cluster.run(&command.replace(" run", " login:run"));
        remote.says(0, &[]);
        assert_eq!(remote.out.replace("login:", ""), cluster.far.run(command).out, "{command}");
    }
    assert_eq!(cluster.logged("commands").len(), REPORTS.len(), "a comparison logs in once");
    cluster.run("render inner:~/run -o a.svg --critical-path").says(0, &[]);
    cluster.far.run("render run -o b.svg --critical-path").says(0, &[]);
    assert_eq!(cluster.near.read("a.svg"), cluster.far.read("b.svg"));
}

#[test]
fn an_index_is_built_used_and_deleted_there() {
    let cluster = Cluster::start();
    assert!(cluster.run("index login:run --folder scratch").out.contains("login:"));
    assert_eq!([cluster.far.files_in("scratch").len(), cluster.near.files_in("scratch").len()], [1, 0]);
    let timings = cluster.run("findings login:run --timings").err;
    assert!(timings.contains("mapping index") && !timings.contains("definitions"), "{timings}");
    cluster.run("index login:run --delete").says(0, &[]);
    assert_eq!(cluster.far.files_in("scratch").len(), 0);
}

#[test]
fn a_path_reaches_no_shell_and_a_host_is_no_option() {
    let cluster = Cluster::start();
    let name = "it's \"$(echo >touched)\"; a:b";
    std::fs::rename(cluster.far.path("run"), cluster.far.path(name)).unwrap();
    let info = Outcome::of(cluster.command().args(["info", &format!("login:{name}"), "--format", "json"]));
    assert_eq!(info.json()["messages"], 98);
    cluster.run("info -- -oPort=1:run").says(1, &["refused", "dash"]);
    synthetic::medley().write(&cluster.near.path("login:run")).unwrap();
    cluster.run("info login:run").says(0, &[]);
    assert_eq!(cluster.logged("commands"), ["tracelane serve"]);
}

#[test]
fn each_way_of_failing_says_what_to_do() {
    let cluster = Cluster::start();
    cluster.run("info stranger:run").says(1, &["refuses the login", "ssh stranger"]);
    cluster.run("info login:nothing").says(1, &["On login", "nothing"]);
    cluster.far.put_script("bin/tracelane", "echo; echo tracelane serves protocol 9.9-0; read -r line");
    cluster.run("info login:run").says(1, &["another version: 9.9-0", "--remote-program"]);
    cluster.far.put_script("bin/tracelane", "echo 'error: unexpected argument' >&2; exit 2");
    cluster.run("info login:run").says(1, &["another version", "unexpected argument"]);
    std::fs::remove_file(cluster.far.path("bin/tracelane")).unwrap();
    cluster.run("info login:run").says(1, &["cannot be started on login", "--remote-program"]);
    std::fs::remove_file(cluster.near.path("bin/ssh")).unwrap();
    cluster.run("info login:run").says(1, &["`ssh` cannot be started", "TRACELANE_SSH"]);
}

#[test]
fn a_program_that_worked_is_remembered_for_its_host() {
    let cluster = Cluster::start();
    cluster.far.put_script("bin/srun", "exec \"$@\"");
    cluster.run("info login:run --remote-program srun --threads 3").says(0, &[]);
    cluster.run("info login:run --remote-program /no/where").says(1, &["cannot be started"]);
    cluster.run("info login:run").says(0, &[]);
    cluster.run("info inner:run").says(0, &[]);
    assert_eq!(
        cluster.logged("commands"),
        ["srun tracelane serve --threads 3", "/no/where serve", "srun tracelane serve", "tracelane serve"]
    );
}

/// An export that its full pipe holds up, and the process id of its server.
fn stalled_export(cluster: &Cluster) -> (Child, u32) {
    synthetic::tangle(3, 400_000).write(&cluster.far.path("long")).unwrap();
    let mut export = cluster.command();
    let mut export =
        export.args(["export", "login:long", "-o", "-"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    export.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    (export, cluster.logged("servers")[0].parse().unwrap())
}

#[test]
fn the_server_ends_with_its_pipe() {
    let cluster = Cluster::start();
    let (mut export, server) = stalled_export(&cluster);
    export.kill().unwrap();
    export.wait().unwrap();
    // In a container nothing may reap it.
    let runs =
        || std::fs::read_to_string(format!("/proc/{server}/status")).is_ok_and(|status| !status.contains("zombie"));
    eventually("the server's end", || (!runs()).then_some(()));
}

#[test]
fn a_report_that_loses_its_connection_does_not_pass_as_whole() {
    let cluster = Cluster::start();
    let (mut export, server) = stalled_export(&cluster);
    Outcome::of(cluster.far.command("sh").args(["-c", &format!("kill -9 {server}")])).says(0, &[]);
    io::copy(export.stdout.as_mut().unwrap(), &mut io::sink()).unwrap();
    Outcome::from(export.wait_with_output().unwrap()).says(1, &["connection to login is lost", "Try again"]);
}

#[test]
fn what_replaces_ssh_gets_the_host_and_the_command_last() {
    let sandbox = Sandbox::with_example();
    sandbox.put_script("my ssh", &format!("printf '%s|' \"$@\" >arguments; exec '{BINARY}' serve"));
    Outcome::of(sandbox.command(BINARY).args(["info", "me@far:run"]).env("TRACELANE_SSH", "'./my ssh' -p 22"))
        .says(0, &[]);
    assert_eq!(sandbox.read("arguments"), b"-p|22|me@far|tracelane serve|");
}
