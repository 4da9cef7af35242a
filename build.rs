//! The runtimes are embedded whole, so a file that is added to one must rebuild the binary.

fn main() {
    println!("cargo::rerun-if-changed=runtime-c");
    println!("cargo::rerun-if-changed=runtime-cuda");
}
