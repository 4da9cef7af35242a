//! Gives a program and its shared libraries one runtime state.
//!
//! Each shared library holds the whole runtime and exports it, as programs do with their part. The
//! dynamic linker then binds all of them to the first copy.

use std::ffi::OsString;
use std::path::Path;

use super::Link;
use super::units::{Origin, Unit, symbol_of_each_member};
use crate::diagnostics::{Code, Diagnostic};
use crate::driver::cleanup::Temporary;
use crate::driver::process::joined;
use crate::driver::report::Result;

impl Link<'_> {
    /// Whether other files of the running program may use targetDP too.
    pub(super) fn shares_runtime(&self) -> bool {
        let is_ours = |unit: &Unit| {
            !unit.markers.is_empty() || unit.defines.iter().any(|name| name.starts_with("tdp_"))
        };
        let has_library = self.units.iter().any(|unit| unit.origin == Origin::SharedLibrary && is_ours(unit));
        !self.is_static() && (has_library || self.must_hold_whole_runtime())
    }

    fn is_static(&self) -> bool {
        self.context.invocation.has(&["-static", "-static-pie"])
    }

    fn is_library(&self) -> bool {
        self.context.invocation.has(&["-shared"])
    }

    /// Plug-ins cannot see each other, so the program that loads them must hold all that they may share.
    fn must_hold_whole_runtime(&self) -> bool {
        self.is_library()
            || self.units.iter().any(|unit| unit.origin == Origin::Object && unit.opens_libraries)
    }

    pub(super) fn sharing_flags(&self, archive: &Path, folder: &Temporary) -> Result<Vec<OsString>> {
        let mut flags = Vec::new();
        if self.is_static() {
            return Ok(flags);
        }
        if self.must_hold_whole_runtime() {
            // The API's plain functions have no state, and could clash with the old library's.
            let is_internal =
                |name: &str| name.starts_with("tdp_") && !name.contains(|letter: char| letter.is_uppercase());
            let symbols = symbol_of_each_member(archive, is_internal);
            flags.extend(symbols.into_iter().map(|symbol| format!("-Wl,-u,{symbol}").into()));
        }
        // In a library, this list names the symbols that -Bsymbolic leaves open to another copy.
        let mut words = self.arguments.iter().flat_map(|argument| &argument.words);
        if !self.is_library() || words.any(|word| word.to_string_lossy().contains("-Bsymbolic")) {
            flags.extend([
                "-Xlinker".into(),
                joined("--dynamic-list=", folder.write("exports", b"{ tdp_*; };\n")?),
            ]);
        }
        Ok(flags)
    }

    pub(super) fn warn_of_private_runtime(&self, output: &Unit) -> Result<()> {
        let mut names = output.defines.iter().chain(&output.needs);
        if !self.is_library()
            || names.any(|name| name.starts_with("tdp_"))
            || self.shares_with_another_library()
        {
            return Ok(());
        }
        let message = format!("`{}` hides its copy of the targetDP runtime", output.name);
        let help = "to share target memory with other files, export `tdp_*` in its version script";
        self.context.show(vec![Diagnostic::new(Code::PrivateRuntime, message).help(help)])
    }

    fn shares_with_another_library(&self) -> bool {
        self.units
            .iter()
            .any(|unit| unit.origin == Origin::SharedLibrary && unit.defines.contains("tdp_malloc"))
    }
}
