//! `--doctor`: tries each tool that a build may need, and says how to get those that are missing.

use super::arguments::Invocation;
use super::cache::Cache;
use super::cleanup::Temporary;
use super::cuda::{Architectures, Toolkit};
use super::host_compiler::HostCompiler;
use super::process::Command;
use super::report::{self, Failure, Result};
use crate::Target;

/// What was found, or else what is wrong and how to mend it.
type Finding = std::result::Result<String, Lack>;

struct Lack {
    fault: String,
    remedy: String,
}

fn lack(fault: impl Into<String>, remedy: impl Into<String>) -> Lack {
    Lack { fault: fault.into(), remedy: remedy.into() }
}

const OPENMP_PROGRAM: &[u8] = b"#include <omp.h>\n#include <stdio.h>\n\
    int main(void) { return printf(\"version %d, %d threads\\n\", _OPENMP, omp_get_max_threads()) < 0; }\n";

/// Fails if the chosen target cannot be built for. A GPU and MPI are never needed for that.
pub fn examine(invocation: &Invocation) -> Result<()> {
    let folder = Temporary::folder()?;
    let compiler = HostCompiler::find(invocation.own.cc.as_deref());
    let mut rows = Vec::new();
    match &compiler {
        Ok(compiler) => rows.extend([
            ("C compiler", true, c_compiler(compiler)),
            ("OpenMP", true, openmp(compiler, &folder)),
            ("CUDA", invocation.target().has_cuda(), cuda(invocation, compiler, &folder)),
        ]),
        Err(failure) => rows.push(("C compiler", true, Err(lack_of(failure)))),
    }
    let cache = Cache::open().map(|cache| cache.runtime("").display().to_string());
    rows.extend([
        ("binutils", true, binutils()),
        ("cache", true, cache.map_err(|failure| lack_of(&failure))),
        ("GPUs", false, gpus()),
        ("MPI", false, mpi()),
    ]);

    let mut text = String::new();
    for (name, _, finding) in &rows {
        text += &match finding {
            Ok(found) => format!("ok       {name:<11} {found}\n"),
            Err(Lack { fault, remedy }) => format!("missing  {name:<11} {fault}\n{:21}help: {remedy}\n", ""),
        };
    }
    let is_ready = rows.iter().all(|(_, is_needed, finding)| !is_needed || finding.is_ok());
    let verdict = if is_ready { "Ready" } else { "Not ready" };
    text += &format!("\n{verdict} to build with --target={}.\n", invocation.target().name());
    report::print(text.as_bytes())?;
    if is_ready { Ok(()) } else { Err(Failure::Reported) }
}

fn lack_of(failure: &Failure) -> Lack {
    match failure {
        Failure::Diagnosed { diagnostics, .. } if !diagnostics.is_empty() => {
            lack(&diagnostics[0].message, diagnostics[0].help.clone().unwrap_or_default())
        }
        _ => lack("a tool failed", "run again with --verbose, to see which"),
    }
}

/// What the command prints, or else the line that best says why it failed.
fn ask(command: Command) -> std::result::Result<String, String> {
    let output = command.capture().map_err(|failure| lack_of(&failure).fault)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
    }
    let words = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    let line = words.lines().find(|line| line.contains("error")).or(words.lines().next());
    Err(line.map_or_else(|| output.status.to_string(), |line| line.trim().to_owned()))
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

fn c_compiler(compiler: &HostCompiler) -> Finding {
    let version = ask(compiler.command().arg("--version"))
        .map_err(|fault| lack(fault, "name gcc or clang with --cc or TARGETDP_CC"))?;
    Ok(format!("{}: {}", compiler.program.display(), first_line(&version)))
}

fn openmp(compiler: &HostCompiler, folder: &Temporary) -> Finding {
    let source = folder.write("openmp.c", OPENMP_PROGRAM).map_err(|failure| lack_of(&failure))?;
    let program = source.with_extension("");
    let remedy = "install the C library's headers, and for clang its OpenMP package, such as libomp-dev";
    ask(compiler.command().arg("-fopenmp").arg(source).option("-o", &program))
        .map_err(|it| lack(it, remedy))?;
    // A cross compiler's programs do not run here.
    Ok(ask(Command::tool(program))
        .unwrap_or_else(|why| format!("a program links, but does not run here: {why}")))
}

fn cuda(invocation: &Invocation, compiler: &HostCompiler, folder: &Temporary) -> Finding {
    let toolkit = Toolkit::find(&invocation.own, compiler).map_err(|missing| lack_of(&missing.into()))?;
    let target = Some(invocation.target()).filter(|target| target.has_cuda()).unwrap_or(Target::Cuda);
    let architectures = Architectures::choose(invocation.own.gpu_arch.as_ref(), &toolkit, target)
        .map_err(|failure| lack_of(&failure))?;
    // CUDA's headers refuse a C++ compiler that is too new.
    let empty = folder.write("empty.cu", b"").map_err(|failure| lack_of(&failure))?;
    let remedy = "install a g++ that this CUDA supports, and name it with --nvcc-flag=-ccbin=PATH";
    ask(toolkit.command(&architectures, folder).args(&invocation.own.nvcc_flags).arg("-E").arg(empty))
        .map_err(|fault| lack(fault, remedy))?;
    let version = ask(Command::tool(&toolkit.nvcc).arg("--version")).unwrap_or_default();
    let release = version.lines().find(|line| line.contains("release")).unwrap_or(first_line(&version));
    Ok(format!("{}: {release}; builds for {architectures}", toolkit.nvcc.display()))
}

fn binutils() -> Finding {
    match ["ar", "ld", "objcopy"].into_iter().find(|name| which::which(name).is_err()) {
        Some(name) => Err(lack(format!("`{name}` is not on PATH"), "install binutils")),
        None => Ok("ar, ld and objcopy".into()),
    }
}

fn gpus() -> Finding {
    let remedy =
        "a GPU and NVIDIA's driver are needed only to run CUDA programs; --target=check needs neither";
    let program = which::which("nvidia-smi").map_err(|_| lack("`nvidia-smi` is not on PATH", remedy))?;
    let query = ["--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"];
    let listing = ask(Command::tool(program).args(query)).map_err(|fault| lack(fault, remedy))?;
    let describe = |line: &str| match line.split(", ").collect::<Vec<_>>()[..] {
        [name, capability, driver] => format!("{name} (sm_{}, driver {driver})", capability.replace('.', "")),
        _ => line.to_owned(),
    };
    let all: Vec<_> = listing.lines().map(describe).collect();
    if all.is_empty() { Err(lack("`nvidia-smi` lists none", remedy)) } else { Ok(all.join("; ")) }
}

fn mpi() -> Finding {
    let remedy = "for MPI programs, install Open MPI or MPICH, such as libopenmpi-dev";
    let wrapper = which::which("mpicc").map_err(|_| lack("`mpicc` is not on PATH", remedy))?;
    let version = ask(Command::tool("mpiexec").arg("--version"));
    let launcher = version.as_deref().map_or("no `mpiexec` that runs", first_line);
    Ok(format!("{}, with {launcher}; build with `targetdp-cc mpicc`", wrapper.display()))
}
