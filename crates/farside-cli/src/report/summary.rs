//! Adds up a profile's files, one at a time, in memory that does not grow with the pairs of PEs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use farside_boot::name_pes;
use farside_boot::profile::{self, Header, SIZE_CLASSES, Totals};

use super::lines::Lines;
use super::read::{self, Counts};
use super::units::{self, plural, printable};

/// Charts have at most this many rows or columns. Beyond it, neighbouring PEs share one.
const MOST_BINS: usize = 256;
/// PEs differ by this many nanoseconds through the scheduler alone.
const NOISE: u64 = 20_000_000;
const BUSIEST_PAIRS: usize = 8;

#[derive(Default)]
pub struct Summary {
    pub program: String,
    /// The PEs of the job. Only those that left a file are in `pes`.
    pub size: usize,
    pub pes: BTreeMap<usize, Pe>,
    pub sites: Vec<Site>,
    site_numbers: HashMap<(String, String), usize>,
    pub sizes: Vec<u64>,
    /// Between the bins of PEs, a row for each caller.
    pub traffic: Vec<Traffic>,
    /// Caller, target and what passed between them, the most bytes first.
    pub busiest: Vec<(usize, usize, Traffic)>,
    pub traces: Vec<Trace>,
    /// What a reader must know about gaps in the data.
    pub notes: Vec<String>,
    /// Calls, transfers and events that found no room.
    dropped: [u64; 3],
}

#[derive(Default)]
pub struct Pe {
    pub node: u32,
    pub totals: Totals,
    /// In nanoseconds since 1970.
    pub began: u64,
    ended: u64,
    is_cut_short: bool,
}

/// All PEs' calls of one function from one line.
pub struct Site {
    pub call: String,
    pub place: String,
    pub totals: Totals,
    /// The PE that waited longest here, and for how long.
    pub longest: (usize, u64),
}

#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub transfers: u64,
    pub sent: u64,
    pub fetched: u64,
    pub waiting: u64,
}

pub struct Trace {
    pub path: PathBuf,
    pub header: Header,
    /// For each site in its file of counts, the number in [`Summary::sites`].
    pub sites: Vec<usize>,
}

impl Summary {
    pub fn read(directory: &Path, lines: &mut Lines) -> Result<Self> {
        let mut summary = Self::default();
        let mut first = None;
        let mut own = OwnSums::default();
        // In the order of their names, the files of one PE follow each other.
        for path in read::list(directory)? {
            let Some(counts) = read::counts(&path)? else {
                continue;
            };
            let Header { run, pes, pe, .. } = counts.header;
            let (job, witness) = first.get_or_insert_with(|| {
                summary.begin(&counts.header);
                ((run, pes), path.clone())
            });
            let [one, other] = [&*witness, &path].map(|path| path.display());
            ensure!(
                *job == (run, pes),
                "{one} and {other} come from different jobs"
            );
            if own.pe != pe as usize {
                summary.rank(std::mem::take(&mut own));
                own.pe = pe as usize;
            }
            let sites = summary.add(&counts, &mut own, lines);
            summary.add_trace(path.with_extension(profile::TRACE), run, sites)?;
        }
        if first.is_none() {
            bail!("the files in {} are all empty", directory.display());
        }
        summary.rank(own);
        summary.note_gaps(lines);
        Ok(summary)
    }

    /// How many PEs share a row or column of a chart.
    pub fn pes_per_bin(&self) -> usize {
        self.size.div_ceil(MOST_BINS)
    }

    pub fn bins(&self) -> usize {
        self.size.div_ceil(self.pes_per_bin())
    }

    pub fn nodes(&self) -> usize {
        let nodes: BTreeSet<_> = self.pes.values().map(|pe| pe.node).collect();
        nodes.len()
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        self.pes.values().for_each(|pe| totals += pe.totals);
        totals
    }

    /// The longest that a PE ran, from the end of its init.
    pub fn elapsed(&self) -> u64 {
        self.pes.values().map(Pe::elapsed).max().unwrap_or(0)
    }

    /// The percentage of all PEs' time that they spent waiting.
    pub fn waiting_share(&self) -> f64 {
        let shares = self.pes.values().map(Pe::waiting_share);
        shares.sum::<f64>() / self.pes.len() as f64
    }

    /// The most time first.
    pub fn top_sites(&self) -> Vec<&Site> {
        let mut sites: Vec<_> = self.sites.iter().collect();
        sites.retain(|site| site.totals.calls > 0);
        sites.sort_by_key(|site| std::cmp::Reverse(site.totals.time));
        sites
    }

    /// The least size of each class from the first that was used to the last, and its transfers.
    pub fn size_classes(&self) -> Vec<(u64, u64)> {
        let classes = self.sizes.iter().enumerate();
        let classes = classes.map(|(class, &count)| ((1u64 << class) >> 1, count));
        let mut classes: Vec<_> = classes.skip_while(|&(_, count)| count == 0).collect();
        while classes.pop_if(|(_, count)| *count == 0).is_some() {}
        classes
    }

    /// The PEs by their waiting time, the least first.
    pub fn by_waiting(&self) -> Vec<(usize, &Pe)> {
        let mut pes: Vec<_> = self.pes.iter().map(|(&number, pe)| (number, pe)).collect();
        pes.sort_by_key(|(_, pe)| pe.totals.waiting);
        pes
    }

    /// A sentence or two on how evenly the PEs wait.
    pub fn imbalance(&self) -> String {
        let pes = self.by_waiting();
        let [least, median, most] = [0, pes.len() / 2, pes.len() - 1].map(|index| pes[index]);
        let time = |(_, pe): (usize, &Pe)| units::time(pe.totals.waiting);
        if pes.len() == 1 {
            return format!("PE {} waited {}.", least.0, time(least));
        }
        let range = format!(
            "PE {} waited least ({}), and PE {} most ({}).",
            least.0,
            time(least),
            most.0,
            time(most)
        );
        let usual = median.1.totals.waiting;
        let slow = self.pes.iter().filter(|(_, pe)| {
            let lead = usual.saturating_sub(pe.totals.waiting);
            lead > NOISE.max(self.elapsed() / 10) && lead > usual / 3 && !pe.is_cut_short
        });
        match slow.map(|(&number, _)| number).collect::<Vec<_>>() {
            slow if slow.is_empty() => range,
            slow => format!("{range} The others probably wait for {}.", name_pes(slow)),
        }
    }

    fn begin(&mut self, header: &Header) {
        let name = header.program.split(|&byte| byte == 0).next();
        self.program = printable(&String::from_utf8_lossy(name.unwrap_or_default()));
        self.size = header.pes as usize;
        self.sizes = vec![0; SIZE_CLASSES];
        self.traffic = vec![Traffic::default(); self.bins().pow(2)];
    }

    /// Returns the numbers that the file's sites have here.
    fn add(&mut self, counts: &Counts, own: &mut OwnSums, lines: &mut Lines) -> Vec<usize> {
        let Header { began, node, .. } = counts.header;
        let fresh = Pe {
            node,
            began,
            ..Pe::default()
        };
        let pe = self.pes.entry(own.pe).or_insert(fresh);
        pe.began = pe.began.min(began);
        pe.ended = pe.ended.max(began.saturating_add(counts.header.elapsed));
        pe.is_cut_short |= counts.header.finished == 0;
        add(&mut self.dropped[0], counts.header.dropped);
        add(&mut self.dropped[1], counts.header.unplaced);
        for peer in &counts.peers {
            *own.peers.entry(peer.pe as usize).or_default() += Traffic {
                transfers: peer.transfers,
                sent: peer.sent,
                fetched: peer.fetched,
                waiting: peer.waiting,
            };
        }
        let mut numbers = Vec::new();
        for site in &counts.sites {
            let key = (printable(&site.call), lines.name(site));
            let number = *self.site_numbers.entry(key.clone()).or_insert_with(|| {
                self.sites.push(Site {
                    call: key.0,
                    place: key.1,
                    totals: Totals::default(),
                    longest: (0, 0),
                });
                self.sites.len() - 1
            });
            let profile::Site { totals, sizes, .. } = site.numbers;
            pe.totals += totals;
            self.sites[number].totals += totals;
            add(own.waits.entry(number).or_default(), totals.waiting);
            (self.sizes.iter_mut().zip(sizes)).for_each(|(sum, count)| add(sum, count));
            numbers.push(number);
        }
        numbers
    }

    fn add_trace(&mut self, path: PathBuf, run: u64, sites: Vec<usize>) -> Result<()> {
        let header = path.exists().then(|| read::trace_header(&path));
        if let Some(header) = header.transpose()?.flatten() {
            ensure!(
                header.run == run,
                "{} comes from another job",
                path.display()
            );
            add(&mut self.dropped[2], header.dropped);
            self.traces.push(Trace {
                path,
                header,
                sites,
            });
        }
        Ok(())
    }

    /// Takes in what is known only once all of a PE's files have been read.
    fn rank(&mut self, OwnSums { pe, peers, waits }: OwnSums) {
        for (number, waiting) in waits {
            let longest = &mut self.sites[number].longest;
            if waiting > longest.1 {
                *longest = (pe, waiting);
            }
        }
        let (width, bins) = (self.pes_per_bin(), self.bins());
        for (peer, traffic) in peers {
            self.traffic[pe / width * bins + peer / width] += traffic;
            self.busiest.push((pe, peer, traffic));
        }
        (self.busiest).sort_by_key(|&(pe, peer, t)| (std::cmp::Reverse(t.bytes()), pe, peer));
        self.busiest.truncate(BUSIEST_PAIRS);
    }

    fn note_gaps(&mut self, lines: &Lines) {
        if self.pes.len() < self.size {
            let missing = name_pes((0..self.size).filter(|pe| !self.pes.contains_key(pe)));
            self.notes.push(format!(
                "There is no data from {missing}. If the hosts do not share the directory, copy \
                 their files into it."
            ));
        }
        let cut_short = self.pes.iter().filter(|(_, pe)| pe.is_cut_short);
        let cut_short: Vec<_> = cut_short.map(|(&number, _)| number).collect();
        if !cut_short.is_empty() {
            let pes = name_pes(cut_short);
            (self.notes).push(format!(
                "{pes} did not finalize. Calls that never returned, and their waiting, are not counted."
            ));
        }
        let [calls, transfers, events] = self.dropped;
        let losses = [
            (calls, "The figures leave out", "call"),
            (transfers, "The traffic between PEs leaves out", "transfer"),
            (events, "The timeline leaves out the earliest", "call"),
        ];
        for (count, what, noun) in losses.into_iter().filter(|(count, ..)| *count > 0) {
            let lost = plural(count, noun);
            let note = format!("{what} {lost}, for lack of room (FARSIDE_PROFILE_SIZE).");
            self.notes.push(note);
        }
        if let Some(object) = &lines.lost {
            let object = printable(&object.to_string_lossy());
            let note = format!("{object} is gone or has changed, so its lines are unknown.");
            self.notes.push(note);
        }
    }
}

/// Sums over the files of one PE, by peer and by site.
#[derive(Default)]
struct OwnSums {
    pe: usize,
    peers: HashMap<usize, Traffic>,
    waits: HashMap<usize, u64>,
}

impl Pe {
    pub fn elapsed(&self) -> u64 {
        self.ended - self.began
    }

    pub fn waiting_share(&self) -> f64 {
        units::share(self.totals.waiting, self.elapsed())
    }
}

impl Traffic {
    pub fn bytes(&self) -> u64 {
        self.sent.saturating_add(self.fetched)
    }
}

impl std::ops::AddAssign for Traffic {
    fn add_assign(&mut self, more: Self) {
        add(&mut self.transfers, more.transfers);
        add(&mut self.sent, more.sent);
        add(&mut self.fetched, more.fetched);
        add(&mut self.waiting, more.waiting);
    }
}

/// A damaged file may hold any number.
fn add(sum: &mut u64, more: u64) {
    *sum = sum.saturating_add(more);
}
