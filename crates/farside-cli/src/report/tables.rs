//! The tables that the text and the page share.

use super::summary::{Site, Summary};
use super::units::{bytes, count, plural, time};

/// Rows of cells. The first is the heading.
pub struct Table {
    pub rows: Vec<Vec<String>>,
    /// So many columns hold names, and the rest numbers.
    pub names: usize,
}

impl Table {
    fn new<const N: usize>(
        heading: [&str; N],
        names: usize,
        rows: impl Iterator<Item = [String; N]>,
    ) -> Self {
        let rows = std::iter::once(heading.map(str::to_owned)).chain(rows);
        Self {
            rows: rows.map(Vec::from).collect(),
            names,
        }
    }
}

/// Such as `4 PEs on 1 node`.
pub fn layout(summary: &Summary) -> String {
    let [pes, nodes] = [summary.size, summary.nodes()].map(|number| number as u64);
    format!("{} on {}", plural(pes, "PE"), plural(nodes, "node"))
}

pub fn sites(sites: &[&Site]) -> Table {
    let row = |site: &&Site| {
        let (totals, (pe, longest)) = (site.totals, site.longest);
        [
            site.call.clone(),
            site.place.clone(),
            count(totals.calls),
            or_blank(totals.bytes, bytes),
            time(totals.time),
            or_blank(totals.waiting, time),
            or_blank(longest, |longest| format!("PE {pe}, {}", time(longest))),
        ]
    };
    let heading = [
        "Call",
        "Site",
        "Calls",
        "Bytes",
        "Time",
        "Waiting",
        "Waited most",
    ];
    Table::new(heading, 2, sites.iter().map(row))
}

pub fn pairs(summary: &Summary) -> Table {
    let rows = summary.busiest.iter().map(|(caller, target, traffic)| {
        [
            format!("PE {caller}"),
            format!("PE {target}"),
            count(traffic.transfers),
            or_blank(traffic.sent, bytes),
            or_blank(traffic.fetched, bytes),
            or_blank(traffic.waiting, time),
        ]
    });
    let heading = [
        "Caller",
        "Target",
        "Transfers",
        "Sent",
        "Fetched",
        "Waiting",
    ];
    Table::new(heading, 2, rows)
}

/// All PEs, or if there are more than `most`, those that waited least and longest.
pub fn pes(summary: &Summary, most: usize) -> Table {
    let mut pes = summary.by_waiting();
    match pes.len().checked_sub(most) {
        None | Some(0) => pes.sort_by_key(|&(number, _)| number),
        Some(excess) => drop(pes.drain(most / 2..most / 2 + excess)),
    }
    let rows = pes.iter().map(|(number, pe)| {
        [
            format!("PE {number}"),
            count(pe.totals.calls),
            bytes(pe.totals.bytes),
            time(pe.totals.time),
            time(pe.totals.waiting),
            format!("{:.0}%", pe.waiting_share()),
        ]
    });
    let heading = ["", "Calls", "Bytes", "In calls", "Waiting", "Share"];
    Table::new(heading, 1, rows)
}

pub fn sizes(summary: &Summary) -> Table {
    let used = summary.size_classes().into_iter().filter(|&(_, n)| n > 0);
    let rows = used.map(|(least, transfers)| [format!("from {}", bytes(least)), count(transfers)]);
    Table::new(["Size", "Transfers"], 1, rows)
}

fn or_blank(number: u64, words: impl Fn(u64) -> String) -> String {
    match number {
        0 => "-".to_owned(),
        _ => words(number),
    }
}
