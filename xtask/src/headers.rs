//! `cargo xtask headers`.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::workspace::root;

/// Writes the generated headers that differ from those in `include/`, or with `check` names them.
pub fn run(check: bool) -> Result<()> {
    let mut stale = Vec::new();
    for (name, text) in farside_shmem_table::headers::all() {
        let path = root().join("include").join(&name);
        if fs::read_to_string(&path).is_ok_and(|committed| committed == text) {
            continue;
        }
        if check {
            stale.push(format!("include/{name}"));
        } else {
            fs::create_dir_all(path.parent().unwrap_or(root()))?;
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    ensure!(
        stale.is_empty(),
        "out of date: {}. Run `cargo xtask headers`",
        stale.join(", ")
    );
    Ok(())
}
