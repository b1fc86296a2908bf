//! The `rlisp` command.

fn main() -> std::process::ExitCode {
    rlisp::run_command_line()
}
