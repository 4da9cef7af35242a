//! The launcher form, `targetdp-cc mpicc -c x.c`, in which the host compiler comes first.

use std::ffi::{OsStr, OsString};
use std::iter::Peekable;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

const CXX_ENDINGS: &[&str] = &["++", "cxx", "CC", "icpc", "icpx"];

/// C++ and Fortran compilers link programs that have kernels in their C files.
const OTHER_ENDINGS: &[&str] = &["cc", "clang", "icx", "nvc", "fortran", "mpifort", "mpif", "ftn", "flang"];

/// These take a compiler first, as we do.
const LAUNCHERS: &[&str] = &["ccache", "sccache", "distcc", "icecc"];

/// Takes the host compiler from the front of `words`, in the form that `--cc` has.
pub fn take_compiler(words: &mut Peekable<impl Iterator<Item = OsString>>) -> Option<OsString> {
    let launcher = words.next_if(|word| LAUNCHERS.contains(&plain_name(word).as_str()));
    let compiler = words.next_if(|word| is_cxx_compiler(word) || ends_with_any(word, OTHER_ENDINGS));
    match (launcher, compiler) {
        (Some(launcher), Some(compiler)) => {
            shlex::bytes::try_join([launcher.as_bytes(), compiler.as_bytes()]).ok().map(OsString::from_vec)
        }
        (launcher, compiler) => launcher.or(compiler),
    }
}

pub fn is_cxx_compiler(word: &OsStr) -> bool {
    ends_with_any(word, CXX_ENDINGS)
}

fn ends_with_any(word: &OsStr, endings: &[&str]) -> bool {
    let name = plain_name(word);
    !name.contains('.') && endings.iter().any(|ending| name.ends_with(ending))
}

/// A program's name without its folder, version or flavour. An option has none.
fn plain_name(word: &OsStr) -> String {
    let is_option = matches!(word.as_bytes(), [b'-' | b'@', ..]);
    let name = Path::new(word).file_name().filter(|_| !is_option).unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || "-.".contains(letter));
    name.strip_suffix(".mpich").or(name.strip_suffix(".openmpi")).unwrap_or(name).to_owned()
}
