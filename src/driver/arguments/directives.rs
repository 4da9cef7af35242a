//! The flags that other compilers have for directives, such as `-acc`, `-ta=` and `-Minfo`.
//!
//! They are picked out of the command line, so the host compiler never sees them.

use std::ffi::OsStr;

use super::{OwnOptions, matches_any};
use crate::diagnostics::{Code, Diagnostic};
use crate::driver::report::Result;
use crate::{DirectiveOptions, Target};

const OPENACC_MACROS: &[&str] = &["-D_OPENACC=201711", "-D_ACCEL=201011"];

/// These steer gcc's own offloading, which has nothing left to do.
const GCC_OFFLOAD_FLAGS: &[&str] = &["-foffload=*", "-foffload-options=*", "-fopenacc-dim=*"];

/// Every nvcc that we support builds for this compute capability.
const OLDEST_CHOSEN_CAPABILITY: u32 = 75;

/// Where regions run. Of several in one flag, the last in this order is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Device {
    Host,
    Multicore,
    Gpu,
    /// A GPU and one of the others, which PGI calls a unified binary.
    Either,
}

impl Device {
    fn target(self) -> Target {
        match self {
            Self::Host | Self::Multicore => Target::Cpu,
            Self::Gpu => Target::Cuda,
            Self::Either => Target::Unified,
        }
    }
}

/// What a sub-option does.
#[derive(Clone, Copy)]
enum Effect {
    Chooses(Device),
    ChoosesCapability,
    TimesRegions,
    GivesFeedback,
    GivesAdvice,
    GivesFeedbackAndAdvice,
    MakesPointersSafe,
    Nothing,
    /// The program means the same without it. The text says why it is not needed.
    Ignored(&'static str),
    /// The program may depend on it. The text gives the way out.
    Refused(&'static str),
}

/// Sub-options by their effect. A final `#` stands for a number, and a final `*` for any ending.
type Table = &'static [(Effect, &'static [&'static str])];

const TUNING: Effect = Effect::Ignored("it tunes another compiler");

#[rustfmt::skip]
const DEVICES: Table = &[
    (Effect::Chooses(Device::Gpu), &["nvidia", "tesla", "gpu"]),
    (Effect::Chooses(Device::Multicore), &["multicore"]),
    (Effect::Chooses(Device::Host), &["host"]),
];

#[rustfmt::skip]
const GPU_SETTINGS: Table = &[
    (Effect::TimesRegions, &["time"]),
    (Effect::ChoosesCapability, &["cc#"]),
    (Effect::Ignored("--gpu-arch chooses the GPUs"), &["ccall", "ccnative", "cc1x", "cc2x", "cc3x", "fermi", "kepler"]),
    (Effect::Ignored("--nvcc chooses the toolkit"), &["cuda#"]),
    (Effect::Ignored("--nvcc-flag=--use_fast_math asks for fast maths"), &["fastmath", "flushz", "noflushz"]),
    (Effect::Ignored("-ffp-contract decides on fused multiply-adds"), &["fma", "nofma"]),
    (Effect::Ignored("-g gives line information"), &["debug", "nodebug", "lineinfo", "nolineinfo"]),
    (Effect::Ignored("--emit shows the generated code"), &["keep", "keepbin", "keepgpu", "keepptx"]),
    (TUNING, &[
        "O#", "analysis", "llvm", "nollvm", "loadcache:*", "maxregcount:#", "mul24", "pinned", "ptxinfo", "rdc",
        "nordc", "unroll", "nounroll", "wait", "nowait",
    ]),
    (Effect::Refused("name the data in data clauses"), &["managed", "unified", "deepcopy", "mem:*"]),
    (Effect::Refused("write `create(zero: ...)`"), &["zeroinit"]),
];

#[rustfmt::skip]
const OPENACC_SETTINGS: Table = &[
    (TUNING, &[
        "autopar", "noautopar", "legacy", "required", "norequired", "strict", "verystrict", "sync", "wait", "nowait",
    ]),
];

#[rustfmt::skip]
const OPENMP_SETTINGS: Table = &[
    (Effect::Chooses(Device::Gpu), &["gpu"]),
    (Effect::Chooses(Device::Multicore), &["multicore"]),
    (TUNING, &["align", "noalign", "allcores", "bind", "numa", "nonuma"]),
];

#[rustfmt::skip]
const FEEDBACK_TOPICS: Table = &[
    (Effect::GivesFeedback, &["accel", "mp", "par"]),
    (Effect::GivesAdvice, &["opt", "vect"]),
    (Effect::GivesFeedbackAndAdvice, &["all", "loop"]),
    (Effect::Nothing, &[
        "ccff", "ftn", "inline", "intensity", "ipa", "lre", "pfo", "stat", "stdpar", "time", "unified",
    ]),
];

#[rustfmt::skip]
const POINTER_KINDS: Table = &[
    (Effect::MakesPointersSafe, &["all"]),
    (
        Effect::Ignored("pointers are still tested for overlap, unless -Msafeptr vouches for all of them"),
        &["arg", "auto", "dummy", "global", "local", "static"],
    ),
];

/// A value, and the flag that gave it.
type Choice<T> = Option<(T, String)>;

#[derive(Debug, Default)]
pub struct DirectiveFlags {
    pub options: DirectiveOptions,
    /// Whether `_OPENACC` is defined.
    pub asks_for_openacc: bool,
    /// One for each sub-option that has no effect.
    pub remarks: Vec<Diagnostic>,
    openacc_device: Choice<Device>,
    openmp_device: Choice<Device>,
    capabilities: Choice<Vec<u32>>,
}

impl DirectiveFlags {
    /// Takes `word` if it is one of these flags, and gives the host compiler's flags that stand for it.
    pub fn take(&mut self, word: &OsStr) -> Result<Option<&'static [&'static str]>> {
        let flag = &*word.to_string_lossy();
        match flag.split_once('=').map_or((flag, None), |(name, list)| (name, Some(list))) {
            ("-Minfo", list) => drop(self.read(flag, list.unwrap_or("all"), &[FEEDBACK_TOPICS])?),
            ("-Msafeptr", list) => drop(self.read(flag, list.unwrap_or("all"), &[POINTER_KINDS])?),
            ("-gpu", list) => drop(self.read(flag, list.unwrap_or_default(), &[GPU_SETTINGS])?),
            ("-acc" | "-fopenacc", None) => self.turn_on_openacc(None),
            ("-acc", Some(list)) => {
                let device = self.read(flag, list, &[DEVICES, OPENACC_SETTINGS])?;
                self.turn_on_openacc(device);
            }
            ("-ta", list) => {
                let device = self.read(flag, list.unwrap_or_default(), &[DEVICES, GPU_SETTINGS])?;
                self.turn_on_openacc(device);
            }
            ("-noacc" | "-fno-openacc", None) => {
                (self.asks_for_openacc, self.options.ignores_openacc) = (false, true);
                self.openacc_device = None;
            }
            ("-mp", list) => {
                if let Some(list) = list {
                    self.openmp_device =
                        self.read(flag, list, &[OPENMP_SETTINGS])?.or(self.openmp_device.take());
                }
                return Ok(Some(&["-fopenmp"]));
            }
            // PGI's makefiles ask for its usual optimisations with this.
            ("-fast", None) => return Ok(Some(&["-O3"])),
            ("-nomp", None) => {
                self.openmp_device = None;
                return Ok(Some(&["-fno-openmp"]));
            }
            _ if matches_any(flag, GCC_OFFLOAD_FLAGS) => {}
            _ => return Ok(None),
        }
        Ok(Some(&[]))
    }

    /// The `-D` flags that every file gets.
    pub fn macros(&self) -> &'static [&'static str] {
        if self.asks_for_openacc { OPENACC_MACROS } else { &[] }
    }

    /// Puts the chosen target and GPUs into `own`. They override the environment, but not our own options.
    pub fn settle(&mut self, own: &mut OwnOptions) -> Result<()> {
        self.options.gives_feedback |= own.info;
        self.options.gives_advice |= own.info;
        self.options.is_sequential = matches!(self.openacc_device, Some((Device::Host, _)));

        let option = own.target.filter(|_| !own.target_is_from_environment);
        let mut chosen = option.map(|target| (target, format!("--target={}", target.name())));
        // The checker stands in for whichever device a build names.
        let is_checked = own.target == Some(Target::Check);
        self.options.is_sequential &= !is_checked;
        for (device, flag) in
            [&self.openacc_device, &self.openmp_device].into_iter().flatten().filter(|_| !is_checked)
        {
            let (target, earlier) = chosen.get_or_insert((device.target(), flag.clone()));
            // A unified program has both devices, and --target may pick one of them.
            match (*target, device.target()) {
                (_, Target::Unified) if option.is_none() => *target = Target::Unified,
                (Target::Unified, _) | (_, Target::Unified) => {}
                (first, second) if first == second => {}
                _ => return Err(conflict(earlier, flag, "targets").into()),
            }
            own.target = Some(*target);
        }

        if let Some((capabilities, flag)) = &self.capabilities {
            let named = capabilities.iter().map(u32::to_string).collect::<Vec<_>>().join(",").parse().ok();
            match own.gpu_arch.as_ref().filter(|_| !own.gpu_arch_is_from_environment) {
                Some(option) if Some(option) != named.as_ref() => {
                    return Err(conflict(&format!("--gpu-arch={option}"), flag, "GPUs").into());
                }
                _ => own.gpu_arch = named,
            }
        }
        Ok(())
    }

    fn turn_on_openacc(&mut self, device: Choice<Device>) {
        (self.asks_for_openacc, self.options.ignores_openacc) = (true, false);
        self.openacc_device = device.or(self.openacc_device.take());
    }

    /// Acts on each sub-option in `list`, and gives the device that they choose.
    fn read(&mut self, flag: &str, list: &str, tables: &[Table]) -> Result<Choice<Device>> {
        let mut devices = Vec::new();
        let mut capabilities = Vec::new();
        for word in list.split(',').flat_map(split_after_device) {
            match effect_of(word, tables).ok_or_else(|| unknown(flag, word, tables))? {
                Effect::Chooses(device) => devices.push((device, word)),
                Effect::ChoosesCapability => match word.trim_start_matches("cc").parse() {
                    Ok(capability @ OLDEST_CHOSEN_CAPABILITY..) => capabilities.push(capability),
                    _ => {
                        self.ignore(flag, word, "code is built for the GPUs present, or those of --gpu-arch")
                    }
                },
                Effect::TimesRegions => self.options.times_regions = true,
                Effect::GivesFeedback => self.options.gives_feedback = true,
                Effect::GivesAdvice => self.options.gives_advice = true,
                Effect::GivesFeedbackAndAdvice => {
                    (self.options.gives_feedback, self.options.gives_advice) = (true, true)
                }
                Effect::MakesPointersSafe => self.options.has_safe_pointers = true,
                Effect::Nothing => {}
                Effect::Ignored(reason) => self.ignore(flag, word, reason),
                Effect::Refused(help) => {
                    let message =
                        format!("`{word}` in `{flag}` is not supported, and the program may depend on it");
                    return Err(Diagnostic::new(Code::CommandLine, message).help(help).into());
                }
            }
        }
        if !capabilities.is_empty() {
            self.capabilities = Some((capabilities, flag.to_owned()));
        }
        let chosen = devices.iter().map(|(device, _)| *device).max();
        if chosen == Some(Device::Gpu) && devices.iter().any(|(device, _)| *device != Device::Gpu) {
            return Ok(Some((Device::Either, flag.to_owned())));
        }
        for (_, word) in devices.iter().filter(|(device, _)| Some(*device) != chosen) {
            self.ignore(flag, word, "a program is built for the CPU in one way");
        }
        Ok(chosen.map(|device| (device, flag.to_owned())))
    }

    fn ignore(&mut self, flag: &str, word: &str, reason: &str) {
        let message = format!("`{word}` in `{flag}` has no effect: {reason}");
        self.remarks.push(Diagnostic::new(Code::IgnoredSubOption, message));
    }
}

/// `tesla:cc80` is two sub-options, but `maxregcount:64` is one.
fn split_after_device(word: &str) -> Vec<&str> {
    match word.split_once(':') {
        Some((device, rest)) if effect_of(device, &[DEVICES]).is_some() => vec![device, rest],
        _ => vec![word],
    }
}

fn effect_of(word: &str, tables: &[Table]) -> Option<Effect> {
    let is_number = |text: &str| {
        text.split('.').all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit()))
    };
    let matches = |pattern: &&str| match pattern.strip_suffix('#') {
        Some(start) => word.strip_prefix(start).is_some_and(is_number),
        None => matches_any(word, &[pattern]),
    };
    let mut rows = tables.iter().copied().flatten();
    rows.find(|(_, patterns)| patterns.iter().any(matches)).map(|(effect, _)| *effect)
}

fn unknown(flag: &str, word: &str, tables: &[Table]) -> Diagnostic {
    let list = |is_wanted: fn(&Effect) -> bool| {
        let rows = tables.iter().copied().flatten().filter(|(effect, _)| is_wanted(effect));
        let patterns = rows.flat_map(|(_, patterns)| patterns.iter().copied());
        patterns.collect::<Vec<_>>().join(", ").replace('#', "N").replace('*', "...")
    };
    let acted_on =
        list(|effect| !matches!(effect, Effect::Nothing | Effect::Ignored(_) | Effect::Refused(_)));
    let ignored = list(|effect| matches!(effect, Effect::Nothing | Effect::Ignored(_)));
    let message = match word {
        "" => format!("`{flag}` lacks a sub-option"),
        _ => format!("`{flag}` has the unknown sub-option `{word}`"),
    };
    Diagnostic::new(Code::CommandLine, message)
        .help(format!("it takes {acted_on}\nthese are accepted, and have no effect: {ignored}"))
}

fn conflict(first: &str, second: &str, what: &str) -> Diagnostic {
    Diagnostic::new(Code::CommandLine, format!("`{first}` and `{second}` choose different {what}"))
        .help("keep one of them")
}
