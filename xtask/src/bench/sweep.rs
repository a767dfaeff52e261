//! The sweep: every kind of operation at every power of two, to find the sizes where farside is behind.

use std::path::Path;

use anyhow::Result;

use super::contender::Contender;
use super::report::{digits, show};
use super::suite::{Interface, Launch, Suite, Transport, Unit};
use super::{Entry, Times, take_turns};

/// It selects all of [`PARTS`].
pub const NAME: &str = "sweep";
const LAUNCHES: u32 = 3;
/// Points below this ratio are listed with their times.
const LOW: f64 = 0.9;

#[rustfmt::skip]
pub const PARTS: [Suite; 4] = [
    part("sweep-shmem", "OpenSHMEM, one node", Interface::Shmem, Transport::Memory),
    part("sweep-shmem-tcp", "OpenSHMEM, TCP on loopback", Interface::Shmem, Transport::Tcp),
    part("sweep-mpi", "MPI, one node", Interface::Mpi, Transport::Memory),
    part("sweep-mpi-tcp", "MPI, TCP on loopback", Interface::Mpi, Transport::Tcp),
];

const SHMEM_OPERATIONS: &str = "put put_stream get strided_put strided_get atomic_set broadcast sum \
    collect fcollect alltoall";
const MPI_OPERATIONS: &str = "ping_pong stream put get vector_put accumulate get_accumulate bcast \
    gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv reduce allreduce \
    reduce_scatter scan exscan iallreduce";
/// Some peers send a message for each element of these, so they stop at this size.
const BY_ELEMENT: [&str; 4] = ["strided_put", "strided_get", "atomic_set", "vector_put"];
const LARGEST_BY_ELEMENT: usize = 16 << 10;
/// What the programs report beside the time. They print no count that is 0.
const COSTS: [&str; 4] = ["", ":processor", ":packets", ":bytes"];

#[derive(clap::Args)]
#[group(id = "sweep")]
pub struct Options {
    /// The sweep's smallest size in bytes
    #[arg(long, default_value_t = 8)]
    smallest: usize,
    /// The sweep's largest size in bytes
    #[arg(long, default_value_t = 64 << 20)]
    largest: usize,
    /// How many doublings lie between the sweep's sizes
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    step: u32,
    /// Have the sweep compare processor time, packets and bytes too
    #[arg(long)]
    costs: bool,
    /// How many PEs the sweep runs on
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(2..=64))]
    pes: u32,
}

const fn part(
    name: &'static str,
    title: &'static str,
    interface: Interface,
    transport: Transport,
) -> Suite {
    Suite {
        name,
        title,
        interface,
        transport,
        launches: &[],
    }
}

pub fn run(
    part: &Suite,
    contenders: &[Contender],
    programs: &Path,
    options: &super::Options,
) -> Result<()> {
    let (source, operations) = match part.interface {
        Interface::Shmem => ("sweep_shmem", SHMEM_OPERATIONS),
        _ => ("sweep_mpi", MPI_OPERATIONS),
    };
    let Options {
        smallest,
        largest,
        step,
        costs,
        pes,
    } = options.sweep;
    let has_sizes = |it: &&str| smallest <= LARGEST_BY_ELEMENT || !BY_ELEMENT.contains(it);
    let operations = operations.split(' ').filter(has_sizes);
    let operations = Vec::from_iter(operations.filter(|it| options.wants_row(it)));
    let powers = (3..usize::BITS).map(|power| 1 << power);
    let sizes = powers.filter(|size| (smallest..=largest).contains(size));
    let sizes = Vec::from_iter(sizes.step_by(step as usize));
    if operations.is_empty() || sizes.is_empty() {
        return Ok(());
    }
    let (pes, rows) = (pes as usize, &[]);
    let launch = Launch { source, pes, rows };
    let mut entries: Vec<Entry<'_>> = Vec::new();
    let takes_part = |it: &&Contender| it.offers(part.interface) && it.can_run(&launch);
    for contender in contenders.iter().filter(takes_part) {
        let program = contender.build(part, &launch, programs)?;
        // The peers' heaps do not grow. Each holds two blocks for each PE, and two work arrays.
        let heap = (2 * pes + 1) * largest + (64 << 20);
        let mut commands = Vec::new();
        // Each operation has its own launch, so that a peer that fails in one counts in the others.
        for operation in &operations {
            let is_short =
                |size: &&usize| **size <= LARGEST_BY_ELEMENT || !BY_ELEMENT.contains(operation);
            let keys = sizes.iter().filter(is_short).map(|&it| key(operation, it));
            let mut command = contender.launcher(part, &launch)?;
            command.arg(&program).args(keys);
            if !contender.is_farside() {
                let names = ["SHMEM_SYMMETRIC_HEAP_SIZE", "SHMEM_SYMMETRIC_SIZE"];
                command.envs(names.map(|name| (name, heap.to_string())));
            }
            commands.push((0, command));
        }
        entries.push((contender, commands, Times::new()));
    }
    let launches = options.launches.unwrap_or(LAUNCHES);
    for round in 1..=launches {
        eprintln!("{}: round {round} of {launches}", part.name);
        take_turns(&mut entries)?;
    }
    let costs = if costs { &COSTS } else { &COSTS[..1] };
    print(part, (&operations, &sizes), costs, &entries);
    Ok(())
}

fn key(operation: &str, size: usize) -> String {
    format!("{operation}:{size}")
}

/// A table of ratios, and then the low points. `entries` has farside first.
fn print(
    part: &Suite,
    (operations, sizes): (&[&str], &[usize]),
    costs: &[&str],
    entries: &[Entry<'_>],
) {
    let heads = String::from_iter(sizes.iter().map(|&size| format!(" {} |", show_size(size))));
    println!(
        "\n| {} |{heads}\n|---|{}",
        part.title,
        "--:|".repeat(sizes.len())
    );
    let mut low_points = String::new();
    for operation in operations {
        print!("| {operation} |");
        for &size in sizes {
            let key = key(operation, size);
            let compared = costs
                .iter()
                .filter_map(|cost| compare(entries, format!("{key}{cost}")));
            let ratios = Vec::from_iter(compared.map(|(ours, _, theirs)| digits(theirs / ours)));
            print!(" {} |", ratios.join(" / "));
            if let Some((ours, peer, theirs)) = compare(entries, key)
                && theirs / ours < LOW
            {
                let [ours, theirs] = [ours, theirs].map(|time| show(time, Unit::Time));
                let size = show_size(size);
                low_points += &format!("- {operation} of {size}: {ours}, and {peer} {theirs}\n");
            }
        }
        println!();
    }
    eprint!("{low_points}");
}

/// Our figure for `key`, and the best peer with its figure.
fn compare(entries: &[Entry<'_>], key: String) -> Option<(f64, &'static str, f64)> {
    let key = (0, key);
    let mut figures = entries.iter().map(|it| Some((it.0.name, *it.2.get(&key)?)));
    let (_, ours) = figures.next()??;
    let (peer, theirs) = figures.flatten().min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((ours, peer, theirs))
}

/// Of a power of two.
pub fn show_size(bytes: usize) -> String {
    let unit = (bytes.ilog2() / 10).min(3);
    let name = ["B", "KiB", "MiB", "GiB"][unit as usize];
    format!("{} {name}", bytes >> (10 * unit))
}
