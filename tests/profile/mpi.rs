//! A job of several ranks, under Open MPI.

use crate::support::Run;
use crate::trace::slices;
use crate::{built, command, json, totals};

/// The ranks take turns, and rank 1 launches twice.
const MAIN: &str = "#include <mpi.h>
int main(void) {
  int rank;
  double field[10] = {0};
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int turn = 1; turn <= 3; turn++) {
    if (turn % 2 == rank) scale(field, 10);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
";

#[test]
fn each_rank_has_its_own_profile_and_all_traces_share_a_clock() {
    let Some(mpirun) = crate::support::mpirun() else { return };
    let project = built(MAIN, "--cc=mpicc");
    let job = |profile: &str| {
        let mut job = command(&project, &format!("{mpirun} 2 ./program"));
        Run::of(job.env("TARGETDP_PROFILE", profile).env("TARGETDP_TRACE", "t-%r.json")).succeeds()
    };
    job("1").says(&["profile of ./program, rank 0\n", "profile of ./program, rank 1\n"]);
    job("p.json");
    project.cc("--report p.json p-1.json").succeeds_quietly();
    assert!(
        project.read("p.html").contains("rank 0</h1>") && project.read("p-1.html").contains("rank 1</h1>")
    );

    let mut starts = Vec::new();
    for (rank, name) in ["p.json", "p-1.json"].into_iter().enumerate() {
        let (profile, trace) = (json(&project, name), json(&project, &format!("t-{rank}.json")));
        assert_eq!(profile["rank"], rank);
        assert_eq!(totals(&profile, "scale_sites")[0], rank as u64 + 1);
        assert_eq!(trace[0]["args"]["name"], format!("rank {rank} of ./program"));
        assert!(trace.as_array().unwrap().iter().all(|event| event["pid"] == rank + 1));
        starts.extend(slices(&trace).iter().map(|slice| slice["ts"].as_f64().unwrap()));
    }
    // The ranks may have started on either side of a midnight.
    const DAY: f64 = 86400e6;
    let is_before = |early: f64, late: f64| (late - early).rem_euclid(DAY) < DAY / 2.0;
    assert!(is_before(starts[1], starts[0]) && is_before(starts[0], starts[2]), "{starts:?}");
}
