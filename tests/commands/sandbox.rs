//! Runs the real binary on archives in a temporary folder.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Output};

pub const BINARY: &str = env!("CARGO_BIN_EXE_tracelane");

pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Outcome {
            code: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        assert_eq!(self.code, Some(0), "{}", self.err);
        serde_json::from_str(&self.out).unwrap()
    }

    /// Checks the exit status, and that standard error has all of `words` and none of libotf2's own.
    #[track_caller]
    pub fn says(&self, code: i32, words: &[&str]) {
        let has_words = words.iter().all(|word| self.err.contains(word)) && !self.err.contains("[OTF2]");
        assert!(
            self.code == Some(code) && has_words,
            "wanted {code} and {words:?}, got {:?}:\n{}",
            self.code,
            self.err
        );
    }
}

pub struct Sandbox {
    folder: tempfile::TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        Sandbox { folder: tempfile::tempdir().unwrap() }
    }

    /// With the example in the folder `run`.
    pub fn with_example() -> Self {
        let sandbox = Sandbox::new();
        synthetic::example().write(&sandbox.path("run")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn put_script(&self, name: &str, lines: &str) {
        // A file that this process has open for writing cannot be run, and another test's fork may keep it open.
        self.put(&format!("{name}.text"), format!("#!/bin/sh\n{lines}\n"));
        Outcome::of(self.command("install").args([&format!("{name}.text"), name])).says(0, &[]);
    }

    pub fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        std::fs::read_dir(self.path(folder)).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    /// For the archive `run`.
    pub fn uses_index(&self) -> bool {
        !self.run("info run --timings").err.contains("definitions")
    }

    /// With no display, and none of the user's own files.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("XDG_CONFIG_HOME", self.path("config")).env("XDG_CACHE_HOME", self.path("cache"));
        command.env_remove("TRACELANE_SSH").env("TRACELANE_RELAY_MS", crate::RELAY_MS);
        command
    }

    /// Runs tracelane with arguments that spaces separate.
    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(self.command(BINARY).args(arguments.split_whitespace()))
    }
}
