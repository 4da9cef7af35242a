//! The runtime's headers, from which the translator learns the API's names and copies declarations.

use std::sync::LazyLock;

use crate::source::{Source, lexer};

pub(super) const API: &str = include_str!("../../runtime-c/targetdp/api.h");
pub(super) const DEVICES: &str = include_str!("../../runtime-c/targetdp/devices.h");
pub(super) const CALLS: &str = include_str!("../../runtime-c/targetdp/calls.h");
pub(super) const LOWERED: &str = include_str!("../../runtime-c/targetdp/lowered.h");
pub(super) const OFFLOAD: &str = include_str!("../../runtime-c/targetdp/offload.h");
pub(super) const CHECKED: &str = include_str!("../../runtime-c/targetdp/checked.h");
pub(super) const OPENACC: &str = include_str!("../../runtime-c/openacc.h");
pub(super) const ACCEL: &str = include_str!("../../runtime-c/accel.h");
pub(super) const VECTORS: &str = include_str!("../../runtime-c/targetdp/vectors.h");
pub(super) const WALK: &str = include_str!("../../runtime-c/targetdp/walk.h");
pub(super) const LAUNCH: &str = include_str!("../../runtime-cuda/targetdp/launch.h");
pub(super) const LIBRARY: &str = include_str!("../../runtime-cuda/targetdp/library.cuh");
pub(super) const DEVICE: &str = include_str!("../../runtime-cuda/targetdp/device.cuh");

/// The names of the API's calls and types, in alphabetical order.
pub fn function_names() -> &'static [&'static str] {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let is_api = |name: &&str| {
            !name.starts_with("tdp")
                && name.to_lowercase().contains("target")
                && !name.trim_end_matches("_t").contains('_')
        };
        let mut names: Vec<&str> =
            [API, DEVICES, CALLS].into_iter().flat_map(lexer::identifiers).filter(is_api).collect();
        names.sort_unstable();
        names.dedup();
        names
    });
    &NAMES
}

/// Whether a token comes from our own declarations.
pub fn is_ours(source: &Source, token: usize) -> bool {
    let (file, _) = source.file_and_line(token);
    file.ends_with("targetdp/api.h") || file.ends_with("targetdp/devices.h")
}
