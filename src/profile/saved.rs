//! A profile, as `runtime-c/common/profile/save.c` writes it.

use serde::Deserialize;

use super::notes::Notes;
use crate::source::encoding;

const FORMAT: &str = "targetdp-profile";
const VERSION: u64 = 1;

#[derive(Deserialize)]
pub struct Profile {
    pub program: String,
    /// Where the program started.
    pub directory: String,
    pub machine: String,
    pub rank: Option<u64>,
    pub nanoseconds: f64,
    pub peaks: Peaks,
    pub rows: Vec<Row>,
    pub notes: Vec<Notes>,
}

/// In a second. Each is zero if it is not known.
#[derive(Deserialize)]
pub struct Peaks {
    pub memory: f64,
    pub link: f64,
    pub flops: f64,
    pub are_measured: bool,
}

#[derive(Deserialize)]
pub struct Row {
    pub kind: String,
    pub name: String,
    pub variable: String,
    pub file: String,
    pub line: u32,
    pub calls: u64,
    pub nanoseconds: f64,
    pub shortest: f64,
    pub longest: f64,
    pub bytes: f64,
    pub bytes_are: Certainty,
    pub flops: f64,
    pub flops_are: Certainty,
    /// The bytes in a second that the machine could reach for such work.
    pub peak: f64,
    pub advice: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    Exact,
    Approximate,
    Incomplete,
    Unknown,
}

/// Says what is wrong with a file, and what to do.
pub struct Fault {
    pub problem: String,
    pub help: &'static str,
}

impl Profile {
    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        const MAKE_ONE: &str = "to make one, run the program with TARGETDP_PROFILE=FILE.json";
        let fault = |problem: String, help| Fault { problem, help };
        if bytes.is_empty() {
            return Err(fault(
                "is empty".into(),
                "a program writes its profile at exit, unless it is killed or fails",
            ));
        }
        let damaged =
            |error: serde_json::Error| fault(format!("is damaged, or is no profile: {error}"), MAKE_ONE);
        let json: serde_json::Value = serde_json::from_slice(bytes).map_err(damaged)?;
        match json["version"].as_u64() {
            _ if json[0]["ph"].is_string() => Err(fault(
                "is a trace, and not a profile".into(),
                "open a trace in Perfetto; --report takes the file that TARGETDP_PROFILE names",
            )),
            _ if json["format"] != FORMAT => Err(fault("is not a profile".into(), MAKE_ONE)),
            Some(VERSION) => serde_json::from_value(json).map_err(damaged),
            _ => Err(fault(
                format!(
                    "has version {} of the format, and this targetdp-cc reads version {VERSION}",
                    json["version"]
                ),
                "use the targetdp-cc that built the program",
            )),
        }
    }

    /// A file's name in the profile, as the system takes it.
    pub fn path(name: &str) -> std::path::PathBuf {
        <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(encoding::encode(name)).into()
    }
}

impl Row {
    pub fn is_kernel(&self) -> bool {
        self.kind == "kernel"
    }

    /// Between the host and the target.
    pub fn is_copy(&self) -> bool {
        matches!(&*self.kind, "copy in" | "copy out")
    }

    pub fn is_exact(&self) -> bool {
        (self.bytes_are, self.flops_are) == (Certainty::Exact, Certainty::Exact)
    }

    pub fn subject(&self) -> String {
        if self.variable.is_empty() {
            self.name.clone()
        } else {
            format!("{} ({})", self.name, self.variable)
        }
    }

    pub fn known_bytes(&self) -> Option<f64> {
        self.bytes_are.known(self.bytes)
    }

    pub fn known_flops(&self) -> Option<f64> {
        self.flops_are.known(self.flops)
    }
}

impl Certainty {
    fn known(self, count: f64) -> Option<f64> {
        let is_known =
            matches!(self, Self::Exact | Self::Approximate) || self == Self::Incomplete && count > 0.0;
        is_known.then_some(count)
    }

    pub fn mark(self) -> &'static str {
        match self {
            Self::Approximate => "~",
            Self::Incomplete => ">",
            Self::Exact | Self::Unknown => "",
        }
    }
}
