//! The Rust API beside our own C library.

use std::path::Path;

use anyhow::Result;

use super::contender::Contender;
use super::report::{digits, show};
use super::shmem::ONE_NODE;
use super::{Times, measure, with_deadline};
use crate::workspace::{self, cargo, target};

pub const NAME: &str = "rust";
const ROWS: [&str; 3] = ["put_quiet", "get", "fetch_add"];

pub fn run(farside: &Contender, prefix: &Path, programs: &Path, launches: u32) -> Result<()> {
    let launch = &ONE_NODE.launches[0];
    let mut c = farside.prepare(&ONE_NODE, launch, programs)?;
    c.args(ROWS);

    workspace::run(cargo().args(["build", "--release", "--package=farside", "--example=bench"]))?;
    let mut rust = with_deadline(&prefix.join("bin/oshrun"));
    rust.args(["-n", &launch.pes.to_string()])
        .arg(target()?.join("release/examples/bench"));

    let (mut from_rust, mut from_c) = (Times::new(), Times::new());
    for round in 1..=launches {
        eprintln!("{NAME}: round {round} of {launches}");
        measure(&mut rust, 0, &mut from_rust)?;
        measure(&mut c, 0, &mut from_c)?;
    }

    println!("\n| Rust API, one node | Rust | C library | Ratio | Target |\n|---|--:|--:|--:|--:|");
    for row in launch.rows.iter().filter(|row| ROWS.contains(&row.key)) {
        let key = (0, row.key.to_owned());
        let (rust, c) = (from_rust[&key], from_c[&key]);
        println!(
            "| {} | {} | {} | {}{} | 1 |",
            row.label,
            show(rust, row.unit),
            show(c, row.unit),
            digits(c / rust),
            if c < rust { " (short)" } else { "" }
        );
    }
    Ok(())
}
