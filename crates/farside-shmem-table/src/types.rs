//! Element types, and the sets of them that the standard's tables name.

/// An element type of a typed function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    /// How function names spell it.
    pub name: &'static str,
    pub c: &'static str,
    pub rust: &'static str,
    /// The name of the built-in type that this one is on 64-bit Linux.
    pub builtin: &'static str,
}

/// Type names, separated by spaces.
pub(crate) type Set = &'static str;

pub(crate) const RMA: Set = "float double longdouble char schar short int long longlong \
    uchar ushort uint ulong ulonglong int8 int16 int32 int64 uint8 uint16 uint32 uint64 size ptrdiff";
pub(crate) const AMO: Set =
    "int long longlong uint ulong ulonglong int32 int64 uint32 uint64 size ptrdiff";
pub(crate) const BITWISE_AMO: Set = "uint ulong ulonglong int32 int64 uint32 uint64";
pub(crate) const BITWISE_REDUCE: Set =
    "uchar ushort uint ulong ulonglong int8 int16 int32 int64 uint8 uint16 uint32 uint64 size";
pub(crate) const FLOATS: Set = "float double";
pub(crate) const COMPLEX: Set = "complexf complexd";
pub(crate) const SIZED: Set = "8 16 32 64 128";
pub(crate) const BYTES: Set = "mem";

pub(crate) const OLD_AMO: Set = "int long longlong";
pub(crate) const OLD_INTEGERS: Set = "short int long longlong";
pub(crate) const OLD_FLOATS: Set = "float double longdouble";
pub(crate) const OLD_SIZED: Set = "32 64";
pub(crate) const SHORTS: Set = "short ushort";

pub(crate) const NEWER_AMO: Set = "uint ulong ulonglong int32 int64 uint32 uint64 size ptrdiff";
pub(crate) const NARROW: Set = "char schar short uchar ushort int8 int16 uint8 uint16";
pub(crate) const MPC_SPELLINGS: Set =
    "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t size_t ptrdiff_t";

/// Name, C type, Rust type, and the built-in type's name.
#[rustfmt::skip]
const TYPES: &[[&str; 4]] = &[
    ["float",      "float",              "f32",          "float"],
    ["double",     "double",             "f64",          "double"],
    ["longdouble", "long double",        "LongDouble",   "longdouble"],
    ["char",       "char",               "c_char",       "char"],
    ["schar",      "signed char",        "i8",           "schar"],
    ["short",      "short",              "i16",          "short"],
    ["int",        "int",                "i32",          "int"],
    ["long",       "long",               "i64",          "long"],
    ["longlong",   "long long",          "i64",          "longlong"],
    ["uchar",      "unsigned char",      "u8",           "uchar"],
    ["ushort",     "unsigned short",     "u16",          "ushort"],
    ["uint",       "unsigned int",       "u32",          "uint"],
    ["ulong",      "unsigned long",      "u64",          "ulong"],
    ["ulonglong",  "unsigned long long", "u64",          "ulonglong"],
    ["int8",       "int8_t",             "i8",           "schar"],
    ["int16",      "int16_t",            "i16",          "short"],
    ["int32",      "int32_t",            "i32",          "int"],
    ["int64",      "int64_t",            "i64",          "long"],
    ["uint8",      "uint8_t",            "u8",           "uchar"],
    ["uint16",     "uint16_t",           "u16",          "ushort"],
    ["uint32",     "uint32_t",           "u32",          "uint"],
    ["uint64",     "uint64_t",           "u64",          "ulong"],
    ["size",       "size_t",             "u64",          "ulong"],
    ["ptrdiff",    "ptrdiff_t",          "i64",          "long"],
    ["complexf",   "farside_complexf",   "ComplexF32",   "complexf"],
    ["complexd",   "farside_complexd",   "ComplexF64",   "complexd"],
    // The untyped forms take `void *` and promise no alignment.
    ["mem",        "void",               "[u8; 1]",      "mem"],
    ["8",          "void",               "[u8; 1]",      "8"],
    ["16",         "void",               "[u8; 2]",      "16"],
    ["32",         "void",               "[u8; 4]",      "32"],
    ["64",         "void",               "[u8; 8]",      "64"],
    ["128",        "void",               "[u8; 16]",     "128"],
];

/// The members of `set`. MPC spells a type by its C name, as in `int8_t`.
pub(crate) fn members(set: Set) -> impl Iterator<Item = Type> {
    set.split_whitespace().map(|name| {
        let &[_, c, rust, builtin] = TYPES
            .iter()
            .find(|row| row[0] == name.trim_end_matches("_t"))
            .unwrap_or_else(|| panic!("the table has no type named {name}"));
        Type {
            name,
            c,
            rust,
            builtin,
        }
    })
}
