/// A third of a large file's translation went on the system's `malloc`. This replaces it for tree-sitter too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    targetdp_cc::driver::main()
}
