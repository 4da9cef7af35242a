"""Runs the programs, checks their results, and picks each rival's fastest build."""

import json
import math
import os
import statistics
from dataclasses import dataclass
from pathlib import Path

import builds
from builds import Build, Failure, Workshop, output_of

TRIAL_SECONDS = 0.03
ROUND_SECONDS = 0.12
FINALISTS = 3


@dataclass(frozen=True)
class Kernel:
    source: Path
    name: str
    element_size: int
    fields_in: int
    fields_out: int

    def edge_for(self, megabytes: int) -> int:
        """An odd multiple of 4, so that no chunk is partial and no stride is a power of two."""
        sites = 1e6 * megabytes / (self.element_size * (self.fields_in + self.fields_out))
        return 4 + 8 * round((math.pow(sites, 1 / 3) - 4) / 8)

    def gigabytes(self, edge: int) -> float:
        """Each input read once and each output written once. A kernel with no input reads its output."""
        return edge**3 * self.element_size * ((self.fields_in or self.fields_out) + self.fields_out) / 1e9


@dataclass(frozen=True)
class Case:
    kernel: Kernel
    edge: int


def threads() -> str:
    return os.environ.get("OMP_NUM_THREADS") or str(len(os.sched_getaffinity(0)))


class Timer:
    def __init__(self, folder: Path, rounds: int) -> None:
        self.workshop = Workshop(folder)
        self.rounds = rounds
        self.checksums: dict[Case, float] = {}
        self.choices_file = folder / "choices.json"
        self.choices: dict[str, str] = json.loads(self.choices_file.read_text()) if self.choices_file.exists() else {}

    def kernels_of(self, source: Path) -> list[Kernel]:
        lines = output_of((self.workshop.program(builds.macro(source)),)).splitlines()
        return [Kernel(source, name, *map(int, shape)) for name, *shape in map(str.split, lines)]

    def run(self, build: Build, case: Case, seconds: float) -> list[float]:
        command = (self.workshop.program(build), case.kernel.name, str(case.edge), str(seconds))
        return [float(word) for word in output_of(command).split()]

    def time(self, build: Build, case: Case, seconds: float) -> float:
        """The seconds that a step takes. Its result must be that of the plainest macro build."""
        if case not in self.checksums:
            [self.checksums[case]] = self.run(builds.macro(case.kernel.source), case, 0)
        checksum, step = self.run(build, case, seconds)
        expected = self.checksums[case]
        if not math.isclose(checksum, expected, rel_tol=1e-7 if case.kernel.element_size == 4 else 1e-11):
            where = f"{case.kernel.name} at edge {case.edge}"
            raise Failure(f"wrong result from {build.label} for {where}: the checksum is {checksum}, not {expected}")
        return step

    def fastest(self, entries: list[Build], case: Case) -> Build:
        """The trials count for nothing later, or a rival with many builds would gain from its luckiest sample."""
        if len(entries) == 1:
            return entries[0]
        by_label = {build.label: build for build in entries}
        programs = " ".join(self.workshop.program(build).parent.name for build in entries)
        key = f"{case.kernel.name} at edge {case.edge} on {threads()} threads, of {programs}"
        if key not in self.choices:
            trials = {build: self.time(build, case, TRIAL_SECONDS) for build in entries}
            finalists = sorted(entries, key=trials.__getitem__)[:FINALISTS]
            winner = min(finalists, key=lambda build: min(trials[build], self.time(build, case, ROUND_SECONDS)))
            self.choices[key] = winner.label
            self.choices_file.write_text(json.dumps(self.choices, indent=1))
        return by_label[self.choices[key]]

    def race(self, contenders: dict[str, Build], case: Case) -> dict[str, float]:
        """Each contender's median time. They take turns, so that a slow spell of the machine hits them all."""
        samples = [
            {name: self.time(build, case, ROUND_SECONDS) for name, build in contenders.items()}
            for _ in range(self.rounds)
        ]
        return {name: statistics.median(sample[name] for sample in samples) for name in contenders}
