//! The note in each object's `.comment` section that says what it was built for.

use clap::ValueEnum;

use crate::Target;
use crate::diagnostics::{Code, Diagnostic};
use crate::driver::arguments::{Input, OwnOptions};
use crate::driver::cuda::Architectures;

const START: &str = "targetdp-cc:1 ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marker {
    pub target: Option<Target>,
    pub vvl: Option<u32>,
    pub architectures: Option<Architectures>,
    pub source: String,
}

impl Marker {
    pub fn all_in(comment_section: &[u8]) -> Vec<Self> {
        comment_section
            .split(|&byte| byte == 0)
            .filter_map(|text| Self::parse(&String::from_utf8_lossy(text)))
            .collect()
    }

    fn parse(text: &str) -> Option<Self> {
        let (fields, source) = text.strip_prefix(START)?.split_once(" source=")?;
        let field =
            |name: &str| fields.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        // A VVL that the source defines by an expression is not compared.
        let vvl =
            fields.split_once("vvl=").and_then(|(_, value)| value.trim_matches(['(', ')', ' ']).parse().ok());
        Some(Self {
            target: Target::value_variants()
                .iter()
                .copied()
                .find(|&target| field("target") == Some(target.name())),
            vvl,
            architectures: field("gpu-arch").and_then(|list| list.parse().ok()),
            source: source.to_owned(),
        })
    }

    /// What the options of the link itself demand. Its VVL concerns only the files that it compiles.
    pub fn from_options(options: &OwnOptions) -> Self {
        Self { target: options.target, architectures: options.gpu_arch.clone(), ..Self::default() }
    }
}

/// Whether assembly that `-S` wrote has a marker.
pub fn is_in(assembly: &[u8]) -> bool {
    memchr::memmem::find(assembly, START.as_bytes()).is_some()
}

/// The name passes through a C string and an assembler string, and through nvcc's shell.
fn source_name(input: &Input) -> String {
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || "._-+".contains(letter);
    input.path.file_name().unwrap_or_default().to_string_lossy().replace(|letter| !is_safe(letter), "_")
}

/// The macros from which `targetdp/calls.h` makes the marker.
pub fn defines(target: Target, input: &Input) -> [String; 2] {
    [
        format!("-D__TARGETDP_TARGET__=\"{}\"", target.name()),
        format!("-D__TARGETDP_SOURCE__=\"{}\"", source_name(input)),
    ]
}

/// A header that marks nvcc's object. nvlink itself only warns of a mismatched architecture.
pub fn device_header(target: Target, architectures: &Architectures, input: &Input) -> String {
    let marker =
        format!("{START}target={} gpu-arch={architectures} source={}", target.name(), source_name(input));
    format!("#ifndef __CUDA_ARCH__\n__asm__(\".ident \\\"{marker}\\\"\");\n#endif\n")
}

/// A marker, and what to call its file in a message.
pub type Claim = (String, Marker);

/// An error for each setting on which the files disagree.
pub fn conflicts(claims: &[Claim]) -> Vec<Diagnostic> {
    let errors = [
        conflict(claims, "targets", "--target", |marker| {
            marker.target.map(|target| target.name().to_owned())
        }),
        conflict(claims, "VVLs", "-DVVL", |marker| marker.vvl.map(|vvl| format!("VVL {vvl}"))),
        conflict(claims, "GPU architectures", "--gpu-arch", |marker| {
            marker.architectures.as_ref().map(ToString::to_string)
        }),
    ];
    errors.into_iter().flatten().collect()
}

fn conflict(
    claims: &[Claim],
    what: &str,
    flag: &str,
    value: impl Fn(&Marker) -> Option<String>,
) -> Option<Diagnostic> {
    const MOST_NAMES: usize = 6;
    let mut groups = indexmap::IndexMap::<String, indexmap::IndexSet<&str>>::new();
    for (file, marker) in claims {
        if let Some(value) = value(marker) {
            groups.entry(value).or_default().insert(file);
        }
    }
    if groups.len() < 2 {
        return None;
    }
    let describe = |(value, files): (&String, &indexmap::IndexSet<&str>)| {
        let names = files.iter().take(MOST_NAMES).copied().collect::<Vec<_>>().join(", ");
        match files.len().saturating_sub(MOST_NAMES) {
            0 => format!("{value}: {names}"),
            more => format!("{value}: {names} and {more} more"),
        }
    };
    let lines: Vec<_> = groups.iter().map(describe).collect();
    let message = format!("cannot link files that were built for different {what}\n  {}", lines.join("\n  "));
    Some(
        Diagnostic::new(Code::MismatchedObjects, message)
            .help(format!("build them all again with the same {flag}")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_are_found_among_other_comments() {
        let section = b"\0GCC: 12\0targetdp-cc:1 target=cuda vvl=(4) source=a b.c\0targetdp-cc:1 target=cpu vvl=2 * 2 source=c.c\0";
        let markers = Marker::all_in(section);
        let found: Vec<_> =
            markers.iter().map(|marker| (marker.target, marker.vvl, marker.source.as_str())).collect();
        assert_eq!(found, [(Some(Target::Cuda), Some(4), "a b.c"), (Some(Target::Cpu), None, "c.c")]);
    }
}
