fn main() -> std::process::ExitCode {
    tracelane::run()
}
