//! A C file that is a test, with the comments that say how to treat it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::quoted;

pub fn in_repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[derive(Clone)]
pub struct Case {
    pub path: PathBuf,
    pub text: String,
}

impl Case {
    pub fn read(path: PathBuf) -> Self {
        Self { text: String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned(), path }
    }

    /// The C files in a folder of the repository and below it, except those in folders named `parts`.
    pub fn all_in(folder: impl AsRef<Path>) -> Vec<Self> {
        let entries = fs::read_dir(in_repository(folder)).unwrap();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        let cases = paths.into_iter().flat_map(|path| match path.extension() {
            Some(suffix) if suffix == "c" => vec![Self::read(path)],
            None if path.is_dir() && !path.ends_with("parts") => Self::all_in(path),
            _ => Vec::new(),
        });
        cases.collect()
    }

    /// Such as `programs/kernels/tail`.
    pub fn name(&self) -> String {
        let path = self.path.strip_prefix(in_repository("")).unwrap();
        path.strip_prefix("tests").unwrap_or(path).with_extension("").display().to_string()
    }

    pub fn stem(&self) -> &str {
        self.path.file_stem().unwrap().to_str().unwrap()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap()
    }

    /// The line and the value of each comment `// KIND: VALUE`.
    pub fn marks(&self, kind: &str) -> Vec<(usize, &str)> {
        let start = format!("// {kind}: ");
        let lines = (1..).zip(self.text.lines());
        lines.filter_map(|(number, line)| Some((number, line.split_once(&start)?.1.trim()))).collect()
    }

    pub fn values(&self, kind: &str) -> Vec<&str> {
        self.marks(kind).into_iter().map(|(_, value)| value).collect()
    }

    /// Those of `// flags:`, in which `{folder}` is the case's own.
    pub fn flags(&self) -> String {
        self.values("flags").join(" ").replace("{folder}", &quoted(self.folder()))
    }

    /// Whether each word after `// only:` is one of `facts`, or this processor's architecture.
    pub fn allows(&self, facts: &[&str]) -> bool {
        let mut words = self.values("only").into_iter().flat_map(str::split_whitespace);
        words.all(|word| facts.contains(&word) || word == std::env::consts::ARCH)
    }

    /// Compares `text` with the file `NAME.snap` beside the case.
    pub fn assert_snapshot(&self, name: &str, text: &str) {
        insta::with_settings!({
            snapshot_path => self.folder(),
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, { insta::assert_snapshot!(name, text) });
    }
}
