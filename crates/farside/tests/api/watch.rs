//! Jobs that are stuck.

use std::time::Duration;

use farside::testing::Job;
use farside::{Outcome, World};

const BARRIER: u32 = line!() + 6;

fn deadlock(world: &World) -> Outcome {
    let flags = world.atomics::<u8>(1)?;
    match world.pe() {
        0 => drop(flags.wait_until(0, |flag| flag == 1)),
        _ => world.barrier(),
    }
    Ok(())
}

#[test]
fn a_job_that_passes_its_deadline_says_where_its_pes_wait() {
    let job = Job::new(3)
        .env("FARSIDE_CHECK", "off")
        .deadline(Duration::from_secs(10));
    let line = format!("\n  PEs 1-2 in Team::barrier at watch.rs:{BARRIER}, for ");
    job.run_failing(&line, deadlock);
}

#[test]
fn a_checked_job_ends_on_a_deadlock() {
    let job = Job::new(3)
        .nodes(2)
        .env("FARSIDE_CHECK", "1")
        .deadline(Duration::from_secs(50));
    let line = format!(
        "\n  PEs 1-2 in Team::barrier at {}:{BARRIER}, for ",
        file!()
    );
    job.run_failing(&line, deadlock);
}
