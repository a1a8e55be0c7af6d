fn main() -> std::process::ExitCode {
    laggard::cli::main(std::env::args_os()).into()
}
