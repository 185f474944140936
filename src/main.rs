fn main() -> std::process::ExitCode {
    base::ending::watch_signals();
    elfwright::run(std::env::args_os())
}
