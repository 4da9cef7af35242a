fn main() -> std::process::ExitCode {
    targetdp_cc::driver::main()
}
