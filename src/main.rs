use platform::fatal::Guarded;

/// It keeps its heap on huge pages, which fault in several times faster than glibc's small ones.
#[global_allocator]
static ALLOCATOR: Guarded<mimalloc::MiMalloc> = Guarded(mimalloc::MiMalloc);

fn main() -> std::process::ExitCode {
    tracelane::run()
}
