"""Which programs each contender enters, and how they are built."""

import functools
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
LATTICE = HERE.parent / "lattice"
REWRITES = HERE / "rewrites"
HARNESS = HERE / "harness.c"
NATIVE = ("-O3", "-march=native", "-fopenmp", f"-I{LATTICE}", f"-I{HERE / 'macro'}")

Command = tuple[str | Path, ...]


class Failure(Exception):
    """Ends the benchmark with a message."""


class Absent(Exception):
    """Says why a rival cannot take part."""


def output_of(command: Command, folder: Path | None = None) -> str:
    words = [str(word) for word in command]
    try:
        result = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=600, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if result.returncode != 0:
        raise Failure(f"status {result.returncode} from {shlex.join(words)}\n{result.stderr}".rstrip())
    return result.stdout


@functools.cache
def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return model[1] if model else platform.machine()


@functools.cache
def sources() -> str:
    files = sorted([*HERE.rglob("*"), *LATTICE.rglob("*")])
    return "".join(file.read_text() for file in files if file.suffix in (".c", ".h", ".cpp", ".ispc"))


@functools.cache
def version(tool: str | Path) -> str:
    return output_of((tool, "--version"))


@dataclass(frozen=True)
class Build:
    """Commands that run in a folder of their own, and leave `program` there."""

    label: str
    commands: tuple[Command, ...]
    reusable: bool = True

    def key(self) -> str:
        """Changes with all that the program depends on, but not with the place of the repository."""
        recipe = repr(self.commands).replace(str(HERE.parent), "")
        tools = [version(command[0]) for command in self.commands]
        return hashlib.sha256(repr((recipe, tools, sources(), processor())).encode()).hexdigest()[:12]


class Workshop:
    """Builds programs on demand, and reuses the rivals' programs that earlier runs left in its folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.programs: dict[Build, Path] = {}

    def program(self, build: Build) -> Path:
        if build not in self.programs:
            folder = self.folder / f"{build.label}-{build.key()}"
            if not (build.reusable and (folder / "finished").exists()):
                folder.mkdir(parents=True, exist_ok=True)
                for command in build.commands:
                    output_of(command, folder)
                (folder / "finished").touch()
            self.programs[build] = folder / "program"
        return self.programs[build]


def link(*words: str | Path) -> Command:
    return (*words, "-lm", "-o", "program")


def target_folder() -> Path:
    return Path(os.environ.get("CARGO_TARGET_DIR", HERE.parent.parent / "target"))


def find_compiler(named: str | None) -> Path:
    target = target_folder()
    built = [path for profile in ("debug", "release") if (path := target / profile / "targetdp-cc").exists()]
    newest = max(built, key=lambda path: path.stat().st_mtime, default="targetdp-cc")
    if found := shutil.which(named or newest):
        return Path(found).absolute()
    raise Failure(f"{named or 'targetdp-cc'} was not found: build it, or name it with --compiler")


def ours(compiler: Path, flags: list[str], source: Path) -> Build:
    command = link(compiler, "-O2", *flags, f"-I{LATTICE}", source, HARNESS)
    return Build("targetdp-cc", (command,), reusable=False)


def macro(source: Path, compiler: str = "gcc", vvl: int = 1, simd: bool = False) -> Build:
    command = link(compiler, *NATIVE, f"-DVVL={vvl}", *["-DLANES_SIMD"] * simd, source, HARNESS)
    return Build(f"{compiler}-vvl{vvl}{'-simd' * simd}", (command,))


def find_clang() -> str | None:
    return next(filter(shutil.which, ["clang", *(f"clang-{number}" for number in range(25, 13, -1))]), None)


def macro_builds(source: Path) -> list[Build]:
    return [
        macro(source, compiler, vvl, simd)
        for compiler in filter(None, ["gcc", find_clang()])
        for vvl in (1, 2, 4, 8, 16)
        for simd in ([False] if vvl == 1 else [False, True])
    ]


def ispc_targets() -> list[str]:
    features = output_of(("gcc", "-march=native", "-dM", "-E", "-xc", os.devnull))
    if "__AVX2__" not in features:
        return ["host"]
    wide = ["avx512skx-i32x8", "avx512skx-i32x16"] if "__AVX512VL__" in features else []
    return ["avx2-i64x4", "avx2-i32x8", "avx2-i32x16", *wide]


def ispc_builds(_source: Path) -> list[Build]:
    found = shutil.which(os.environ.get("ISPC", "ispc"))
    if not found:
        raise Absent("it is not on PATH, nor named by $ISPC")
    kernels = (Path(found).absolute(), "-O3", "--pic", "--woff", REWRITES / "kernels.ispc", "-o", "kernels.o")
    program = link("gcc", *NATIVE, REWRITES / "ispc-threads.c", REWRITES / "table.c", HARNESS, "kernels.o")
    return [Build(target, ((*kernels, f"--target={target}"), program)) for target in ispc_targets()]


def find_kokkos() -> Path:
    named = os.environ.get("Kokkos_ROOT")
    for root in map(Path, [named] if named else ["/usr/local", "/usr"]):
        config = root / "include/KokkosCore_config.h"
        if config.exists() and re.search(r"^#define KOKKOS_ENABLE_OPENMP\b", config.read_text(), re.MULTILINE):
            return root.absolute()
    raise Absent(f"none with the OpenMP back end is under {named or '/usr/local, /usr or $Kokkos_ROOT'}")


def kokkos_builds(_source: Path) -> list[Build]:
    root = find_kokkos()
    libraries = [f"{flag}{root / name}" for name in ("lib", "lib64") for flag in ("-L", "-Wl,-rpath,")]
    objects = ("gcc", *NATIVE, "-c", REWRITES / "table.c", HARNESS)
    program = ("g++", "-std=c++20", *NATIVE, f"-I{root / 'include'}", REWRITES / "kokkos.cpp", "table.o", "harness.o")
    return [
        Build(label, (objects, link(*program, *flags, *libraries, "-lkokkoscore", "-ldl")))
        for label, flags in [("mdrange", []), ("teams", ["-DTEAMS"])]
    ]


# Each takes the file of a set of kernels. A rewrite is one program for both sets, and ignores it.
RIVALS = {"macro": macro_builds, "ispc": ispc_builds, "kokkos": kokkos_builds}
