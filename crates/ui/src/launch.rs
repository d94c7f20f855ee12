//! Opening the window, or saying why there can be none.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use eframe::egui;
use model::query::{Access, Input};
use model::{Connect, ViewOptions};
use resvg::{tiny_skia, usvg};

use crate::app::App;
use crate::dialogs::FileDialogs;
use crate::session::Origin;
use crate::settings::{Preferences, SettingsStore};
use crate::work::panic_text;

pub struct Launch {
    pub connect: Connect,
    /// Without one, the window shows its start page.
    pub input: Option<Input>,
    pub access: Access,
    pub options: ViewOptions,
    /// The run to compare with.
    pub second: Option<Input>,
    pub shows_timings: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error("There is no display to open a window on. Over ssh, log in with `ssh -X`.")]
    NoDisplay,
    #[error(
        "The window cannot be opened: {cause}.\nCheck that DISPLAY names a running X server with XInput2, RandR and \
         OpenGL, and that libxkbcommon-x11 and libGL are installed. Over ssh or VNC, try LIBGL_ALWAYS_SOFTWARE=1."
    )]
    CannotOpen { cause: String },
}

/// Runs the window until it is closed.
pub fn run(launch: Launch) -> Result<(), WindowError> {
    if !has_display() {
        return Err(WindowError::NoDisplay);
    }
    let store = SettingsStore::open(platform::folders::configuration());
    let options = native_options(&store.settings.preferences);
    // winit panics where the X server lacks an extension or a library is missing. Until the window stands, that is advice.
    let has_started = Arc::new(AtomicBool::new(false));
    silence_panics_until(has_started.clone());
    let create: eframe::AppCreator = Box::new(|creation| {
        has_started.store(true, Relaxed);
        Ok(Box::new(start(&creation.egui_ctx, store, launch)))
    });
    let cause = match panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("tracelane", options, create))) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) => error.to_string(),
        Err(payload) if has_started.load(Relaxed) => panic::resume_unwind(payload),
        Err(payload) => panic_text(&*payload),
    };
    Err(WindowError::CannotOpen { cause: without_source_file(&cause).into() })
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

fn native_options(preferences: &Preferences) -> eframe::NativeOptions {
    let mut viewport = egui::ViewportBuilder::default()
        .with_app_id("tracelane")
        .with_inner_size(preferences.window_size.map(|side| side.clamp(400.0, 8000.0)))
        .with_min_inner_size([640.0, 420.0]);
    viewport.icon = icon().map(Arc::new);
    // Dithering costs a software renderer time on every pixel, and flat colours don't need it.
    eframe::NativeOptions { viewport, dithering: false, ..Default::default() }
}

fn icon() -> Option<egui::IconData> {
    const SVG: &str = include_str!("../../../assets/tracelane.svg");
    let tree = usvg::Tree::from_str(SVG, &Default::default(), &Default::default()).ok()?;
    let size = tree.size().to_int_size();
    let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height())?;
    resvg::render(&tree, tiny_skia::Transform::default(), &mut pixels.as_mut());
    Some(egui::IconData { rgba: pixels.take_demultiplied(), width: size.width(), height: size.height() })
}

fn silence_panics_until(has_started: Arc<AtomicBool>) {
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if has_started.load(Relaxed) {
            report_panic(panic)
        }
    }));
}

fn start(context: &egui::Context, store: SettingsStore, launch: Launch) -> App {
    let waker = context.clone();
    platform::fatal::tell_window(move || waker.request_repaint(), store.note_for_next_window().as_deref());
    let mut app = App::new(context, store, launch.connect, FileDialogs::Native);
    app.stopwatch.is_on = launch.shows_timings;
    app.to_compare = launch.second;
    if let Some(input) = launch.input {
        app.open(Origin { input, access: launch.access, options: launch.options });
    }
    app
}

/// winit starts its errors with the path of its own source file.
fn without_source_file(error: &str) -> &str {
    let message = error.rsplit_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
    message.map_or(error, |(_, message)| message)
}
