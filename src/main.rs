fn main() -> std::process::ExitCode {
    elfwright::run(std::env::args_os())
}
