use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use super::{CONSTANTS, STRUCTURES};

pub struct Structure {
    pub name: &'static str,
    /// `whole`, `prefix` if we declare only its start, or `grown` if later versions extend it.
    pub extent: &'static str,
    pub size: usize,
    pub fields: &'static [Field],
}

pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub size: usize,
}

/// Uses the system's headers. Set `CPATH` to check another version's.
#[test]
fn layouts_and_constants_match_the_c_headers() {
    let mut source = String::new();
    for header in [
        "fabric",
        "fi_cm",
        "fi_domain",
        "fi_endpoint",
        "fi_errno",
        "fi_rma",
    ] {
        writeln!(source, "#include <rdma/{header}.h>").unwrap();
    }
    let mut require = |fact: String| writeln!(source, "_Static_assert({fact}, {fact:?});").unwrap();
    for (name, value) in CONSTANTS {
        require(format!("{name} == {value}ULL"));
    }
    for Structure {
        name,
        extent,
        size,
        fields,
    } in STRUCTURES
    {
        match *extent {
            "whole" => require(format!("sizeof(struct {name}) == {size}")),
            "grown" => require(format!("sizeof(struct {name}) <= 2 * {size}")),
            _ => require(format!("sizeof(struct {name}) >= {size}")),
        }
        for Field {
            name: field,
            offset,
            size,
        } in *fields
        {
            let field = field.trim_start_matches("r#");
            require(format!("offsetof(struct {name}, {field}) == {offset}"));
            require(format!("sizeof(((struct {name} *)0)->{field}) == {size}"));
        }
    }
    let mut compiler = Command::new("cc")
        .args(["-fsyntax-only", "-x", "c", "-"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    compiler
        .stdin
        .take()
        .unwrap()
        .write_all(source.as_bytes())
        .unwrap();
    assert!(
        compiler.wait().unwrap().success(),
        "see the compiler's output"
    );
}
