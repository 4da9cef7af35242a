//! Each mistake gives a code and a way out, and leaves nothing behind.

use crate::support::{Project, Run};
use crate::{PLAIN, USES_API};

#[test]
fn mistakes_on_the_command_line_are_named() {
    let project = Project::new();
    let utf16: Vec<u8> = format!("\u{FEFF}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    project
        .write("a.c", USES_API)
        .write("folder/b.c", PLAIN)
        .write("wide.c", &utf16)
        .write("bare.c", &utf16[2..]);
    project.write("loop", "@loop");
    let before = project.files();
    let cases: &[(&str, &[&str])] = &[
        ("", &["E0901", "no input files"]),
        ("a.c -o", &["E0901", "`-o` needs a value"]),
        ("a.c --target=cdua", &["E0901", "similar value", "'cuda'"]),
        ("a.c --tagret=cuda", &["E0901", "`--target`"]),
        ("a.c --vvl=0", &["E0901", "from 1 up"]),
        ("a.c -DVVL=four", &["E0901", "-DVVL=four"]),
        ("a.c -DVVL=4 --vvl=8", &["E0901", "--vvl=8", "-DVVL=4"]),
        ("a.c --gpu-arch=hopper", &["E0901", "sm_90"]),
        ("--run -c a.c", &["E0901", "--run"]),
        ("-c a.c folder/b.c -o both.o", &["E0901", "-o"]),
        ("@loop", &["E0901", "names itself"]),
        ("missing.c", &["E0902", "missing.c", "no such file"]),
        ("a.c missing.o", &["E0902", "missing.o"]),
        ("folder", &["E0902", "directory"]),
        ("wide.c", &["E0903", "UTF-16"]),
        ("bare.c", &["E0903", "UTF-16"]),
        ("a.c -o nowhere/a", &["E0904", "nowhere/a"]),
        ("-c a.c -o folder", &["E0904", "directory"]),
        ("a.c -o ./a.c", &["E0904", "also an input"]),
        ("--emit a.c -o a.c", &["E0904", "also an input"]),
        ("a.c --cc=no-such-compiler", &["E0905", "no-such-compiler"]),
        ("a.c --target=cuda --nvcc=no/such/nvcc", &["E0905", "no/such/nvcc", "pip install"]),
    ];
    for (arguments, phrases) in cases {
        project.cc(arguments).fails_with(phrases).says(&["help: "]);
        assert_eq!(project.files(), before, "after {arguments}");
    }
    assert_eq!(project.read("a.c"), USES_API);
}

#[test]
fn one_run_shows_the_errors_of_all_files() {
    let project = Project::new();
    project.write("a.c", "#include \"targetDP.h\"\n#include \"absent.h\"\n");
    project.write("b.c", "int b(void) { return unknown_name; }\n");
    project.write("c.c", "#include \"targetDP.h\"\nvoid c(void) { targetFree(); other_name; }\n");
    let phrases = ["absent.h", "b.c:1:22", "other_name", "missing.c"];
    let run = project.cc("a.c b.c missing.c c.c").fails_with(&phrases);
    assert_eq!(run.stderr.matches("fatal error: absent.h").count(), 1, "{run}");
    assert_eq!(project.files(), ["a.c", "b.c", "c.c"]);
}

#[test]
fn emit_fails_when_preprocessing_stops_before_targetdp() {
    let project = Project::new();
    project.write("a.c", format!("#include \"absent.h\"\n{USES_API}"));
    for arguments in ["--emit", "--emit=ir", "--emit -o b.c", "--emit --target=cuda -o b.c"] {
        let run = project.cc(&format!("{arguments} a.c")).fails_with(&["a.c:1:10", "absent.h"]);
        assert_eq!(run.stdout, "");
        assert_eq!(project.files(), ["a.c"]);
    }
}

#[test]
fn a_failed_link_leaves_no_program() {
    let project = Project::new();
    project.write("a.c", "#include \"targetDP.h\"\nint absent(void);\nint main(void) { return absent(); }\n");
    project.cc("a.c").fails_with(&["undefined reference to `absent'"]);
    assert_eq!(project.files(), ["a.c"]);
}

#[test]
fn a_closed_or_full_standard_output_is_no_crash() {
    let project = Project::new();
    project.write("a.c", PLAIN);
    for arguments in ["--help", "--version", "--emit a.c"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Run::of(project.command(&format!("targetdp-cc {arguments}")).stdout(writer)).stderr, "");
    }
    let full = std::fs::File::create("/dev/full").unwrap();
    Run::of(project.command("targetdp-cc --emit a.c").stdout(full)).fails_with(&["E0904", "no space"]);
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    let project = Project::new();
    assert!(!project.cc("missing.c").stderr.contains('\x1b'));
    assert!(project.cc("missing.c -fdiagnostics-color=always").stderr.contains('\x1b'));
}
