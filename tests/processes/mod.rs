//! Programs that run beside a test.

use std::process::Child;
use std::time::Duration;

pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Repeats `attempt` until it gives something. The number of attempts only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let found = (0..2400).find_map(|_| {
        std::thread::sleep(Duration::from_millis(50));
        attempt()
    });
    found.unwrap_or_else(|| panic!("{what} never happened"))
}
