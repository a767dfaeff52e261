//! The one description of farside's OpenSHMEM interface.
//!
//! [`functions()`] expands the table into every C function. From that list, [`headers`] writes the
//! C headers, [`exports`] the library's entry points, and [`cases`] the calls of the typed tests.

pub mod cases;
pub mod exports;
pub mod headers;

mod constants;
mod family;
mod generics;
mod table;
mod types;

pub use family::{Function, Standing};

/// Every function in `shmem.h`, in the header's order. Each also has a profiling twin.
pub fn functions() -> Vec<Function> {
    table::sections()
        .iter()
        .flat_map(|section| &section.families)
        .flat_map(family::Family::functions)
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_table_has_as_many_functions_as_the_standard() {
        let all = functions();
        let count = |standing| all.iter().filter(|f| f.standing == standing).count();
        assert_eq!(count(Standing::Current), 1685);
        assert_eq!(count(Standing::Deprecated), 103);
    }

    #[test]
    fn no_name_is_used_twice() {
        let mut seen = HashSet::new();
        for function in functions() {
            assert!(seen.insert(function.twin()), "{}", function.twin());
            assert!(seen.insert(function.name.clone()), "{}", function.name);
        }
    }
}
