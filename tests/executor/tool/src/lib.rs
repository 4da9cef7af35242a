//! Runs a CUDA program on the CPU: its PTX becomes C, and a stand-in replaces the CUDA runtime.
//!
//! The program is an ordinary binary, which carries PTX.
//! `docs/executor.md` says what is modelled and what is checked.

mod cache;
mod fatbin;
mod ptx;
mod stand_in;
mod translate;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use cache::Cache;

/// A message for the person who runs the tests.
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

// `unwrap` prints this form, and compiler output is unreadable with its newlines escaped.
impl std::fmt::Debug for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Error(error.to_string())
    }
}

impl Error {
    fn within(self, place: impl std::fmt::Display) -> Self {
        Error(format!("{place}: {}", self.0))
    }
}

macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::Error(format!($($message)*))) };
}
pub(crate) use fail;

/// The executor for programs built with one CUDA toolkit.
pub struct Executor {
    cache: Cache,
    stand_in: PathBuf,
    /// Holds a link to the compiled module of each prepared fatbin, named by its fingerprint.
    modules: PathBuf,
}

impl Executor {
    /// Builds the stand-in runtime against the headers of `nvcc`, unless the cache has it.
    pub fn new(nvcc: impl AsRef<Path>) -> Result<Self> {
        let cache = Cache::open()?;
        let stand_in = stand_in::build_runtime(&cache, nvcc.as_ref())?;
        let modules = cache.folder_for_this_build()?;
        Ok(Executor { cache, stand_in, modules })
    }

    /// A command that runs `program` on the CPU.
    pub fn command(&self, program: impl AsRef<Path>) -> Result<Command> {
        self.prepare(&program)?;
        let mut command = Command::new(program.as_ref());
        command.envs(self.environment());
        Ok(command)
    }

    /// The variables under which any prepared program runs on the CPU.
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        vec![
            ("LD_PRELOAD", self.stand_in.clone().into()),
            ("TARGETDP_EXECUTOR_MODULES", self.modules.clone().into()),
        ]
    }

    /// The stand-in for `libcudart.so`.
    pub fn runtime_library(&self) -> &Path {
        &self.stand_in
    }

    /// Compiles the device code of a program or library, and of the libraries that it loads at start.
    pub fn prepare(&self, file: impl AsRef<Path>) -> Result<()> {
        let file = file.as_ref();
        let mut has_device_code = self.prepare_one_file(file)?;
        let listing =
            Command::new("ldd").arg(file).output().map_err(|error| Error::from(error).within("ldd"))?;
        let listing = String::from_utf8_lossy(&listing.stdout);
        for line in listing.lines() {
            let library = line.split_once(" => ").map_or(line, |(_, path)| path).trim_start();
            if let Some((library, _address)) = library.rsplit_once(" (")
                && library.contains('/')
            {
                has_device_code |= self.prepare_one_file(Path::new(library))?;
            }
        }
        let runtime = self.stand_in.file_name().unwrap_or_default().to_string_lossy();
        let can_be_patched = cfg!(target_arch = "x86_64") && fatbin::has_symbol_table(file)?;
        if has_device_code && !listing.contains(&*runtime) && !can_be_patched {
            fail!(
                "{} does not load {runtime}: link it with --cudart=shared, or do not strip it",
                file.display()
            );
        }
        Ok(())
    }

    /// Returns whether the file has device code.
    fn prepare_one_file(&self, file: &Path) -> Result<bool> {
        let prepare = || {
            let fatbins = fatbin::read_all(file)?;
            for fatbin in &fatbins {
                let link = self.modules.join(format!("{:016x}", fatbin.fingerprint()));
                if link.exists() {
                    continue;
                }
                // Device links and libcudadevrt bring fatbins without PTX. Only using their contents is an error.
                let ptx = fatbin.ptx()?.unwrap_or_default();
                let module = stand_in::build_module(&self.cache, &translate_ptx(&ptx)?)?;
                cache::link(&module, &link)?;
            }
            Ok(!fatbins.is_empty())
        };
        prepare().map_err(|error: Error| error.within(file.display()))
    }
}

/// The C that stands for one PTX module.
pub fn translate_ptx(text: &str) -> Result<String> {
    translate::module(&ptx::parse(text)?)
}

/// The PTX modules that the executor would take from a program, library or object file.
pub fn extract_ptx(file: impl AsRef<Path>) -> Result<Vec<String>> {
    let file = fs::canonicalize(&file).map_err(|error| Error::from(error).within(file.as_ref().display()))?;
    fatbin::read_all(&file)?.iter().filter_map(|fatbin| fatbin.ptx().transpose()).collect()
}
