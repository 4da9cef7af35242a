//! `--report`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::support::{Project, Run};
use crate::{MAIN, SCALE, built, command, profile_of};

fn profiled() -> (Project, Value) {
    let project = built(MAIN, "");
    let profile = profile_of(&project, &mut command(&project, "./program"));
    (project, profile)
}

/// Checks that the page has only our own elements, and so can run nothing and load nothing.
fn page(project: &Project, arguments: &str) -> String {
    const ELEMENTS: &str = "!DOCTYPE html head meta title style body h1 h2 h3 p b i a ul li div span code section details \
                            summary table thead tbody tr th td svg line text polyline circle";
    project.cc(&format!("--report {arguments} -o page.html")).succeeds_quietly();
    let page = String::from_utf8(std::fs::read(project.path("page.html")).unwrap()).unwrap();
    for tag in page.split('<').skip(1).map(|rest| rest.split_once('>').unwrap().0) {
        let name = tag.trim_start_matches('/').split(' ').next().unwrap();
        assert!(ELEMENTS.split(' ').any(|it| it == name), "<{tag}>");
        let markup: String = tag.split('"').step_by(2).collect();
        assert!(!markup.contains(" on") && !markup.contains("src"), "<{tag}>");
        assert!(!markup.contains("href") || tag.contains("href=\"#file"), "<{tag}>");
        assert!(!tag.contains("NaN") && !tag.contains("\"inf"), "<{tag}>");
    }
    page
}

#[track_caller]
fn assert_has(page: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(page.contains(phrase), "no `{phrase}` in {page}"));
}

#[test]
fn a_page_has_the_table_the_roofline_and_the_source() {
    let (project, _) = profiled();
    let page = page(&project, "profile.json");
    assert_has(&page, &["<td>3</td>", "<td>480\u{a0}B</td>", "href=\"#file0-3\"", "id=\"file0-3\""]);
    assert_has(&page, &["memory: 10.0 GB/s", "doubles: 100 GFLOP/s", "at 0.06 flops a byte"]);
    assert_has(&page, &["field[base + v] *= 2;", "<b>Optimiser</b> this TLP", "(void **)&amp;field"]);
    assert!(!page.contains("This file"));
    project.cc("--report profile.json").succeeds_quietly();
    assert_eq!(project.read("profile.html"), page);
}

#[test]
fn remarks_stand_by_themselves_and_partial_counts_are_owned_up_to() {
    let main = "__targetEntry__ void wide(double *f, int n) { __targetTLPNoStride__(int i, n) {
          f[4 * i] *= 2;
          f[4 * i + 1] *= 3;
        } }
        int main(void) { double f[8] = {0}; wide __targetLaunchNoStride__(2)(f, 2); }";
    let project = built(main, "");
    let mut profile = profile_of(&project, &mut command(&project, "./program"));
    profile["rows"][0]["flops_are"] = "incomplete".into();
    let mut within_target = profile["rows"][0].clone();
    (within_target["kind"], within_target["nanoseconds"]) = ("copy".into(), json!(1e12));
    profile["rows"].as_array_mut().unwrap().push(within_target);
    let page = page(project.write("profile.json", profile.to_string()), "profile.json");
    assert_has(&page, &["<code>f[field * sites + site]</code>", "true place: <code>wide</code>"]);
    assert_has(&page, &["<b>Optimiser</b> another access that is not contiguous"]);
    assert!(!page.contains("Transfers dominate"));
}

#[test]
fn what_minfo_says_is_on_the_page() {
    let project = Project::new();
    project.write("program.c", include_str!("programs/directives.c"));
    let said = project.cc("-acc -Minfo program.c -o program").succeeds().stderr;
    project.cc("-acc program.c -o program").succeeds_quietly();
    profile_of(&project, &mut command(&project, "./program"));
    let remarks: Vec<&str> =
        said.lines().filter_map(|line| Some(&line[line.find("Generating")?..])).collect();
    assert!(remarks.len() > 5, "{said}");
    assert_has(&page(&project, "profile.json"), &remarks);
}

#[test]
fn awkward_names_and_sources_stay_text() {
    let (project, name) = (Project::new(), OsStr::from_bytes(b"<script>\"caf\xE9\" &\\ \xCE\xB1.c"));
    let comment = b"/* </script></style><img src=x onerror=alert(1)> na\xEFve \x1B \xE2\x80\xAE */\n";
    project.write(name, [SCALE.as_bytes(), comment, MAIN.as_bytes()].concat());
    Run::of(project.command("targetdp-cc -w -o '<b>'").arg(name)).succeeds_quietly();
    profile_of(&project, command(&project, "'./<b>'").env("TARGETDP_TRACE", "trace.json"));
    assert_eq!(crate::trace::slices(&crate::json(&project, "trace.json")).len(), 4);
    let page = page(&project, "profile.json");
    assert_has(&page, &["<h3>&lt;script&gt;&quot;café&quot; &amp;\\ α.c</h3>", "&lt;b&gt;</h1>"]);
    assert_has(
        &page,
        &["&lt;/script&gt;&lt;/style&gt;&lt;img src=x onerror=alert(1)&gt; naïve ␛ \u{fffd} */"],
    );
    assert!(!page.contains("This file") && page.matches("<h3>").count() == 1);
}

#[test]
fn a_source_that_changed_or_moved_is_pointed_out() {
    let (project, _) = profiled();
    project.write("old/program.c", project.read("program.c")).write("program.c", "int shorter;\n");
    assert_has(&page(&project, "profile.json"), &["This file has changed", "int shorter;", "id=\"file0-3\""]);
    std::fs::remove_file(project.path("program.c")).unwrap();
    assert_has(&page(&project, "profile.json"), &["This file was not found", "<b>Optimiser</b>"]);
    assert!(!page(&project, "profile.json -I old").contains("This file"));
}

#[test]
fn files_that_are_no_profile_are_refused() {
    let (project, mut profile) = profiled();
    Run::of(command(&project, "./program").env("TARGETDP_TRACE", "trace.json")).succeeds_quietly();
    project
        .write("empty.json", "")
        .write("other.json", "{}")
        .write("cut.json", &project.read("profile.json")[..300]);
    profile["version"] = 2.into();
    project.write("later.json", profile.to_string());
    for (arguments, words) in [
        ("absent.json", "cannot read `absent.json`"),
        ("empty.json", "is empty"),
        ("other.json", "is not a profile"),
        ("program", "is damaged, or is no profile"),
        ("cut.json", "is damaged"),
        ("trace.json", "is a trace"),
        ("later.json", "has version 2"),
        ("profile.json -o profile.json", "is also the profile"),
        ("profile.json -o program.c", "is also a source file"),
        ("profile.json -o program", "is also the program"),
        ("profile.json later.json -o page.html", "there are several profiles"),
        ("profile.json page.html", "name the page with -o"),
    ] {
        project.cc(&format!("--report {arguments}")).fails_with(&[words]);
    }
    assert!(project.files().iter().all(|name| !name.ends_with(".html")));
}

fn leaves(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| leaves(it, format!("{pointer}/{name}"), found))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, it)| leaves(it, format!("{pointer}/{at}"), found))
        }
        _ => found.push(pointer),
    }
}

#[test]
fn any_values_in_a_profile_give_a_page_or_a_message() {
    let ((project, profile), mut pointers) = (profiled(), Vec::new());
    leaves(&profile, String::new(), &mut pointers);
    let numbers = [json!(0), json!(1), json!(-1), json!(4_294_967_295u32), json!(1e300), json!(1e-300)];
    let texts = ["", "\"><script>", "/dev/zero", ".", "\0", "kernel"];
    let changes = prop::collection::vec((prop::sample::select(pointers), 0..6usize), 1..4);
    let (mut runner, mut pages) = (TestRunner::deterministic(), 0);
    for _ in 0..150 {
        let mut damaged = profile.clone();
        for (pointer, choice) in changes.new_tree(&mut runner).unwrap().current() {
            let value = damaged.pointer_mut(&pointer).unwrap();
            *value = if value.is_string() { texts[choice].into() } else { numbers[choice].clone() };
        }
        let run = project.write("damaged.json", damaged.to_string()).cc("--report damaged.json");
        if run.status.success() {
            page(&project, "damaged.json");
            pages += 1;
        } else {
            run.fails_with(&["E0902", "`damaged.json`"]);
        }
    }
    assert!(pages > 50, "{pages}");
}
