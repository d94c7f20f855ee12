use std::fs;

use eframe::egui::Key;
use serde_json::json;

use super::driver::Window;

/// Three steps of 100 µs. In each, a kernel starts 30 µs after its launch.
fn window_on_three_steps() -> Window {
    let mut events = Vec::new();
    for step in 0..3 {
        for (category, name, pid, start, length) in [
            ("user_annotation", format!("ProfilerStep#{step}"), 9, 0, 100),
            ("cpu_op", "aten::mm".into(), 9, 10, 30),
            ("cuda_runtime", "cudaLaunchKernel".into(), 9, 20, 15),
            ("kernel", "gemm".into(), 0, 50, 40),
        ] {
            let args = json!({"correlation": step + 1});
            events.push(json!({"ph": "X", "cat": category, "name": name, "pid": pid, "tid": 9, "ts": 100 * step + start, "dur": length, "args": args}));
        }
    }
    let mut window = Window::empty();
    fs::write(window.path("rank.json"), json!({"traceEvents": events}).to_string()).unwrap();
    window.open(window.path("rank.json"), Default::default());
    window
}

#[test]
fn either_end_of_a_launch_leads_to_the_other() {
    let mut window = window_on_three_steps();
    window.click_at(window.lane_point(0.23, 1));
    assert!(window.shows("cudaLaunchKernel in aten::mm") && window.shows("30.0 µs"));
    window.press(Key::OpenBracket);
    assert_eq!(window.selected_function(), "cudaLaunchKernel");
    window.press(Key::CloseBracket);
    assert_eq!(window.selected_function(), "gemm");
    window.open_tab("GPUs");
    window.click("Kernels by launcher");
    assert!(window.shows("gemm, aten::mm, 3, 120 µs, 30.0 µs"));
}

#[test]
fn keys_go_from_step_to_step() {
    let mut window = window_on_three_steps();
    for (key, range) in [(Key::Period, [0, 33]), (Key::Period, [33, 67]), (Key::Comma, [0, 33])] {
        window.press(key);
        assert_eq!(window.range(), range);
    }
}

#[test]
fn a_folder_of_archives_is_offered_as_one_run() {
    let mut window = Window::empty();
    for name in ["all/a", "all/b"] {
        window.write(&crate::archives::three_calls(1), name);
    }
    window.open(window.path("all"), Default::default());
    window.click("Open all as one run");
    assert_eq!(window.view().catalogue().processes.len(), 2);
}
