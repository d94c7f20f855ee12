//! Ends the process with status 1 and advice where it would otherwise abort, mostly for want of memory.
//!
//! Nothing on the way out allocates.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::CString;
use std::panic;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use crate::{mapping_guard, memory, output};

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Viewing,
    Indexing,
}

struct Window {
    wake: Box<dyn Fn() + Send + Sync>,
    /// Gets the message, for a window with no terminal to show it on.
    note: Option<CString>,
}

static WORK: OnceLock<Work> = OnceLock::new();
static WINDOW: OnceLock<Window> = OnceLock::new();
static IS_STOPPING: AtomicBool = AtomicBool::new(false);
static HAS_WINDOW_SAVED: AtomicBool = AtomicBool::new(false);
static SHORTENS_PANICS: AtomicBool = AtomicBool::new(false);
static UNFINISHED_SAVES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IS_STOPPER: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
    static IS_WINDOW: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// An allocator that never returns a failure.
pub struct Guarded<A>(pub A);

#[inline]
fn or_stop(block: *mut u8) -> *mut u8 {
    if block.is_null() { out_of_memory() } else { block }
}

// SAFETY: it passes every call on, with the caller's promises.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Guarded<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_stop(unsafe { self.0.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_stop(unsafe { self.0.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_stop(unsafe { self.0.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { self.0.dealloc(block, layout) }
    }
}

#[cold]
pub fn out_of_memory() -> ! {
    if memory::address_space_limit().is_some() {
        stop(
            "This needs more memory than `ulimit -v` lets the process map.\nRaise that limit. An index counts against it too.",
        );
    }
    out_of_resident_memory()
}

pub(crate) fn out_of_resident_memory() -> ! {
    stop(match WORK.get() {
        Some(Work::Indexing) => {
            "Indexing needs more memory than this process may take.\nRaise the job's limit, or spread the \
             work over more nodes with tracelane-mpi."
        }
        _ => {
            "This needs more memory than the process may take.\nRaise the job's limit. Or, if the archive \
             has no index yet, build one with `tracelane index`, which mostly needs less."
        }
    })
}

/// Call it first of all.
pub fn install(work: Work) {
    WORK.get_or_init(|| work);
    mapping_guard::install_handler();
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // These are the only ways in which the standard library and rayon say so.
        const NO_THREAD: [&str; 3] = ["failed to spawn thread", "alternative stack", "ThreadPoolBuildError"];
        if NO_THREAD.iter().any(|words| panic.payload_as_str().is_some_and(|message| message.contains(words))) {
            stop(
                "No thread can be started: this process is at its limit of memory or of threads.\nRaise `ulimit -v` or `ulimit -u`, \
                 or ask for fewer threads with RAYON_NUM_THREADS.",
            );
        }
        // A query that has read zeros from a lost index says so itself.
        match panic.location() {
            _ if mapping_guard::any_has_failed() => {}
            Some(place) if SHORTENS_PANICS.load(SeqCst) => {
                write(libc::STDERR_FILENO, &format!("tracelane: a check failed at {place}\n"))
            }
            _ => report(panic),
        }
    }));
    memory::prepare_for_limits();
}

pub fn shorten_panics() {
    SHORTENS_PANICS.store(true, SeqCst);
}

/// Gives the window on this thread the chance to save its settings first.
pub fn tell_window(wake: impl Fn() + Send + Sync + 'static, note: Option<&Path>) {
    IS_WINDOW.set(true);
    let note = note.and_then(|note| CString::new(note.as_os_str().as_encoded_bytes()).ok());
    WINDOW.get_or_init(|| Window { wake: Box::new(wake), note });
}

/// A window calls it in each frame. If the process is about to end, `save` runs, and it does not return.
pub fn save_if_stopping(save: impl FnOnce()) {
    if IS_STOPPING.load(SeqCst) {
        save();
        wait_for_the_end();
    }
}

/// While one lives, the process gives it a few seconds before it ends.
pub struct UnfinishedSave(());

impl UnfinishedSave {
    pub fn begin() -> Self {
        UNFINISHED_SAVES.fetch_add(1, SeqCst);
        UnfinishedSave(())
    }
}

impl Drop for UnfinishedSave {
    fn drop(&mut self) {
        UNFINISHED_SAVES.fetch_sub(1, SeqCst);
    }
}

fn wait_for_the_end() -> ! {
    HAS_WINDOW_SAVED.fetch_or(IS_WINDOW.get(), SeqCst);
    loop {
        thread::sleep(Duration::from_secs(1));
    }
}

fn write(descriptor: i32, text: &str) {
    // SAFETY: the pointer is to so many live bytes.
    unsafe { libc::write(descriptor, text.as_ptr().cast(), text.len()) };
}

fn let_window_save(window: &Window, message: &str) {
    const PATIENCE: Duration = Duration::from_secs(3);
    if let Some(note) = &window.note {
        // SAFETY: the path is a live C string.
        write(unsafe { libc::open(note.as_ptr(), libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC, 0o600) }, message);
    }
    if IS_WINDOW.get() {
        HAS_WINDOW_SAVED.store(true, SeqCst);
    } else {
        (window.wake)();
    }
    let started = Instant::now();
    while (!HAS_WINDOW_SAVED.load(SeqCst) || UNFINISHED_SAVES.load(SeqCst) > 0) && started.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(2));
    }
}

/// `message` names the cause, and on a second line what to try.
pub fn stop(message: &str) -> ! {
    // Waking the window may have run out of memory again.
    if !IS_STOPPER.get() {
        if IS_STOPPING.swap(true, SeqCst) {
            wait_for_the_end();
        }
        IS_STOPPER.set(true);
        for part in ["tracelane: ", message, "\n"] {
            write(libc::STDERR_FILENO, part);
        }
        output::delete_unfinished();
        if let Some(window) = WINDOW.get() {
            let_window_save(window, message);
        }
    }
    // SAFETY: it takes no pointer. Handlers that run at exit might wait for a thread that never goes on.
    unsafe { libc::_exit(1) }
}
