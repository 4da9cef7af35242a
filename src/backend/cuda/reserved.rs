//! Words that C leaves to the user, but that C++ or the headers which nvcc includes do not.

const WORDS: &str = "\
    alignas alignof and and_eq asm bitand bitor bool catch char8_t char16_t char32_t class co_await co_return co_yield \
    compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast explicit export false friend \
    inline mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    reinterpret_cast requires static_assert static_cast template this thread_local throw true try typeid typename typeof \
    using virtual wchar_t xor xor_eq \
    threadIdx blockIdx blockDim gridDim warpSize memcpy \
    assert errno offsetof stdin stdout stderr linux unix math_errhandling alloca strdupa strndupa \
    htobe16 htobe32 htobe64 htole16 htole32 htole64 be16toh be32toh be64toh le16toh le32toh le64toh \
    isascii toascii issubnormal iszero iscanonical issignaling iseqsig L_tmpnam L_ctermid L_cuserid P_tmpdir";

pub fn words() -> impl Iterator<Item = &'static str> {
    WORDS.split_whitespace()
}

/// Whether one of those headers might define the name as a macro, as they do `EOF` and `M_PIf`.
pub fn may_be_macro(name: &str) -> bool {
    let is_ours = name == "VVL" || name.starts_with("TDP_") || name.starts_with("__");
    name.len() > 2 && !is_ours && (name.starts_with("M_") || !name.contains(char::is_lowercase))
}
