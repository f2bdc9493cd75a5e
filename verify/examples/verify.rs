//! An example and not a binary: `cargo install --git URL` refuses a repository in which two packages have one.

fn main() -> std::process::ExitCode {
    verify::main()
}
