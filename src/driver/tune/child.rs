//! Runs a build or a program against the clock, and gives it the same input each time.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::driver::cleanup;

/// How long what is stopped gets to remove its own files.
const GRACE: Duration = Duration::from_secs(1);

/// A pipe that stays silent for this long is taken to be one that nobody writes to, as under CI or ssh.
const PATIENCE_MILLISECONDS: i32 = 2000;

const LARGEST_INPUT: u64 = 1 << 30;

pub struct Ended {
    /// None if it was stopped at the limit.
    pub status: Option<ExitStatus>,
    pub time: Duration,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Output goes through files in `folder`, since a process that is left behind would hold a pipe open.
pub fn run(mut command: Command, input: &Path, folder: &Path, limit: Option<Duration>) -> io::Result<Ended> {
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| folder.join(name));
    command.stdin(File::open(input)?).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
    let start = Instant::now();
    let mut child = cleanup::spawn_group(command.process_group(0))?;
    let id = child.id();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait().map(|status| (status, start.elapsed()))));
    let ended = receiver.recv_timeout(limit.unwrap_or(Duration::MAX)).ok();
    if ended.is_none() {
        cleanup::signal_group(id, libc::SIGTERM);
        let _ = receiver.recv_timeout(GRACE);
        cleanup::signal_group(id, libc::SIGKILL);
    }
    cleanup::child_ended(id);
    let Some((status, time)) = ended.transpose()? else {
        return Ok(Ended { status: None, time: start.elapsed(), stdout: Vec::new(), stderr: Vec::new() });
    };
    Ok(Ended { status: Some(status), time, stdout: fs::read(stdout)?, stderr: fs::read(stderr)? })
}

pub enum Input {
    Saved,
    /// A terminal, or a pipe that gave nothing in time. The program gets no input.
    Terminal,
    Silent,
}

/// Copies our standard input to `file`.
pub fn save_input(file: &Path) -> io::Result<Input> {
    let (mut copy, input) = (File::create(file)?, io::stdin());
    if input.is_terminal() {
        return Ok(Input::Terminal);
    }
    let mut request = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
    // SAFETY: the pointer leads to one valid request.
    if unsafe { libc::poll(&raw mut request, 1, PATIENCE_MILLISECONDS) } == 0 {
        return Ok(Input::Silent);
    }
    match io::copy(&mut input.take(LARGEST_INPUT), &mut copy) {
        Ok(LARGEST_INPUT) => Err(io::Error::other("it is 1 GiB or longer")),
        // `nohup` leaves it open for writing alone.
        Err(error) if error.raw_os_error() != Some(libc::EBADF) => Err(error),
        _ => Ok(Input::Saved),
    }
}
