//! The embedded runtimes, unpacked where compilers can read them, and the archives built from them.
//!
//! Each file appears by a rename, so that neither a parallel build nor a killed one sees half of it.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use include_dir::{Dir, DirEntry, include_dir};

use super::cleanup::Temporary;
use super::process::joined;
use super::report::{Result, reason};
use crate::diagnostics::{Code, Diagnostic};

static RUNTIME_C: Dir = include_dir!("$CARGO_MANIFEST_DIR/runtime-c");
static RUNTIME_CUDA: Dir = include_dir!("$CARGO_MANIFEST_DIR/runtime-cuda");

/// The headers that user code sees. They get a folder of their own, so that the runtime's
/// `common/` and `cpu/` cannot hide folders of the user's.
pub fn public_headers() -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    let tops = ["targetdp", "targetDP.h", "openacc.h", "accel.h"];
    files_in(&RUNTIME_C).into_iter().filter(move |(path, _)| tops.iter().any(|top| path.starts_with(top)))
}

/// These are searched for after the user's own folders, which may well hold another `accel.h`.
const DIRECTIVE_HEADERS: [&str; 2] = ["openacc.h", "accel.h"];
const DIRECTIVE_HEADERS_FOLDER: &str = "include/tdp-directives";

fn files_in(folder: &'static Dir) -> Vec<(&'static Path, &'static [u8])> {
    let files = folder.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(inner) => files_in(inner),
        DirEntry::File(file) => vec![(file.path(), file.contents())],
    });
    files.collect()
}

/// Each embedded file, by its place in the cache.
fn contents() -> Vec<(PathBuf, &'static [u8])> {
    let (for_directives, others) =
        public_headers().partition(|(path, _)| DIRECTIVE_HEADERS.iter().any(|name| path.ends_with(name)));
    let folders = [
        ("include", others),
        (DIRECTIVE_HEADERS_FOLDER, for_directives),
        ("runtime-c", files_in(&RUNTIME_C)),
        ("runtime-cuda", files_in(&RUNTIME_CUDA)),
    ];
    let mut files = Vec::new();
    for (folder, members) in folders {
        files.extend(members.into_iter().map(|(path, text)| (Path::new(folder).join(path), text)));
    }
    files.sort();
    files
}

/// Whether the output of `cc -E` comes from a file that includes our `openacc.h`.
pub fn includes_directive_header(preprocessed: &[u8]) -> bool {
    let name = format!("/{DIRECTIVE_HEADERS_FOLDER}/openacc.h\"");
    memchr::memmem::find(preprocessed, name.as_bytes()).is_some()
}

/// A short name for a sequence of byte strings.
pub fn fingerprint<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&part.len().to_le_bytes()).update(part);
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

pub struct Cache {
    root: PathBuf,
    /// Holds `root` if no lasting folder can be written.
    _stand_in: Option<Temporary>,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let files = contents();
        let parts = files.iter().flat_map(|(path, text)| [path.as_os_str().as_encoded_bytes(), text]);
        let version = format!("{}-{}", env!("CARGO_PKG_VERSION"), fingerprint(parts));
        let unpack_in = |parent: &Path| -> io::Result<PathBuf> {
            let root = std::path::absolute(parent.join(&version))?;
            for (path, text) in &files {
                let path = root.join(path);
                // Cleaners of old files take them one by one.
                if !fs::metadata(&path).is_ok_and(|data| data.len() == text.len() as u64) {
                    write_atomically(&path, text)?;
                }
            }
            Ok(root)
        };
        let unusable = |folder: &Path, error| {
            Diagnostic::new(
                Code::NoWorkingSpace,
                format!("cannot use `{}` as the cache: {}", folder.display(), reason(&error)),
            )
            .help("set TARGETDP_CACHE_DIR to a folder that you can write to")
        };

        if let Some(chosen) = std::env::var_os("TARGETDP_CACHE_DIR").filter(|folder| !folder.is_empty()) {
            let root = unpack_in(chosen.as_ref()).map_err(|error| unusable(chosen.as_ref(), error))?;
            return Ok(Self { root, _stand_in: None });
        }
        let in_home =
            || unpack_in(&etcetera::choose_base_strategy().ok()?.cache_dir().join("targetdp-cc")).ok();
        if let Some(root) = in_home().or_else(|| unpack_in(&private_temporary_folder()?).ok()) {
            return Ok(Self { root, _stand_in: None });
        }
        let folder = Temporary::folder()?;
        let root = unpack_in(folder.path()).map_err(|error| unusable(folder.path(), error))?;
        Ok(Self { root, _stand_in: Some(folder) })
    }

    pub fn include_folder(&self) -> PathBuf {
        self.root.join("include")
    }

    /// For `-isystem`, which puts our `openacc.h` ahead of the host compiler's own.
    pub fn directive_headers_folder(&self) -> PathBuf {
        self.root.join(DIRECTIVE_HEADERS_FOLDER)
    }

    /// Keeps the cache's place out of objects. Compilers differ on where to split a flag with two `=`.
    pub fn prefix_map(&self) -> Option<OsString> {
        let is_plain = !self.root.as_os_str().as_encoded_bytes().contains(&b'=');
        is_plain.then(|| joined(joined("-ffile-prefix-map=", &self.root), "=targetdp-cc"))
    }

    /// A path that starts with `runtime-c` or `runtime-cuda`.
    pub fn runtime(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// The runtime's files in `folder` whose names end with `.extension`.
    pub fn sources(&self, folder: &str, extension: &str) -> Vec<PathBuf> {
        let paths = contents().into_iter().map(|(path, _)| path);
        let wanted = paths
            .filter(|path| path.starts_with(folder) && path.extension().is_some_and(|end| end == extension));
        wanted.map(|path| self.root.join(path)).collect()
    }

    /// The file `name`. If it is not there, one process calls `build` while the others wait.
    /// Where the cache cannot take it, the result is the file that `build` made.
    pub fn get_or_build(&self, name: &str, build: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
        let path = self.root.join(name);
        if path.exists() {
            return Ok(path);
        }
        // The system releases the lock of a killed process. Without locks, we only repeat work.
        let _lock = File::create(path.with_extension("lock")).and_then(|file| file.lock().map(|()| file));
        if path.exists() {
            return Ok(path);
        }
        let built = build()?;
        Ok(if fs::read(&built).and_then(|bytes| write_atomically(&path, &bytes)).is_ok() {
            path
        } else {
            built
        })
    }
}

/// A lasting folder among the temporary files, if it is ours alone: others could plant headers in it.
fn private_temporary_folder() -> Option<PathBuf> {
    // SAFETY: `geteuid` touches no memory and cannot fail.
    let user = unsafe { libc::geteuid() };
    let folder = std::env::temp_dir().join(format!("targetdp-cache-{user}"));
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
    let data = fs::symlink_metadata(&folder).ok()?;
    (data.is_dir() && data.uid() == user && data.mode() & 0o077 == 0).then_some(folder)
}

fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o644)).tempfile_in(folder)?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}
