//! What the copy thread of `shmem_api.h` gains.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::report::show;
use super::suite::Unit;
use super::{Times, compile, measure, with_deadline};

pub const NAME: &str = "overlap";
const PARTS: [&str; 3] = ["copy", "compute", "both"];

pub fn run(prefix: &Path, programs: &Path, launches: u32) -> Result<()> {
    let program = programs.join(NAME);
    compile(Command::new(prefix.join("bin/oshcc")), NAME, &program)?;
    // Each launch sizes its own computation, so their times must not be mixed.
    let launches = launches as usize;
    let mut times = Times::new();
    for launch in 0..launches {
        measure(&mut with_deadline(&program), launch, &mut times)?;
    }

    println!("\n| Engines | 16 MiB put | Computation | Both | Overlap |\n|---|--:|--:|--:|--:|");
    for (key, label) in [("mte", "MTE"), ("sdma", "MTE and SDMA")] {
        let row = |launch| PARTS.map(|part| times[&(launch, format!("{key}_{part}"))]);
        let mut rows: Vec<[f64; 3]> = (0..launches).map(row).collect();
        rows.sort_by(|a, b| overlap(*a).total_cmp(&overlap(*b)));
        let median = rows[launches / 2];
        let cells = median.map(|time| show(time, Unit::Time)).join(" | ");
        println!("| {label} | {cells} | {:.0}% |", overlap(median));
    }
    Ok(())
}

/// The percentage of the shorter activity that the longer one hides.
fn overlap([copy, compute, both]: [f64; 3]) -> f64 {
    100.0 * (copy + compute - both) / copy.min(compute)
}
