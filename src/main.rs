use platform::fatal::Guarded;
use platform::frugal::Frugal;

/// It keeps its heap on huge pages, which fault in several times faster than glibc's small ones.
#[global_allocator]
static ALLOCATOR: Guarded<Frugal<mimalloc::MiMalloc>> = Guarded(Frugal(mimalloc::MiMalloc));

fn main() -> std::process::ExitCode {
    tracelane::run()
}
