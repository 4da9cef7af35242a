//! Words what costs a kernel time, and what to change, for either kind of processor.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Input;
use crate::Target;
use crate::diagnostics::{Code, Diagnostic};
use crate::ir::{Kernel, Program, library};
use crate::source::Span;
use crate::vector::{Burden, BurdenKind};

/// What the user wrote to get this kernel.
pub fn construct(kernel: &Kernel) -> &'static str {
    if kernel.stride.has_lanes() { "TLP" } else { "loop" }
}

/// `-Minfo=accel` leaves the loops of directives to its listing.
pub fn is_wanted(input: Input, kernel: &Kernel) -> bool {
    input.options.explains && (kernel.stride.has_lanes() || input.options.directives.gives_advice)
}

/// One remark for each cause and array, with a label on each line that has it.
pub fn remarks(input: Input, program: &Program, burdens: &[Burden]) -> Vec<Diagnostic<Span>> {
    let mut groups: IndexMap<_, Vec<Span>> = IndexMap::new();
    for burden in burdens.iter().filter(|burden| is_users(input, burden)) {
        groups.entry((burden.kind, burden.array)).or_default().push(burden.place);
    }
    let is_gpu = input.options.target == Target::Cuda;
    let mut remarks = Vec::new();
    for ((kind, _), places) in groups {
        let (code, message, mut help) = words(program, kind, is_gpu);
        if matches!(kind, BurdenKind::Strided(_)) && has_several_subscripts(input, places[0]) {
            help = "let the last subscript be the one that steps by 1 from site to site: transpose the array, or swap \
                    the loops";
        }
        let places = one_for_each_line(input, &places);
        let remark = Diagnostic::new(code, message).at(places[0]).help(help);
        remarks.push(places[1..].iter().fold(remark, |remark, &place| remark.label(place, another(code))));
    }
    remarks
}

fn has_several_subscripts(input: Input, access: Span) -> bool {
    (access.start + 1..access.end)
        .any(|token| [input.source.at(token - 1), input.source.at(token)] == ["]", "["])
}

/// An editor and the profiler's page show a label apart from its message.
fn another(code: Code) -> &'static str {
    match code {
        Code::Strided => "another access that is not contiguous",
        Code::Gather => "another access whose elements move one by one",
        Code::CallForEachSite => "another such call for each site",
        Code::AtomicForEachSite => "another atomic operation for each site",
        Code::Division => "another integer division for each site",
        Code::UnevenLoop => "another loop that sites may leave at different times",
        _ => "another `float` that becomes a `double`",
    }
}

/// Adds what was said of the loops that the vectoriser refused, and says nothing twice.
pub fn merge_remarks(
    mut remarks: Vec<Diagnostic<Span>>,
    refusals: Vec<Diagnostic<Span>>,
) -> Vec<Diagnostic<Span>> {
    let place = |remark: &Diagnostic<Span>| remark.labels.first().map(|label| label.place);
    let mut at = 0;
    for refusal in refusals {
        if refusal.code == Code::NotVectorised {
            at = remarks.iter().position(|remark| place(remark) >= place(&refusal)).unwrap_or(remarks.len());
        }
        remarks.insert(at, refusal);
        at += 1;
    }
    // Kernels may also share a helper, and one expression in it may reach several arrays.
    let mut seen = FxHashSet::default();
    remarks.retain(|remark| {
        seen.insert((
            remark.message.clone(),
            remark.labels.iter().map(|label| label.place).collect::<Vec<_>>(),
        ))
    });
    remarks
}

pub fn one_for_each_line(input: Input, places: &[Span]) -> Vec<Span> {
    let mut lines = FxHashSet::default();
    places.iter().copied().filter(|place| lines.insert(input.source.position(place.start))).collect()
}

/// What was made for a directive stands at that directive, at its loop, or at one token.
fn is_users(input: Input, burden: &Burden) -> bool {
    let (source, place) = (input.source, burden.place);
    let is_made =
        source.directive_at(place.start).is_some() || source.at(place.start) == "for" || place.len() < 2;
    !is_made || matches!(burden.kind, BurdenKind::UnevenLoop | BurdenKind::Widening)
}

fn words(program: &Program, kind: BurdenKind, is_gpu: bool) -> (Code, String, &'static str) {
    let cost = if is_gpu { "so it is not coalesced" } else { "so a vector of them takes several moves" };
    match kind {
        BurdenKind::Strided(bytes) => {
            let apart = bytes.map_or("a stride".into(), |bytes| format!("{bytes} bytes"));
            let help = "let the site be the subscript that steps by 1, as in `f[field * sites + site]`: an SoA layout";
            (Code::Strided, format!("neighbouring sites are {apart} apart in this access, {cost}"), help)
        }
        BurdenKind::Backwards => (
            Code::Strided,
            format!("neighbouring sites go backwards through memory in this access, {cost}"),
            "number the sites in the order of the array",
        ),
        BurdenKind::Indirect { is_store } => {
            let name = if is_store { "scatter" } else { "gather" };
            let cost =
                if is_gpu { "so it is coalesced only by chance" } else { "so each element moves by itself" };
            let help = "on a regular lattice, work the address out from the site's index; or else sort the sites, so \
                        that neighbours go to nearby addresses";
            (Code::Gather, format!("this access is a {name}: its address comes from memory, {cost}"), help)
        }
        BurdenKind::Irregular => (
            Code::Gather,
            "this address does not step evenly from site to site, so each element moves by itself".into(),
            "write it as the site's index plus an offset, or as a sum of coordinates times extents",
        ),
        BurdenKind::PrivateSubscript => (
            Code::Gather,
            "this subscript differs from site to site, so the private array cannot stay in registers".into(),
            "for a short array, loop over all its elements and choose with `?:`",
        ),
        BurdenKind::Call { callee, may_take_vectors } => {
            let callee = callee.map(|id| &program.functions[id]);
            let (subject, help) = match callee {
                None => (
                    "this call through a pointer".into(),
                    "call the function by name, with a kernel for each choice",
                ),
                Some(function) if function.library.is_some() => (
                    format!("this call of `{}`", library::without_builtin_prefix(&function.name)),
                    "move it out of the kernel, or write out what it does",
                ),
                Some(function) => (
                    format!("this call of `{}`, whose body cannot be seen,", function.name),
                    "define the function in this file, or as `static inline` in a header",
                ),
            };
            let cost = match () {
                _ if is_gpu => "is not inlined",
                _ if may_take_vectors => {
                    "is made once for each site, unless the callee has a form for vectors"
                }
                _ => "is made once for each site",
            };
            (Code::CallForEachSite, format!("{subject} {cost}"), help)
        }
        BurdenKind::Maths { function, .. } => {
            let name = library::without_builtin_prefix(&program.functions[function].name);
            let help = "`exp`, `log`, `pow`, `sin`, `cos` and most others have one in a recent glibc, unless you give \
                        -ffp-contract=off; use those, or work the value out once";
            (
                Code::CallForEachSite,
                format!("`{name}` has no vector form here, so it is called once for each site"),
                help,
            )
        }
        BurdenKind::Atomic { is_at_one_address, is_read, .. } => {
            let (reason, help) = match () {
                _ if is_gpu => (
                    "they queue at its one address",
                    "store a value for each site, and reduce with `targetDoubleSum` or its kin",
                ),
                _ if !is_at_one_address => (
                    "its address differs from site to site",
                    "let each site gather what it needs, so that it alone writes its result",
                ),
                _ if is_read => {
                    ("its result is used", "leave the result unused, and each thread makes only one")
                }
                _ => (
                    "a call or another access could see it",
                    "keep the kernel's other calls and accesses away from that array, and each thread makes only one",
                ),
            };
            let joint = if is_gpu { "and" } else { "because" };
            (
                Code::AtomicForEachSite,
                format!("each site that comes here makes this atomic operation, {joint} {reason}"),
                help,
            )
        }
        BurdenKind::Division { .. } if is_gpu => (
            Code::Division,
            "this integer division stays a division, for which a GPU has no instruction".into(),
            "divide by a constant, a parameter of the entry or a `__targetConst__` variable, and it becomes a multiplication",
        ),
        BurdenKind::Division { is_of_index: true } => (
            Code::Division,
            "this division did not become a loop nest, so each site makes it".into(),
            "divide the TLP's own index, in its own file, by extents that are arguments or `__targetConst__` variables",
        ),
        BurdenKind::Division { is_of_index: false } => (
            Code::Division,
            "each site makes this integer division, for which vectors have no instruction".into(),
            "divide by a constant, or store the quotients",
        ),
        BurdenKind::UnevenLoop => {
            let group = if is_gpu { "warp" } else { "vector" };
            let message =
                format!("sites may leave this loop at different times, and a {group} waits for its last");
            (
                Code::UnevenLoop,
                message,
                "give all sites the same number of rounds, or put those with like numbers together",
            )
        }
        BurdenKind::Widening => {
            let cost = if is_gpu {
                "which most GPUs work on far more slowly"
            } else {
                "of which a vector holds half as many"
            };
            let help =
                "unless you want the precision, write constants as `0.5f`, and call `sqrtf` and its kin";
            (
                Code::Widening,
                format!("the arrays hold no `double`, but this `float` becomes one, {cost}"),
                help,
            )
        }
    }
}
