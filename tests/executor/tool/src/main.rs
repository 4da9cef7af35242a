//! The executor as a command, for programs built outside the test suite.

use std::env;
use std::error::Error;
use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use executor::Executor;

const USAGE: &str =
    "usage: executor run COMMAND [ARGUMENT...]   run CUDA programs that COMMAND starts on the CPU
       executor prepare FILE                compile the device code of FILE ahead of a run
       executor ptx FILE                    print the PTX in FILE
nvcc is taken from TARGETDP_NVCC, CUDA_HOME or PATH.";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    match perform(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("executor: {error}");
            ExitCode::FAILURE
        }
    }
}

fn perform(arguments: &[OsString]) -> Result<(), Box<dyn Error>> {
    match arguments {
        [action, program, rest @ ..] if action == "run" => {
            let nvcc = find_nvcc()?;
            // The stand-in calls back for each file that it meets, so COMMAND may be make or mpirun.
            let error = Command::new(program)
                .args(rest)
                .envs(Executor::new(&nvcc)?.environment())
                .env("TARGETDP_EXECUTOR_COMMAND", env::current_exe()?)
                .env("TARGETDP_EXECUTOR_NVCC", nvcc)
                .exec();
            Err(format!("cannot run {}: {error}", program.display()).into())
        }
        [action, file] if action == "prepare" => Ok(Executor::new(find_nvcc()?)?.prepare(file)?),
        [action, file] if action == "ptx" => {
            Ok(std::io::stdout().write_all(executor::extract_ptx(file)?.join("\n").as_bytes())?)
        }
        _ => Err(USAGE.into()),
    }
}

fn find_nvcc() -> Result<PathBuf, Box<dyn Error>> {
    let named =
        ["TARGETDP_EXECUTOR_NVCC", "TARGETDP_NVCC"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let in_home = env::var_os("CUDA_HOME").map(|home| PathBuf::from(home).join("bin/nvcc"));
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).map(|folder| folder.join("nvcc"));
    match named.chain(in_home).chain(on_path).find(|candidate| candidate.is_file()) {
        Some(nvcc) => Ok(std::path::absolute(nvcc)?),
        None => Err("nvcc was not found: set TARGETDP_NVCC or CUDA_HOME, or put it on PATH".into()),
    }
}
