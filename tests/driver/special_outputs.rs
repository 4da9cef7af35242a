//! An output that is a link or a pipe fares as it does with gcc.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileTypeExt, symlink};
use std::process::Stdio;

use crate::support::{BINARY, Project};
use crate::{KERNEL, write_script};

const PLAIN: &str = "int main(void) { return 0; }\n";

/// What `out` is, and whether the file that it led to still has its old text.
fn state(project: &Project) -> (&'static str, bool) {
    let kind = match fs::symlink_metadata(project.path("out")).map(|data| data.file_type()) {
        Err(_) => "gone",
        Ok(kind) if kind.is_symlink() => "link",
        Ok(kind) if kind.is_fifo() => "pipe",
        Ok(_) => "file",
    };
    (kind, fs::read(project.path("old")).is_ok_and(|text| text == b"old"))
}

fn with_link(source: &str) -> Project {
    let project = Project::new();
    project.write("a.c", source).write("old", "old");
    symlink("old", project.path("out")).unwrap();
    project
}

#[test]
fn a_link_is_replaced_or_removed_only_where_gcc_does_it() {
    let warning = "int f(void) { int x = 1; return x < 1 < 2; }\n";
    let undefined = "void absent(void);\nvoid f(void) { absent(); }\n";
    let cases = [
        ("-c", ""),
        ("-S", ""),
        ("-E", ""),
        ("-MM", ""),
        ("", ""),
        ("-c -Wall -Werror", warning),
        ("-S -Wall -Werror", warning),
        ("-c", "int f(void) { return absent; }\n"),
        ("", undefined),
    ];
    for (flags, more) in cases {
        let (theirs, ours) = (with_link(&format!("{PLAIN}{more}")), with_link(&format!("{KERNEL}{more}")));
        let expected = theirs.run(&format!("gcc {flags} a.c -o out")).status.success();
        assert_eq!(ours.cc(&format!("-O0 {flags} a.c -o out")).status.success(), expected, "{flags} {more}");
        // A failed `gcc -S` removes the link, which we leave alone.
        let is_untouched = !expected && state(&ours) == ("link", true);
        assert!(is_untouched || state(&ours) == state(&theirs), "{flags} {more}: {:?}", state(&ours));
    }
}

#[test]
fn a_pipe_gets_the_text_and_stays() {
    let project = Project::new();
    project.write(
        "a.c",
        "void f(int *a) {\n#pragma acc kernels copy(a[0:4])\nfor (int i = 0; i < 4; i++) a[i]++;\n}\n",
    );
    project.run("mkfifo out").succeeds();
    for (flags, words) in
        [("-S -O0", ".text"), ("-E", "macros of the directives"), ("-MM", "a.o:"), ("--emit", "tdp_")]
    {
        let reader = project.command("timeout 60 cat out").stdout(Stdio::piped()).spawn().unwrap();
        let mut writer = project.command("timeout 60");
        let mut writer =
            writer.arg(BINARY).args(flags.split(' ')).args(["a.c", "-o", "out"]).spawn().unwrap();
        let text = reader.wait_with_output().unwrap().stdout;
        assert!(
            writer.wait().unwrap().success() && String::from_utf8_lossy(&text).contains(words),
            "{flags}"
        );
        assert_eq!(state(&project).0, "pipe");
    }
    project.write("a.c", format!("{KERNEL}int f(void) {{ return absent; }}\n"));
    project.cc("-S a.c -o out").fails_with(&["absent"]);
    assert_eq!(state(&project).0, "pipe");
}

#[test]
fn an_interrupt_removes_only_an_ordinary_file() {
    for (setup, writing, expected) in [
        ("true", ":", "link"),
        ("sh -c 'rm out; mkfifo out'", ":", "pipe"),
        // As the assembler does.
        ("true", "rm out; echo half > out", "gone"),
    ] {
        let project = with_link(KERNEL);
        project.run(setup).succeeds();
        let script =
            format!("case \"$*\" in *'-o out') {writing}; echo; exec sleep 600;; esac\nexec gcc \"$@\"");
        write_script(&project, "slowcc", &script);
        let mut command = project.command("targetdp-cc --cc=./slowcc -c a.c -o out");
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        project.run(&format!("sh -c 'kill -TERM {}'", child.id())).succeeds();
        assert!(!child.wait().unwrap().success());
        assert_eq!(state(&project), (expected, true));
    }
}
