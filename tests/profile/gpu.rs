//! What is different where kernels end after their launches.

use crate::support::{Run, nvcc, quoted};
use crate::{MAIN, built, cuda_command, cuda_flags, json, profile_of, totals};

#[test]
fn launches_that_nothing_waits_for_are_timed_on_the_gpus_track() {
    let project = built(MAIN, &cuda_flags());
    // More than may be pending at once.
    let mut command = cuda_command(&project, "./program 1500");
    let profile =
        profile_of(&project, command.env("TARGETDP_TRACE", "trace.json").env_remove("TARGETDP_PEAKS"));
    assert_eq!(totals(&profile, "scale_sites"), [1500, 1500 * 160]);
    assert!(
        ["memory", "link", "flops"].iter().all(|it| profile["peaks"][it].as_u64() > Some(0)),
        "{profile}"
    );
    let trace = json(&project, "trace.json");
    let track = &trace.as_array().unwrap().iter().find(|it| it["args"]["name"] == "GPU 0").unwrap()["tid"];
    assert_eq!(crate::trace::slices(&trace).iter().filter(|it| it["tid"] == *track).count(), 1500);
}

#[test]
fn a_kernels_fault_is_still_laid_at_its_launch() {
    let main = "int main(void) { double host[1]; scale((double *)64, 10); copyFromTarget(host, host, 8); }";
    let project = built(main, &cuda_flags());
    let run = Run::of(cuda_command(&project, "./program").env("TARGETDP_PROFILE", "1"));
    run.fails_with(&["program.c:5: scale_sites: the kernel failed on the GPU"]);
}

/// A tool, such as NVIDIA's profilers are, that prints each range.
const NVTX_TOOL: &str = r#"
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
static int push(const char *name) { return fprintf(stderr, "[%s", name); }
static int pop(void) { return fputs("]", stderr); }
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
  const NvtxExportTableCallbacks *callbacks = table_of(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable functions;
  unsigned size;
  if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &size)) return 0;
  *functions[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
  *functions[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
  return 1;
}
"#;

#[test]
fn launches_and_transfers_have_nvtx_ranges() {
    let headers = nvcc().canonicalize().unwrap().parent().unwrap().join("../include");
    if !headers.join("nvtx3/nvToolsExt.h").exists() {
        return eprintln!("skipped: this CUDA toolkit has no NVTX");
    }
    let project = built(MAIN, &cuda_flags());
    project
        .write("tool.c", NVTX_TOOL)
        .run(&format!("gcc -shared -fPIC -I {} tool.c -o tool.so", quoted(headers)))
        .succeeds();
    let run =
        Run::of(cuda_command(&project, "./program 2").env("NVTX_INJECTION64_PATH", project.path("tool.so")));
    assert_eq!(run.succeeds().stderr, "[targetCalloc][scale_sites][scale_sites]");
}
