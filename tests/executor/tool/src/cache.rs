//! Built files, kept by the hash of what they were built from, safely between concurrent tests.

use std::env;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use crate::{Error, Result, fail};

pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// The default place is in cargo's build folder, so `cargo clean` empties it.
    pub fn open() -> Result<Self> {
        let root = match env::var_os("TARGETDP_EXECUTOR_CACHE") {
            Some(folder) => std::path::absolute(folder)?,
            None => {
                let mut folder = env::current_exe()?;
                folder.pop();
                if folder.ends_with("deps") {
                    folder.pop();
                }
                folder.join("executor-cache")
            }
        };
        if root.to_string_lossy().contains([' ', ':']) {
            fail!("LD_PRELOAD cannot name {}: set TARGETDP_EXECUTOR_CACHE to a plainer path", root.display());
        }
        fs::create_dir_all(&root).map_err(|error| Error::from(error).within(root.display()))?;
        Ok(Cache { root })
    }

    /// A folder for results that hold only as long as the executor itself is not rebuilt.
    pub fn folder_for_this_build(&self) -> Result<PathBuf> {
        let folder = self.root.join(format!("prepared-{}", hash(&[&file_identity(&env::current_exe()?)?])));
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    /// The folder for `inputs`, which `build` fills if no earlier call has.
    pub fn entry(
        &self,
        kind: &str,
        inputs: &[&str],
        build: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let folder = self.root.join(format!("{kind}-{}", hash(inputs)));
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        let complete = folder.join("complete");
        if !complete.exists() {
            build(&folder)?;
            File::create(complete)?;
        }
        Ok(folder)
    }
}

/// Changes whenever the file does, without reading it.
pub fn file_identity(file: &Path) -> Result<String> {
    let metadata = fs::metadata(file).map_err(|error| Error::from(error).within(file.display()))?;
    Ok(format!("{} {} {} {}", file.display(), metadata.len(), metadata.mtime(), metadata.mtime_nsec()))
}

/// Makes a symbolic link that a concurrent caller may be making too.
pub fn link(target: &Path, link: &Path) -> Result<()> {
    match symlink(target, link) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error.into()),
        _ => Ok(()),
    }
}

fn hash(inputs: &[&str]) -> String {
    let mut hasher = blake3::Hasher::new();
    for input in inputs {
        hasher.update(input.as_bytes()).update(&[0]);
    }
    hasher.finalize().to_hex()[..24].to_owned()
}
