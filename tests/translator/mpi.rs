//! Jobs of several ranks, under Open MPI, and with the variables that other launchers set.

use libtest_mimic::Trial;

use crate::devices::built;
use crate::machine::{cuda_flags, run_line_on_cuda};
use crate::support::{Run, has_gpu, mpirun};
use crate::trial;

pub fn trials() -> Vec<Trial> {
    vec![
        trial(
            "mpi::the_field_is_the_same_on_any_ranks_and_target",
            the_field_is_the_same_on_any_ranks_and_target,
        ),
        trial("mpi::ranks_share_the_cores", ranks_share_the_cores),
        trial("mpi::ranks_take_turns_at_the_gpus", ranks_take_turns_at_the_gpus),
    ]
}

fn checksum(run: Run) -> String {
    assert!(run.status.success() && run.stdout.ends_with("ok\n") && !run.stderr.contains("06"), "{run}");
    run.stdout.lines().find(|line| line.starts_with("checksum")).unwrap().into()
}

fn the_field_is_the_same_on_any_ranks_and_target() {
    let Some(mpirun) = mpirun() else { return };
    let mut checksums = Vec::new();
    for target in ["--target=cpu", &cuda_flags(), "--target=check"] {
        let flags = format!("--cc=mpicc -ffp-contract=off -Wall -Wextra -Werror {target}");
        let project = built("examples/lattice-boltzmann-mpi.c", &flags);
        // On four ranks, some have an interior and some do not.
        for ranks in [1, 2, 4] {
            let line = format!("env TARGETDP_EXECUTOR_DEVICES=2 {mpirun} {ranks} ./program 8 30 10");
            let run =
                if target.contains("cuda") { run_line_on_cuda(&project, &line) } else { project.run(&line) };
            checksums.push(checksum(run));
        }
    }
    assert!(checksums.iter().all(|it| *it == checksums[0]), "{checksums:#?}");
}

fn ranks_share_the_cores() {
    let project = built("tests/devices/placement.c", "-fopenmp");
    let threads = |start: &str| -> Vec<(usize, usize)> {
        let run = project.run(&format!("env -u OMP_NUM_THREADS {start} ./program")).succeeds();
        let pairs = run.stdout.lines().map(|line| line.split_once(" threads of ").unwrap());
        pairs.map(|(threads, cores)| (threads.parse().unwrap(), cores.parse().unwrap())).collect()
    };
    let cores = threads("")[0].1;
    let half = (cores / 2).max(1);
    let slurm = "SLURM_LOCALID=0 'SLURM_STEP_TASKS_PER_NODE=1(x2),2'";
    for (variables, wanted) in [
        (String::new(), cores),
        ("MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2".into(), half),
        ("MPI_LOCALRANKID=1 MPI_LOCALNRANKS=100000".into(), 1),
        ("MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2 OMP_NUM_THREADS=7".into(), 7),
        ("MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2 TARGETDP_PLACEMENT=off".into(), cores),
        (format!("{slurm} SLURM_NODEID=1"), cores),
        (format!("{slurm} SLURM_NODEID=2"), half),
        (format!("{slurm} SLURM_NODEID=2 SLURM_CPUS_PER_TASK=1"), 1),
    ] {
        assert_eq!(threads(&variables), [(wanted, cores)], "{variables}");
    }
    let Some(mpirun) = mpirun() else { return };
    assert_eq!(threads(&format!("{mpirun} 2 --bind-to none")), [(half, cores); 2]);
    assert_eq!(threads(&format!("{mpirun} 2 --bind-to none sh -c '$0; true'")), [(half, cores); 2]);
}

fn ranks_take_turns_at_the_gpus() {
    let project = built("tests/devices/placement.c", &cuda_flags());
    let devices = |start: &str| {
        let line = format!("env TARGETDP_DEVICES=3 TARGETDP_EXECUTOR_DEVICES=3 {start} ./program");
        let stdout = run_line_on_cuda(&project, &line).succeeds().stdout;
        let pairs = stdout.lines().map(|line| line["device ".len()..].split_once(" on GPU ").unwrap());
        // A real machine may have fewer GPUs than devices.
        let mut devices: Vec<String> = pairs
            .inspect(|(device, gpu)| assert!(has_gpu() || device == gpu))
            .map(|(device, _)| device.into())
            .collect();
        devices.sort();
        devices.join(" ")
    };
    assert_eq!(devices(""), "0");
    assert_eq!(devices("MPI_LOCALRANKID=2"), "2");
    assert_eq!(devices("SLURM_LOCALID=4"), "1");
    assert_eq!(devices("SLURM_LOCALID=0 OMPI_COMM_WORLD_LOCAL_RANK=1"), "1");
    assert_eq!(devices("SLURM_LOCALID=1 TARGETDP_PLACEMENT=off"), "0");
    if !has_gpu() {
        let line = "env TARGETDP_DEVICES=2 TARGETDP_EXECUTOR_DEVICES=4 MPI_LOCALRANKID=1 ./program";
        assert_eq!(run_line_on_cuda(&project, line).succeeds().stdout, "device 0 on GPU 2\n");
    }
    let Some(mpirun) = mpirun() else { return };
    assert_eq!(devices(&format!("{mpirun} 4")), "0 0 1 2");
}
