fn main() -> std::process::ExitCode {
    story_of_thought::main()
}
