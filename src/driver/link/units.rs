//! Reads objects, archives and shared libraries for what they hold of targetDP.

use std::ffi::OsStr;
use std::fs::File;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem;
use memmap2::Mmap;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol};
use rustc_hash::FxHashSet;

use super::marker::Marker;
use crate::driver::cache::public_headers;

/// nvcc's objects call this, followed by their module's name. The device link defines it.
pub const REGISTRATION: &str = "__cudaRegisterLinkedBinary";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Object,
    /// Linked only if something needs it.
    ArchiveMember,
    SharedLibrary,
}

/// An object, a member of an archive, or a linked file.
#[derive(Debug, Default)]
pub struct Unit {
    /// For messages.
    pub name: String,
    pub origin: Origin,
    pub file: PathBuf,
    pub bytes: Range<usize>,
    pub markers: Vec<Marker>,
    /// The names of the device code that nvcc left for the device link.
    pub device_modules: Vec<String>,
    /// Its definitions that the link has a reason to know of.
    pub defines: FxHashSet<String>,
    /// The functions and variables of our runtime that it uses.
    pub needs: Vec<String>,
    pub calls_cuda: bool,
    pub calls_openmp: bool,
    pub opens_libraries: bool,
}

/// Gives nothing for what it cannot read: the linker will say why.
pub fn read(path: &Path) -> Vec<Unit> {
    let Some(data) = map(path) else { return Vec::new() };
    let whole = |name: String, origin| Unit {
        name,
        origin,
        file: path.to_owned(),
        bytes: 0..data.len(),
        ..Unit::default()
    };
    let Ok(archive) = ArchiveFile::parse(&*data) else {
        return vec![whole(path.display().to_string(), Origin::Object).examined(&data)];
    };
    let mut units = Vec::new();
    for member in archive.members().map_while(Result::ok) {
        let name = format!("{}({})", path.display(), String::from_utf8_lossy(member.name()));
        if member.is_thin() {
            let file = path.with_file_name(OsStr::from_bytes(member.name()));
            let Some(data) = map(&file) else { continue };
            units.push(
                Unit { file, bytes: 0..data.len(), ..whole(name, Origin::ArchiveMember) }.examined(&data),
            );
        } else if let Ok(contents) = member.data(&*data) {
            let start = member.file_range().0 as usize;
            let unit = Unit { bytes: start..start + contents.len(), ..whole(name, Origin::ArchiveMember) };
            units.push(unit.examined(contents));
        }
    }
    units
}

/// One symbol from each member of an archive, among those that `wanted` accepts.
pub fn symbol_of_each_member(archive: &Path, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut members = FxHashSet::default();
    let mut names = Vec::new();
    let Some(data) = map(archive) else { return names };
    let symbols = ArchiveFile::parse(&*data).and_then(|archive| archive.symbols()).ok().flatten();
    for symbol in symbols.into_iter().flatten().map_while(Result::ok) {
        let name = String::from_utf8_lossy(symbol.name());
        if wanted(&name) && members.insert(symbol.offset().0) {
            names.push(name.into_owned());
        }
    }
    names
}

/// The global names that an object defines, or else those that it needs.
pub fn global_names(object: &[u8], are_defined: bool) -> Vec<String> {
    let Ok(file) = object::File::parse(object) else { return Vec::new() };
    let symbols = file.symbols().filter(|symbol| symbol.is_global() && symbol.is_undefined() != are_defined);
    symbols.filter_map(|symbol| symbol.name().ok()).map(str::to_owned).collect()
}

fn map(path: &Path) -> Option<Mmap> {
    let file = path.is_file().then(|| File::open(path).ok())??;
    // SAFETY: the inputs of a link do not change while it runs; the linker maps them too.
    unsafe { Mmap::map(&file) }.ok()
}

impl Unit {
    pub fn contents(&self) -> Option<Vec<u8>> {
        map(&self.file)?.get(self.bytes.clone()).map(<[u8]>::to_vec)
    }

    fn examined(mut self, data: &[u8]) -> Self {
        if data.starts_with(b"BC\xC0\xDE") {
            self.note_names_in_lto_code(data);
        }
        let Ok(file) = object::File::parse(data) else { return self };
        for section in file.sections() {
            let (Ok(name), Ok(contents)) = (section.name_bytes(), section.data()) else { continue };
            match name {
                b".comment" => self.markers.extend(Marker::all_in(contents)),
                b"__nv_module_id" => {
                    let names = contents.split(|&byte| byte == 0).filter(|name| !name.is_empty());
                    self.device_modules.extend(names.map(|name| String::from_utf8_lossy(name).into_owned()));
                }
                _ if name.starts_with(b".gnu.lto_.symtab") => self.note_names_in_lto_code(contents),
                _ => {}
            }
        }
        let is_shared = file.kind() == ObjectKind::Dynamic;
        if is_shared {
            self.origin = Origin::SharedLibrary;
        }
        let symbols = if is_shared { file.dynamic_symbols() } else { file.symbols() };
        for symbol in symbols.filter(|symbol| symbol.is_global()) {
            let Ok(name) = symbol.name() else { continue };
            if !symbol.is_undefined() {
                if is_runtime_name(name) || name.starts_with(REGISTRATION) || !self.device_modules.is_empty()
                {
                    self.defines.insert(name.to_owned());
                }
            } else if is_runtime_name(name) {
                self.needs.push(name.to_owned());
            } else if !is_shared {
                self.calls_cuda |= name.starts_with("cuda");
                self.calls_openmp |= name.starts_with("omp_");
                self.opens_libraries |= name == "dlopen";
            }
        }
        self
    }

    /// LTO code shows no marker and no ELF symbols, but its own table spells the names out.
    fn note_names_in_lto_code(&mut self, table: &[u8]) {
        for start in memmem::find_iter(table, b"tdp_") {
            let mut names = RUNTIME_NAMES.iter().filter(|name| table[start..].starts_with(name.as_bytes()));
            self.needs.extend(names.next().map(|name| (*name).to_owned()));
        }
        self.opens_libraries |= memmem::find(table, b"dlopen").is_some();
    }
}

pub fn is_runtime_name(name: &str) -> bool {
    // The plain functions also have symbols such as `tdp_targetMalloc` and `tdp_acc_init`.
    let is_label = |rest: &str| is_api_name(rest) || rest.starts_with("acc_");
    has_runtime_prefix(name)
        && (RUNTIME_NAMES.contains(name) || name.strip_prefix("tdp_").is_some_and(is_label))
}

fn is_api_name(name: &str) -> bool {
    name.contains(|letter: char| letter.is_ascii_uppercase()) && RUNTIME_NAMES.contains(name)
}

fn has_runtime_prefix(name: &str) -> bool {
    ["tdp_", "target", "copy", "checkTarget"].iter().any(|start| name.starts_with(start))
}

/// The names that our headers could leave undefined in an object.
static RUNTIME_NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let texts = public_headers().filter_map(|(_, text)| str::from_utf8(text).ok());
    let words =
        texts.flat_map(|text| text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_'));
    let is_name = |word: &&str| match word.strip_prefix("tdp_") {
        Some(rest) => !rest.is_empty(),
        None => has_runtime_prefix(word) && word.contains(|letter: char| letter.is_ascii_uppercase()),
    };
    words.filter(is_name).collect()
});
