//! Builds a unified program's runtime from those of the CPU and of CUDA.
//!
//! The names that both targets define are the target interface, so nothing lists it. Each target's copy of
//! `tdp_NAME` is renamed, and for the common code `tdp_NAME` becomes `(*tdp_chosen_NAME())`, as `errno` is
//! defined. That suits declarations as well as uses, and constants as well as functions.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::{runtime, units};
use crate::Target;
use crate::driver::cache::fingerprint;
use crate::driver::cleanup::Temporary;
use crate::driver::context::Context;
use crate::driver::cuda::Architectures;
use crate::driver::process::{Command, joined};
use crate::driver::report::Result;

/// What `runtime-c/unified/forward.h` needs.
pub const FORWARDING_FLAGS: [&str; 2] = ["-fno-optimize-sibling-calls", "-fno-sanitize=undefined"];

/// One target's own members of its archive.
struct Side {
    target: Target,
    archive: PathBuf,
    members: Vec<OsString>,
}

pub fn archive(context: &Context, architectures: &Architectures, folder: &Temporary) -> Result<PathBuf> {
    let cache = context.cache()?;
    let side = |target, architectures, sources: Vec<PathBuf>| -> Result<Side> {
        let members = sources.iter().map(|source| runtime::member_name(source)).collect();
        Ok(Side { target, archive: runtime::archive(context, target, architectures, folder)?, members })
    };
    let sides = [
        side(Target::Cpu, None, cache.sources("runtime-c/cpu", "c"))?,
        side(Target::Cuda, Some(architectures), cache.sources("runtime-cuda", "cu"))?,
    ];
    // Their names stand for the compilers and the flags.
    let key = fingerprint(sides.iter().filter_map(|side| Some(side.archive.file_name()?.as_encoded_bytes())));
    let name = format!("libtargetdp-unified-{key}.a");
    cache.get_or_build(&name, || {
        let [of_cpu, of_cuda] = sides.each_ref().map(Side::definitions);
        let interface: Vec<&str> =
            of_cpu.intersection(&of_cuda).filter_map(|it| it.strip_prefix("tdp_")).collect();
        let mut renamed = Vec::new();
        for side in &sides {
            renamed.extend(side.renamed(&interface, folder)?);
        }
        let compile = runtime::c_compiler(context, Target::Unified)?;
        let redirections: Vec<_> =
            interface.iter().map(|it| format!("-Dtdp_{it}=(*tdp_chosen_{it}())")).collect();
        let list = |macro_name: &str, is_listed: fn(&str) -> bool| {
            let names = interface.iter().filter(|it| is_listed(&format!("tdp_{it}")));
            format!("-D{macro_name}(X)={}", names.map(|it| format!(" X({it})")).collect::<String>())
        };
        let lists = [list("TDP_INTERFACE", |_| true), list("TDP_PUBLIC_INTERFACE", units::is_runtime_name)];
        let common = cache.sources("runtime-c/common", "c").into_iter();
        let own = cache.sources("runtime-c/unified", "c").into_iter();
        let jobs = (common.map(|source| compile().args(&redirections).arg(source)))
            .chain(own.map(|source| compile().args(&lists).args(FORWARDING_FLAGS).arg(source)));
        runtime::build(jobs.collect(), &renamed, &name, folder)
    })
}

impl Side {
    fn objects(&self, archive: &Path) -> impl Iterator<Item = (&OsString, Vec<u8>)> {
        units::read(archive).into_iter().filter_map(|unit| {
            let is_it = |name: &&OsString| unit.name.ends_with(&format!("({})", name.display()));
            Some((self.members.iter().find(is_it)?, unit.contents()?))
        })
    }

    fn definitions(&self) -> IndexSet<String> {
        self.objects(&self.archive).flat_map(|(_, object)| units::global_names(&object, true)).collect()
    }

    /// Its objects, in which the interface has names such as `tdp_cpu_device_copy`.
    fn renamed(&self, interface: &[&str], folder: &Temporary) -> Result<Vec<PathBuf>> {
        let target = self.target.name();
        let copy = folder.path().join(format!("renamed-{target}.a"));
        Command::tool("objcopy")
            .args(interface.iter().map(|it| format!("--redefine-sym=tdp_{it}=tdp_{target}_{it}")))
            .args([&self.archive, &copy])
            .run_or(runtime::unbuildable)?;
        self.objects(&copy).map(|(name, object)| folder.write(joined("renamed-", name), &object)).collect()
    }
}
