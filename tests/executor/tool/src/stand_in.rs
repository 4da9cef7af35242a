//! Runs gcc: on the stand-in runtime, and on the C that a PTX module became.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::{Cache, file_identity};
use crate::{Error, Result, fail};

macro_rules! embedded {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../stand-in/", $name)))),*] };
}

const MODULE_HEADERS: &[(&str, &str)] = embedded!["module.h", "arithmetic.h"];

const RUNTIME_SOURCES: &[(&str, &str)] = embedded![
    "module.h",
    "stand_in.h",
    "access.c",
    "allocations.c",
    "api_copies.c",
    "api_devices.c",
    "api_launches.c",
    "api_memory.c",
    "api_streams.c",
    "builtins.c",
    "errors.c",
    "programs.c",
    "queue.c",
    "rounding.c",
    "static_runtime.c",
    "threads.c",
];

const COMMON_FLAGS: &[&str] =
    &["-std=gnu11", "-shared", "-fPIC", "-fno-plt", "-fno-strict-aliasing", "-ffp-contract=off", "-fwrapv"];

/// Returns the library, whose file name is that of the toolkit's own runtime.
pub fn build_runtime(cache: &Cache, nvcc: &Path) -> Result<PathBuf> {
    let toolkit = file_identity(nvcc)?;
    let nvcc = std::path::absolute(nvcc)?;
    let inputs: Vec<&str> = RUNTIME_SOURCES.iter().map(|(_, text)| *text).chain([&*toolkit]).collect();
    let folder = cache.entry("runtime", &inputs, |folder| {
        write_all(folder, RUNTIME_SOURCES)?;
        let (headers, major_version) = examine_toolkit(&nvcc, folder)?;
        let name = format!("libcudart.so.{major_version}");
        fs::write(
            folder.join("exports"),
            format!("{name} {{ global: cuda*; __cuda*; executor_*; local: *; }};"),
        )?;
        run(Command::new("gcc")
            .current_dir(folder)
            .args(COMMON_FLAGS)
            .args(["-O2", "-g1", "-Wall", "-Wextra", "-Werror", "-frounding-math", "-D_GNU_SOURCE"])
            // A fortified longjmp refuses to jump between the stacks of fibres.
            .args(["-U_FORTIFY_SOURCE", "-ftls-model=initial-exec", "-isystem"])
            .arg(headers)
            .args(RUNTIME_SOURCES.iter().map(|(name, _)| name).filter(|name| name.ends_with(".c")))
            .args([
                "-Wl,--version-script=exports,-z,defs,-z,initfirst",
                &format!("-Wl,-soname,{name}"),
                "-o",
                &name,
            ])
            .args(["-pthread", "-ldl", "-lm"]))?;
        Ok(fs::write(folder.join("name"), name)?)
    })?;
    Ok(folder.join(fs::read_to_string(folder.join("name"))?))
}

/// Asks nvcc for the folder of its headers and for its runtime's major version.
fn examine_toolkit(nvcc: &Path, folder: &Path) -> Result<(PathBuf, u32)> {
    fs::write(folder.join("probe.c"), "#include <cuda_runtime_api.h>\nprobed_version CUDART_VERSION\n")?;
    let text = run(Command::new(nvcc).current_dir(folder).args(["-E", "probe.c"]))?;
    let headers = text.split('"').find_map(|piece| piece.strip_suffix("/cuda_runtime_api.h"));
    let version = text
        .rsplit_once("probed_version")
        .and_then(|(_, rest)| rest.lines().find_map(|line| line.trim().parse::<u32>().ok()));
    match (headers, version) {
        (Some(headers), Some(version)) => Ok((headers.into(), version / 1000)),
        _ => fail!("{} did not reveal the version of its CUDA runtime", nvcc.display()),
    }
}

pub fn build_module(cache: &Cache, source: &str) -> Result<PathBuf> {
    let mut flags = vec!["-O1", "-fno-math-errno", "-Werror=implicit-function-declaration"];
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("fma") {
        flags.push("-mfma");
    }
    flags.extend(COMMON_FLAGS);
    let headers = MODULE_HEADERS.iter().map(|(_, text)| *text);
    let inputs: Vec<&str> = headers.chain([source]).chain(flags.iter().copied()).collect();
    let folder = cache.entry("module", &inputs, |folder| {
        write_all(folder, MODULE_HEADERS)?;
        fs::write(folder.join("module.c"), source)?;
        run(Command::new("gcc").current_dir(folder).args(&flags).args([
            "module.c",
            "-o",
            "module.so",
            "-lm",
        ]))
        .map_err(|error| error.within(folder.display()))?;
        Ok(())
    })?;
    Ok(folder.join("module.so"))
}

fn write_all(folder: &Path, files: &[(&str, &str)]) -> Result<()> {
    Ok(files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?)
}

fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| Error::from(error).within(&program))?;
    if !output.status.success() {
        fail!("{program} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
