//! The manual: the tutorial's commands do what it shows, and every link leads somewhere.

use std::path::{Path, PathBuf};
use std::{env, fs};

use farside_tests::{bin, command, repository, run, scratch};

/// Saves each C block under the name in its first line, and runs each `$` line of a console block.
/// The lines after that are its output, in which `...` stands for any text.
#[test]
fn the_tutorials_commands_print_what_it_shows() {
    let directory = scratch();
    let path = format!("{}:{}", bin("").display(), env::var("PATH").unwrap());
    let page = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        if let Some(source) = block.strip_prefix("c\n") {
            let name = source.split(' ').nth(1).unwrap();
            fs::write(directory.path().join(name), source).unwrap();
            continue;
        }
        let session = block.strip_prefix("console\n$ ");
        for step in session.expect("a block is C or a console").split("\n$ ") {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let mut shell = command("bash");
            shell.args(["-o", "pipefail", "-c", &format!("exec 2>&1; {line}")]);
            shell.env_remove("FARSIDE_CHECK");
            let outcome = run(shell.env("PATH", &path).current_dir(&directory));
            let printed = outcome.success().trim_end();
            assert!(
                farside_tests::fits(printed, shown.trim_end(), "..."),
                "expected\n{shown}\nfrom {outcome}"
            );
            commands += 1;
        }
    }
    assert_eq!(commands, page.matches("\n$ ").count());
}

#[test]
fn links_lead_to_files_and_headings_that_exist() {
    let entries = [repository(), &repository().join("docs")].map(|d| fs::read_dir(d).unwrap());
    let mut pages: Vec<PathBuf> = (entries.into_iter().flatten())
        .map(|entry| entry.unwrap().path())
        .collect();
    pages.retain(|path| path.extension().is_some_and(|kind| kind == "md"));
    let mut broken = Vec::new();
    for page in &pages {
        let text = fs::read_to_string(page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.parent().unwrap().join(file),
            };
            let exists = target.exists() && (heading.is_empty() || has_heading(&target, heading));
            if !exists && !link.contains("://") {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(pages.len() > 1 && broken.is_empty(), "{broken:#?}");
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap();
    text.lines()
        .filter(|line| line.starts_with('#'))
        .any(|line| {
            let mut words = line.trim_start_matches(['#', ' ']).to_lowercase();
            words.retain(|c| c.is_alphanumeric() || " -_".contains(c));
            words.replace(' ', "-") == anchor
        })
}
