//! A signal ends the build and leaves nothing behind.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::support::Project;
use crate::{USES_API, write_script};

#[test]
fn a_signal_during_the_link_removes_all_files_and_stops_the_linker() {
    for (name, number) in [("INT", libc::SIGINT), ("TERM", libc::SIGTERM)] {
        let project = Project::new();
        let stall =
            "case \"$*\" in *'-o program') touch program; echo $$; exec sleep 600;; esac\nexec gcc \"$@\"";
        write_script(&project, "slowcc", stall);
        project.write("a.c", USES_API);
        // The tests themselves may run with SIGINT ignored, as background jobs do.
        let mut command = project.command("env --default-signal");
        command.arg(crate::support::BINARY).args(["--cc=./slowcc", "a.c", "-o", "program"]);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut linker = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut linker).unwrap();
        assert!(!project.temporary_files().is_empty());

        project.run(&format!("sh -c 'kill -{name} {}'", child.id())).succeeds();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(project.files(), ["a.c", "slowcc"]);
        assert_eq!(project.temporary_files(), [""; 0]);
        assert!(!std::path::Path::new("/proc").join(linker.trim()).exists());
    }
}
