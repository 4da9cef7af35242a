//! What the translator had to say of a file. It travels in the object, and the runtime copies it into a profile.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Default, Deserialize, Serialize)]
pub struct Notes {
    /// By path, the [`fingerprint`] of each file that has a kernel or a remark.
    pub sources: BTreeMap<String, String>,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
pub struct Remark {
    pub file: String,
    pub line: u32,
    pub topic: Topic,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// What the optimiser did, or what stood in its way.
    Optimiser,
    /// Why a count of bytes or flops is not exact.
    Estimate,
    #[serde(other)]
    Other,
}

/// Tells whether a file is still as it was built.
pub fn fingerprint(decoded_text: &str) -> String {
    blake3::hash(decoded_text.as_bytes()).to_hex()[..16].to_owned()
}

impl Notes {
    /// In ASCII, so that a path which is not UTF-8 leaves the profile valid.
    pub fn to_json(&self) -> String {
        let escaped = |unit: u16| match char::from_u32(unit.into()).filter(char::is_ascii) {
            Some(plain) => plain.to_string(),
            None => format!("\\u{unit:04x}"),
        };
        serde_json::to_string(self).unwrap_or_else(|_| "{}".into()).encode_utf16().map(escaped).collect()
    }
}
