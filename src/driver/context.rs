//! What every step of one command shares. Tools and caches are looked up when first needed.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::arguments::{Argument, Input, Invocation, Language, Role};
use super::cache::Cache;
use super::cleanup::Temporary;
use super::cuda::Toolkit;
use super::files::unreadable;
use super::host_compiler::HostCompiler;
use super::process::{Command, joined};
use super::report::{self, Failure, Result};
use crate::Target;
use crate::diagnostics::{Code, Diagnostic};

pub struct Context {
    pub invocation: Invocation,
    pub compiler: HostCompiler,
    /// A copy of standard input, if it is a C file.
    pub standard_input: Option<PathBuf>,
    cache: OnceCell<Cache>,
    toolkit: OnceCell<std::result::Result<Toolkit, Diagnostic>>,
    copies: Vec<Temporary>,
}

impl Context {
    pub fn new(mut invocation: Invocation) -> Result<Self> {
        let compiler = HostCompiler::find(invocation.own.cc.as_deref())?;
        // C files are read several times, and a pipe only once.
        let mut copies = Vec::new();
        let mut standard_input = None;
        let is_c = |input: &Input| {
            matches!(input.language, Language::C | Language::PreprocessedC | Language::Header)
        };
        for input in invocation.inputs().into_iter().filter(is_c) {
            let is_pipe = fs::metadata(&input.path).is_ok_and(|data| data.file_type().is_fifo());
            if !is_pipe && !input.is_standard_input() {
                continue;
            }
            let mut text = Vec::new();
            match input.is_standard_input() {
                true => std::io::stdin().read_to_end(&mut text),
                false => fs::File::open(&input.path).and_then(|mut pipe| pipe.read_to_end(&mut text)),
            }
            .map_err(|error| unreadable(&input.path, &error))?;
            let folder = Temporary::folder()?;
            let copy = folder.write(input.path.file_name().unwrap_or("-".as_ref()), &text)?;
            copies.push(folder);
            if input.is_standard_input() {
                standard_input.get_or_insert(copy);
            } else {
                invocation.arguments[input.position] = Argument::input(copy);
            }
        }
        let (cache, toolkit) = Default::default();
        Ok(Self { invocation, compiler, standard_input, cache, toolkit, copies })
    }

    pub fn folders_of_copies(&self) -> impl Iterator<Item = &Path> {
        self.copies.iter().map(Temporary::path)
    }

    pub fn cache(&self) -> Result<&Cache> {
        match self.cache.get() {
            Some(cache) => Ok(cache),
            None => Cache::open().map(|cache| self.cache.get_or_init(|| cache)),
        }
    }

    pub fn toolkit(&self) -> Result<&Toolkit> {
        let found = self.toolkit.get_or_init(|| Toolkit::find(&self.invocation.own, &self.compiler));
        found.as_ref().map_err(|missing| missing.clone().into())
    }

    /// The host compiler with the flags that every file gets, whether it uses targetDP or not.
    pub fn host_command(&self) -> Command {
        let mut command = self.compiler.command().standard_input(self.standard_input.as_deref());
        if let Some(vvl) = self.invocation.vvl_to_define() {
            command = command.arg(format!("-DVVL={vvl}"));
        }
        if self.invocation.directives.asks_for_openacc {
            // A file that tests `_OPENACC` must not find the host compiler's `openacc.h`.
            let folder = self.cache().ok().map(Cache::directive_headers_folder);
            command = command.args(folder.map(|folder| joined("-isystem", folder)));
        }
        if self.invocation.target() == Target::Check {
            command = command.arg("-D__TARGETDP_CHECKED__");
        }
        if self.invocation.target() == Target::Unified {
            command = command.arg("-D__TARGETDP_UNIFIED__");
        }
        if self.invocation.target() == Target::Cuda {
            let headers = self.toolkit().ok().and_then(|toolkit| toolkit.include_folder.as_ref());
            command = command.arg("-D__NVCC__").args(headers.map(|folder| joined("-isystem", folder)));
        }
        command
    }

    /// The host compiler with our headers ahead of any that the user's flags will add.
    pub fn host_command_with_headers(&self) -> Result<Command> {
        Ok(self.host_command().args(self.header_flags()?))
    }

    pub fn header_flags(&self) -> Result<Vec<OsString>> {
        let cache = self.cache()?;
        let folders =
            [joined("-I", cache.include_folder()), joined("-isystem", cache.directive_headers_folder())];
        Ok(folders.into_iter().chain(cache.prefix_map()).chain(["-D_TDP_INCLUDED".into()]).collect())
    }

    /// The user's flags for compiling a file from its original text.
    pub fn compile_flags(&self) -> impl Iterator<Item = &OsString> {
        self.invocation.words(&[Role::Common, Role::Preprocessor, Role::Warning])
    }

    /// The text of an input.
    pub fn read(&self, input: &Input) -> Result<Vec<u8>> {
        let copy = self.standard_input.as_ref().filter(|_| input.is_standard_input());
        Ok(fs::read(copy.unwrap_or(&input.path)).map_err(|error| unreadable(&input.path, &error))?)
    }

    /// Reads source files by the names that the preprocessor gives them.
    pub fn reader(&self) -> impl Fn(&Path) -> Option<Vec<u8>> + Sync {
        let standard_input = self.standard_input.as_deref();
        move |path| {
            let path = standard_input.filter(|_| path == Path::new("<stdin>")).unwrap_or(path);
            // `#line` can name anything, and a device or a pipe may never end.
            path.is_file().then(|| fs::read(path).ok())?
        }
    }

    /// Shows diagnostics as `-w` and `-Werror` would have them, and fails if one is an error.
    pub fn show(&self, mut diagnostics: Vec<Diagnostic>) -> Result<()> {
        diagnostics.retain(|diagnostic| diagnostic.is_error() || !self.invocation.hides_warnings());
        let has_only_warnings =
            diagnostics.iter().any(|it| it.code.severity() == crate::diagnostics::Severity::Warning)
                && !diagnostics.iter().any(Diagnostic::is_error);
        if has_only_warnings && self.invocation.makes_warnings_errors() {
            let error = Diagnostic::new(Code::WarningsAreErrors, "-Werror makes the warnings above errors");
            diagnostics.push(error.help("mend what they point to, or leave out -Werror"));
        }
        report::show(&diagnostics, &self.reader(), self.invocation.wants_colour());
        if diagnostics.iter().any(Diagnostic::is_error) { Err(Failure::Reported) } else { Ok(()) }
    }

    /// Does `work` for every item, so that one run shows the errors of all files.
    pub fn for_each<Item, T>(
        &self,
        items: impl IntoIterator<Item = Item>,
        mut work: impl FnMut(Item) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut results = Vec::new();
        let mut first_failure = None;
        for item in items {
            match work(item) {
                Ok(result) => results.push(result),
                Err(Failure::Tool(status)) if status.code().is_none() => return Err(Failure::Tool(status)),
                Err(failure) => {
                    first_failure.get_or_insert(failure.reported(self.invocation.wants_colour()));
                }
            }
        }
        first_failure.map_or(Ok(results), Err)
    }
}
