//! gcc's everyday command lines, and our own options.

use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;

use crate::support::{BINARY, Project, Run, quoted};
use crate::{PLAIN, USES_API, part};

#[test]
fn one_file_gives_a_out() {
    let project = Project::new();
    project.write("a.c", USES_API).cc("a.c").succeeds_quietly();
    assert_eq!(project.files(), ["a.c", "a.out"]);
    assert_eq!(project.run("./a.out").succeeds().stdout, "15 at VVL 1\n");
}

#[test]
fn plain_c_gives_the_host_compilers_own_bytes() {
    let project = Project::new();
    project.write("a.c", PLAIN);
    for flags in ["-c", "-c -O2 -g3 -Wall -fPIC", "-S", "-E", "-M", "", "-O1 -lm"] {
        project.run(&format!("gcc a.c {flags} -o out")).succeeds();
        let expected = fs::read(project.path("out")).unwrap();
        fs::remove_file(project.path("out")).unwrap();
        project.cc(&format!("a.c {flags} -o out")).succeeds_quietly();
        assert!(fs::read(project.path("out")).unwrap() == expected, "differs under {flags}");
    }
}

#[test]
fn plain_c_sees_none_of_our_names() {
    let project = Project::new();
    project.write(
        "a.c",
        "#if defined VVL || defined _TDP_INCLUDED || defined _OPENMP\n#error\n#endif\nint HOST;\n",
    );
    project.write("b.c", USES_API).cc("-c a.c b.c").succeeds_quietly();
    assert_eq!(project.files(), ["a.c", "a.o", "b.c", "b.o"]);
}

#[test]
fn our_folders_hide_none_of_the_users() {
    let project = Project::new();
    project.write("include/common/call.h", "#define MINE 0\n");
    project
        .write("a.c", "#include <targetDP.h>\n#include <common/call.h>\nint main(void) { return MINE; }\n");
    project.cc("-Iinclude --run a.c").succeeds_quietly();
}

#[test]
fn run_passes_arguments_and_status_and_leaves_nothing() {
    let project = Project::new();
    let program =
        "#include \"targetDP.h\"\nint main(int n, char **v) { if (n < 2) abort(); puts(v[1]); return n; }\n";
    let run = project.write("a.c", program).cc("--run a.c -- '--help me' -o");
    assert_eq!((run.status.code(), run.stdout.as_str()), (Some(3), "--help me\n"));
    assert_eq!(project.files(), ["a.c"]);
    assert_eq!(project.cc("--run a.c").status.signal(), Some(libc::SIGABRT));

    assert_eq!(project.write("b.c", PLAIN).cc("--run b.c -o b").succeeds().stdout, "plain\n");
    assert!(project.path("b").exists());
}

#[test]
fn vvl_comes_from_the_option_the_macro_or_the_environment() {
    let project = Project::new();
    project.write("a.c", USES_API);
    assert_eq!(project.cc("--run a.c --vvl=4").succeeds().stdout, "15 at VVL 4\n");
    for (flags, expected) in
        [("", "15 at VVL 2\n"), ("-DVVL=3", "15 at VVL 3\n"), ("--vvl 5", "15 at VVL 5\n")]
    {
        let mut command = project.command(&format!("targetdp-cc --run a.c {flags}"));
        let run = Run::of(command.env("TARGETDP_VVL", "2").env("TARGETDP_TARGET", ""));
        assert_eq!(run.succeeds_quietly().stdout, expected);
    }
}

#[test]
fn our_header_wins_over_the_old_librarys() {
    let project = Project::new();
    let old = "#ifndef _TDP_INCLUDED\n#define _TDP_INCLUDED\n#error the old macros\n#endif\n";
    let program = format!("#include <stdio.h>\n{USES_API}#if VVL < 1\n#error no VVL\n#endif\n");
    project.write("old/targetDP.h", old).write("old/beside.c", &program).write("a.c", &program);
    for arguments in ["-Iold a.c", "-iquote old a.c", "old/beside.c"] {
        assert_eq!(project.cc(&format!("--run {arguments}")).succeeds_quietly().stdout, "15 at VVL 1\n");
    }
}

#[test]
fn source_may_come_from_a_pipe_or_have_any_name() {
    let project = Project::new();
    project.write("a.txt", USES_API);
    let mut from_input = project.command("targetdp-cc -x c - -o a");
    Run::of(from_input.stdin(File::open(project.path("a.txt")).unwrap())).succeeds_quietly();
    project.cc("-x c a.txt -x none -o b").succeeds_quietly();
    Run::of(project.command("bash -c").arg(format!("{} -x c <(cat a.txt) -o c", quoted(BINARY))))
        .succeeds_quietly();
    for program in ["./a", "./b", "./c"] {
        assert_eq!(project.run(program).succeeds().stdout, "15 at VVL 1\n");
    }
}

#[test]
fn odd_paths_and_nested_response_files_work() {
    let project = Project::new();
    let program = "#include \"targetDP.h\"\nint main(void) { puts(TEXT); return 0; }\n";
    project.write("my dir/it's \"é\".c", program);
    project.write("outer", r#"@inner "my dir/it's \"é\".c""#).write("inner", r#"'-DTEXT="a b"' --run"#);
    assert_eq!(project.cc("@outer").succeeds_quietly().stdout, "a b\n");
}

#[test]
fn a_very_long_line_reaches_the_compiler() {
    let project = Project::new();
    let flags: String =
        (0..4000).map(|number| format!("-Wl,--defsym=a_symbol_with_a_long_name_{number}=1\n")).collect();
    project.write("flags", flags).write("a.c", USES_API).cc("@flags a.c").succeeds_quietly();
    assert!(project.run("nm a.out").stdout.contains("a_symbol_with_a_long_name_3999"));
}

#[test]
fn assembly_and_cxx_are_passed_on() {
    let project = Project::new();
    project.write("one.c", "int one(void) { return 1; }\n").write("four.c", part("four"));
    project.cc("-S one.c four.c -DVVL=4").succeeds_quietly();
    project.write("two.cpp", "extern \"C\" int two() { return sizeof('a') + 1; }\n");
    let main = "#include \"targetDP.h\"\nint one(void), two(void), four(void);\nint main(void) { return one() + two() + four(); }\n";
    assert_eq!(
        project.write("main.c", main).cc("--run --vvl=4 main.c one.s two.cpp four.s").status.code(),
        Some(7)
    );
}

#[test]
fn preprocessing_keeps_the_keywords() {
    let project = Project::new();
    project.write("a.c", "#include \"targetDP.h\"\n__targetConst__ int lanes[VVL];\n");
    assert!(
        project
            .cc("-E -P --vvl=6 a.c")
            .succeeds_quietly()
            .stdout
            .ends_with("__targetConst__ int lanes[6];\n")
    );
    project.cc("-E a.c -o a.i").succeeds_quietly();
    project.cc("-c a.i").fails_with(&["E0911", "original"]);
}

#[test]
fn checking_alone_writes_nothing() {
    let project = Project::new();
    project.write("a.c", USES_API).cc("-fsyntax-only a.c").succeeds_quietly();
    project.cc("a.c -o /dev/null").succeeds_quietly();
    project.cc("-c a.c -o /dev/null").succeeds_quietly();
    assert_eq!(project.files(), ["a.c"]);
}

#[test]
fn coverage_notes_stand_where_gcc_puts_them() {
    let project = Project::new();
    project.write("a.c", USES_API).cc("--coverage a.c -o program").succeeds_quietly();
    project.run("./program").succeeds();
    assert_eq!(project.files(), ["a.c", "program", "program-a.gcda", "program-a.gcno"]);
}

#[test]
fn emit_prints_plain_c_as_it_is() {
    let project = Project::new();
    assert_eq!(project.write("a.c", PLAIN).cc("--emit a.c").succeeds_quietly().stdout, PLAIN);
    project.cc("--emit a.c -o b.c").succeeds_quietly();
    assert_eq!(project.read("b.c"), PLAIN);
}

#[test]
fn probes_get_the_host_compilers_answers() {
    let project = Project::new();
    for probe in
        ["-dumpmachine", "-dumpversion", "-print-prog-name=ld", "-print-search-dirs", "-E -dM -x c /dev/null"]
    {
        assert_eq!(project.cc(probe).succeeds().stdout, project.run(&format!("gcc {probe}")).stdout);
    }
    project.cc("-v").succeeds().says(&["gcc version"]);
    let version = project.cc("--version").succeeds_quietly().stdout;
    assert!(version.contains(project.run("gcc --version").stdout.trim_end()));
    assert!(version.ends_with(concat!("targetdp-cc ", env!("CARGO_PKG_VERSION"), "\n")));
}

#[test]
fn every_option_and_variable_in_the_help_is_in_the_manual() {
    let manual = include_str!("../../docs/command-line.md");
    let help = Project::new().cc("-h").succeeds_quietly().stdout;
    let words = help.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter));
    let names: Vec<_> =
        words.filter(|word| word.starts_with("--") || word.starts_with("TARGETDP_")).collect();
    assert!(names.contains(&"--gpu-arch") && names.contains(&"TARGETDP_CC"));
    for name in names {
        assert!(manual.contains(name), "{name} is not in docs/command-line.md");
    }
}

#[test]
fn verbose_shows_the_commands() {
    let project = Project::new();
    project.write("a.c", PLAIN).cc("--verbose -c a.c '-DA=1 2'").succeeds().says(&["gcc -c a.c '-DA=1 2'\n"]);
}
