//! The summary for a terminal.

use super::summary::Summary;
use super::tables::{self, Table};
use super::units::{bytes, plural, time};

const SITES: usize = 10;
const PES: usize = 8;

pub fn render(summary: &Summary) -> String {
    let totals = summary.totals();
    let mut text = format!(
        "{}: {}, {}\n{} moved {}, and the PEs waited for {:.0}% of their time.\n{}\n",
        summary.program,
        tables::layout(summary),
        time(summary.elapsed()),
        plural(totals.calls, "call"),
        bytes(totals.bytes),
        summary.waiting_share(),
        summary.imbalance(),
    );
    for note in &summary.notes {
        text += &format!("Note: {note}\n");
    }
    let mut sites = summary.top_sites();
    let unshown = sites.split_off(sites.len().min(SITES)).len() as u64;
    text += &aligned(&tables::sites(&sites));
    if unshown > 0 {
        text += &format!("and {} with less time\n", plural(unshown, "site"));
    }
    let others = [
        tables::pes(summary, PES),
        tables::pairs(summary),
        tables::sizes(summary),
    ];
    text.extend(others.iter().map(aligned));
    text
}

/// Nothing, if the table is empty.
fn aligned(Table { rows, names }: &Table) -> String {
    if rows.len() == 1 {
        return String::new();
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let gap = " ".repeat(width(column).unwrap_or(0) - cell.chars().count());
            match column < *names {
                true => format!("{cell}{gap}"),
                false => format!("{gap}{cell}"),
            }
        });
        cells.collect::<Vec<_>>().join("  ") + "\n"
    };
    format!("\n{}", rows.iter().map(line).collect::<String>())
}
