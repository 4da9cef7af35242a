//! Removes temporary files and partial output, and stops our children, however we end.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, io, thread};

use libc::{SIGHUP, SIGINT, SIGPIPE, SIGTERM, c_int};
use signal_hook::iterator::Signals;

use super::report::{Result, reason};
use crate::diagnostics::{Code, Diagnostic};

/// How long interrupted children get to remove their own files.
const GRACE: Duration = Duration::from_secs(2);

type Remover = fn(&Path);

struct Pending {
    paths: Vec<(PathBuf, Remover)>,
    children: Vec<u32>,
    /// Those children that lead a process group, which a terminal's interrupt does not reach.
    groups: Vec<u32>,
    last_words: String,
    is_interrupted: bool,
}

static PENDING: Mutex<Pending> = Mutex::new(Pending {
    paths: Vec::new(),
    children: Vec::new(),
    groups: Vec::new(),
    last_words: String::new(),
    is_interrupted: false,
});
static CHANGED: Condvar = Condvar::new();

fn lock() -> MutexGuard<'static, Pending> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// After an interrupt this never returns, so that nothing new starts while the process ends.
fn proceed(pending: MutexGuard<'static, Pending>) -> MutexGuard<'static, Pending> {
    CHANGED.wait_while(pending, |pending| pending.is_interrupted).unwrap_or_else(PoisonError::into_inner)
}

pub fn watch_for_interrupts() {
    let watched = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = Signals::new(watched) else { return };
    thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let mut pending = lock();
        pending.is_interrupted = true;
        let groups = pending.groups.clone();
        groups.iter().for_each(|&group| signal_group(group, signal));
        for &child in pending.children.iter().filter(|child| !groups.contains(child)) {
            // SAFETY: `kill` touches no memory.
            unsafe { libc::kill(child.cast_signed(), signal) };
        }
        let (pending, _) = CHANGED
            .wait_timeout_while(pending, GRACE, |pending| !pending.children.is_empty())
            .unwrap_or_else(PoisonError::into_inner);
        groups.iter().for_each(|&group| signal_group(group, libc::SIGKILL));
        pending.paths.iter().for_each(|(path, remove)| remove(path));
        let _ = io::Write::write_all(&mut io::stderr(), pending.last_words.as_bytes());
        die_by(signal);
    });
}

/// `nohup` and a shell's `&` ask us to ignore some signals.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

pub fn is_interrupt(signal: c_int) -> bool {
    [SIGINT, SIGTERM, SIGHUP, SIGPIPE].contains(&signal)
}

/// Ends the process by `signal`, so that the shell or `make` can tell what happened.
pub fn die_by(signal: c_int) -> ! {
    // SAFETY: the limit is a valid value, and the other calls touch no memory.
    unsafe {
        // Our core file would replace that of the child that crashed.
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    std::process::exit(128 + signal)
}

pub fn spawn(command: &mut Command) -> io::Result<Child> {
    let mut pending = proceed(lock());
    let child = command.spawn()?;
    pending.children.push(child.id());
    Ok(child)
}

/// For a command that starts a process group. An interrupt stops all of that.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    let mut pending = proceed(lock());
    let child = command.spawn()?;
    pending.children.push(child.id());
    pending.groups.push(child.id());
    Ok(child)
}

pub fn signal_group(leader: u32, signal: c_int) {
    // SAFETY: `killpg` touches no memory.
    unsafe { libc::killpg(leader.cast_signed(), signal) };
}

pub fn say_if_interrupted(text: String) {
    proceed(lock()).last_words = text;
}

pub fn child_ended(id: u32) {
    let mut pending = lock();
    pending.groups.retain(|&group| group != id);
    pending.children.retain(|&child| child != id);
    CHANGED.notify_all();
    drop(proceed(pending));
}

/// A file or folder that is removed when this is dropped, or on an interrupt.
#[derive(Debug)]
pub struct Temporary {
    path: PathBuf,
}

impl Temporary {
    pub fn folder() -> Result<Self> {
        let mut pending = proceed(lock());
        let create = |parent: &Path| tempfile::Builder::new().prefix("targetdp-cc-").tempdir_in(parent);
        let parent = std::env::temp_dir();
        // gcc also goes on in /tmp if TMPDIR is of no use.
        let folder =
            create(&parent).or_else(|error| create(Path::new("/tmp")).or(Err(error))).map_err(|error| {
                let message = format!("cannot make a folder in `{}`: {}", parent.display(), reason(&error));
                Diagnostic::new(Code::NoWorkingSpace, message)
                    .help("set TMPDIR to a folder that you can write to")
            })?;
        let path = folder.keep();
        pending.paths.push((path.clone(), remove_folder));
        Ok(Self { path })
    }

    /// An output that is about to be written. A link, a pipe or a device is never removed.
    pub fn output(path: &Path) -> Self {
        if path != Path::new("-") {
            proceed(lock()).paths.push((path.to_owned(), remove_ordinary_file));
        }
        Self { path: path.to_owned() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a file into this folder.
    pub fn write(&self, name: impl AsRef<Path>, contents: &[u8]) -> Result<PathBuf> {
        let path = self.path.join(name);
        fs::write(&path, contents).map_err(|error| {
            let message = format!("cannot write `{}`: {}", path.display(), reason(&error));
            Diagnostic::new(Code::NoWorkingSpace, message).help("set TMPDIR to a folder that has room")
        })?;
        Ok(path)
    }

    /// Another guard of the same path still holds.
    pub fn keep(mut self) {
        self.release(&mut proceed(lock()));
        self.path.clear();
    }

    fn release(&self, pending: &mut Pending) -> Option<Remover> {
        let position = pending.paths.iter().position(|(path, _)| *path == self.path)?;
        Some(pending.paths.swap_remove(position).1)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut pending = proceed(lock());
        if let Some(remove) = self.release(&mut pending) {
            remove(&self.path);
        }
    }
}

fn remove_folder(path: &Path) {
    let _ = fs::remove_dir_all(path);
}

/// It looks only now, since the assembler and the linker put a file in the place of a link.
pub fn remove_ordinary_file(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|data| data.is_file()) {
        let _ = fs::remove_file(path);
    }
}
