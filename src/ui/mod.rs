//! The window: a thin front end. Its thread never waits, and does nothing in proportion to the events.

mod actions;
mod analyst;
mod app;
mod bench;
mod canvas;
mod comparison;
mod dialogs;
mod errands;
mod job;
mod menus;
mod pages;
mod panels;
mod sidebar;
mod steps;
mod stopwatch;
mod style;
mod timeline;
mod toolbar;
mod trust;
mod widgets;
mod workbench;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use eframe::egui;
use resvg::{tiny_skia, usvg};

use crate::opening::{Source, ViewOptions, Way};
use crate::settings::Store;
use app::App;

/// Runs the window until it is closed. The error says why there can be none.
pub fn run(
    source: Option<Source>,
    way: Way,
    options: ViewOptions,
    second: Option<Source>,
    timings: bool,
) -> Result<(), String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !cfg!(target_os = "macos") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err("There is no display to open a window on. Over ssh, log in with `ssh -X`.".into());
    }
    let store = Store::of_user();
    let size = store.settings.preferences.window_size.map(|side| side.clamp(400.0, 8000.0));
    let mut viewport = egui::ViewportBuilder::default()
        .with_app_id("tracelane")
        .with_inner_size(size)
        .with_min_inner_size([640.0, 420.0]);
    viewport.icon = icon().map(Arc::new);
    // Dithering costs a software renderer time on every pixel, and flat colours don't need it.
    let native = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };

    // winit panics where the X server lacks an extension or a library is missing. Until the window stands, that is advice.
    let has_started = Arc::new(AtomicBool::new(false));
    let (report_panic, started) = (panic::take_hook(), has_started.clone());
    panic::set_hook(Box::new(move |panic| {
        if started.load(Relaxed) {
            report_panic(panic)
        }
    }));
    let create: eframe::AppCreator = Box::new(|creation| {
        has_started.store(true, Relaxed);
        let mut app = App::new(&creation.egui_ctx, store, crate::index::cache_folder(), true);
        (app.stopwatch.is_on, app.to_compare) = (timings, second);
        source.into_iter().for_each(|source| app.open_by(source, way.clone(), options.clone()));
        Ok(Box::new(app))
    });
    let cause = match panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("tracelane", native, create))) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) => error.to_string(),
        Err(payload) if has_started.load(Relaxed) => panic::resume_unwind(payload),
        Err(payload) => job::panic_text(&*payload),
    };
    // winit starts its errors with the path of its own source file.
    let cause =
        cause.rsplit_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&*cause, |(_, message)| message);
    Err(format!(
        "The window cannot be opened: {cause}.\nCheck that DISPLAY names a running X server with XInput2, RandR and OpenGL, and that \
         libxkbcommon-x11 and libGL are installed. Over ssh or VNC, try LIBGL_ALWAYS_SOFTWARE=1."
    ))
}

fn icon() -> Option<egui::IconData> {
    let tree =
        usvg::Tree::from_str(include_str!("../../assets/tracelane.svg"), &Default::default(), &Default::default())
            .ok()?;
    let (width, height) = tree.size().to_int_size().dimensions();
    let mut pixels = tiny_skia::Pixmap::new(width, height)?;
    resvg::render(&tree, tiny_skia::Transform::default(), &mut pixels.as_mut());
    Some(egui::IconData { rgba: pixels.take_demultiplied(), width, height })
}

#[cfg(test)]
mod tests;
