//! Turns sites into `file:line`, and keeps the answers with the profile, which outlives its program.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use farside_boot::profile;
use farside_symbols::{Code, Symbols};

use super::read::Site;
use super::units::printable;

const FILE: &str = "lines.tsv";
const HEADING: &str = "farside lines 1\n";

#[derive(Default)]
pub struct Lines {
    /// By an object's stamp, and an offset in it.
    known: BTreeMap<(u64, u64), String>,
    has_news: bool,
    stamps: HashMap<PathBuf, Option<u64>>,
    symbols: Symbols,
    /// An object file that is gone, or has been built again.
    pub lost: Option<PathBuf>,
}

impl Lines {
    pub fn load(directory: &Path) -> Self {
        let text = fs::read_to_string(directory.join(FILE)).unwrap_or_default();
        let parse = |row: &str| {
            let mut fields = row.splitn(3, '\t');
            let mut number = || u64::from_str_radix(fields.next()?, 16).ok();
            Some(((number()?, number()?), printable(fields.next()?)))
        };
        let rows = text.strip_prefix(HEADING).unwrap_or_default().lines();
        Self {
            known: rows.filter_map(parse).collect(),
            ..Self::default()
        }
    }

    pub fn save(&self, directory: &Path) {
        if self.has_news {
            let row = |((stamp, offset), words)| format!("{stamp:x}\t{offset:x}\t{words}\n");
            let rows: String = self.known.iter().map(|(key, w)| row((*key, w))).collect();
            // In a directory that is only readable, they are looked up afresh each time.
            let _ = fs::write(directory.join(FILE), format!("{HEADING}{rows}"));
        }
    }

    pub fn name(&mut self, Site { numbers, path, .. }: &Site) -> String {
        let (stamp, offset) = (numbers.stamp, numbers.position);
        if path.as_os_str().is_empty() {
            return "-".to_owned();
        }
        if stamp == 0 {
            return printable(&format!("{}:{offset}", path.display()));
        }
        if let Some(words) = self.known.get(&(stamp, offset)) {
            return words.clone();
        }
        let found = self.stamps.entry(path.clone());
        let found = found.or_insert_with(|| path.is_file().then(|| profile::stamp(path))?);
        if *found != Some(stamp) {
            self.lost = Some(path.clone());
            let name = path.file_name().unwrap_or_default().display();
            return printable(&format!("{name}+{offset:#x}"));
        }
        let module = path.clone();
        let words = printable(&self.symbols.describe(&Code { module, offset }));
        self.known.insert((stamp, offset), words.clone());
        self.has_news = true;
        words
    }
}
