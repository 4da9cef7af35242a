//! Stands in for the shared CUDA runtime at the link, so that a unified program can start without it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::units::{self, Origin, REGISTRATION};
use super::{Link, runtime, unified_runtime};
use crate::Target;
use crate::driver::cleanup::Temporary;
use crate::driver::report::Result;
use crate::source::encoding;

impl Link<'_> {
    /// An object with each of CUDA's functions that the runtime and the device code call.
    pub(super) fn cuda_loader(
        &self,
        archive: &Path,
        device_words: &[OsString],
        folder: &Temporary,
    ) -> Result<PathBuf> {
        let ours = device_words.iter().map(Path::new).chain([archive]).flat_map(units::read);
        let users = self.linked().filter(|unit| unit.origin != Origin::SharedLibrary);
        let objects = (ours.filter_map(|unit| unit.contents()))
            .chain(users.filter(|unit| !unit.device_modules.is_empty()).filter_map(|unit| unit.contents()));
        let is_cudas = |name: &String| {
            let rest = name.trim_start_matches('_').strip_prefix("cuda");
            rest.is_some_and(|rest| rest.starts_with(char::is_uppercase)) && !name.starts_with(REGISTRATION)
        };
        let calls: BTreeSet<String> =
            objects.flat_map(|object| units::global_names(&object, false)).filter(is_cudas).collect();
        let list: String = calls.iter().map(|name| format!(" X({name})")).collect();
        let library = self.context.toolkit()?.loadable_runtime();
        let path = library.map(|it| format!("-DTDP_CUDART={}", encoding::quoted(&it.to_string_lossy())));
        let object = folder.path().join("cuda-loader.o");
        runtime::c_compiler(self.context, Target::Cuda)?()
            .arg(format!("-DTDP_CUDA_CALLS(X)={list}"))
            .args(path)
            .args(unified_runtime::FORWARDING_FLAGS)
            .arg(self.context.cache()?.runtime("runtime-c/loader/cuda.c"))
            .option("-o", &object)
            .run_or(runtime::unbuildable)?;
        Ok(object)
    }
}
