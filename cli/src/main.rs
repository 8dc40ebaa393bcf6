fn main() -> std::process::ExitCode {
    scd2_cli::main(std::env::args_os().collect()).into()
}
