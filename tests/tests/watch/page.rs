//! The report's page, in headless Chromium.

use std::fs;
use std::path::Path;

use farside_tests::{Job, command, compile, compile_with, repository, run, scratch};

use crate::{TRAFFIC, profiled, report};

/// Opens the page, and returns what `tests/fixtures/inspect-page.js` finds in it.
fn inspect(directory: &Path) -> String {
    report(directory).success();
    let page = fs::read_to_string(directory.join("report.html")).unwrap();
    let script = fs::read_to_string(repository().join("tests/fixtures/inspect-page.js")).unwrap();
    // Alone in another directory, so that it can rely on no other file.
    let home = scratch();
    let copy = home.path().join("page.html");
    fs::write(&copy, format!("{page}<script>{script}</script>")).unwrap();
    let mut chromium = command("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    chromium.args(["--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    chromium.args(
        rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox"),
    );
    chromium.arg(format!(
        "--user-data-dir={}",
        home.path().join("user").display()
    ));
    let outcome = run(chromium
        .args(["--window-size=1200,1000", "--dump-dom"])
        .arg(copy));
    let found = outcome.success().split_once("<output>");
    let (_, found) = found.unwrap_or_else(|| panic!("a script has failed: {outcome}"));
    let found = found.split("</output>").next().unwrap();
    found
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

#[track_caller]
fn assert_facts(found: &str, facts: &[&str]) {
    for fact in facts.iter().chain(&[
        "overflows: false",
        "labels collide: false",
        "foreign elements: 0",
    ]) {
        let holds = found.lines().any(|line| line.starts_with(fact));
        assert!(holds, "expected {fact:?} in:\n{found}");
    }
}

#[test]
fn the_page_of_4_pes_shows_their_traffic_and_keeps_the_programs_names_as_text() {
    let directory = scratch();
    let name = "<img src=x onerror=alert(1)>&amp;'\"";
    let source = directory.path().join(format!("{name}.c"));
    fs::copy(repository().join("tests/c").join(TRAFFIC), &source).unwrap();
    let job = Job::new(compile_with(source, &[]))
        .pes(4)
        .options(["--trace"]);
    profiled(job, directory.path()).run().success();
    let facts = [
        &format!("title: {name}: farside profile")[..],
        &format!("heading: {name}"),
        &format!("site of the barrier: {name}.c:"),
        "darkest in the first row: 1",
        "tip there: PE 0 to PE 1 | sent 40 KiB | fetched 0 B | transfers 11",
        "darkest by transfers: 3",
        "columns of waiting: 4",
        "sizes: 8 B=60 256 B=4 4 KiB=40",
    ];
    assert_facts(&inspect(directory.path()), &facts);
    let timeline = directory.path().join("timeline.json");
    run(command("python3").args(["-m", "json.tool"]).arg(timeline)).success();
}

#[test]
fn the_page_of_256_pes_shows_each_of_them() {
    let directory = scratch();
    profiled(Job::new(compile(TRAFFIC)).pes(256), directory.path())
        .run()
        .success();
    let facts = [
        "darkest in the first row: 1",
        "tip there: PE 0 to PE 1 | sent 40 KiB",
        "darkest by transfers: 255",
        "columns of waiting: 256",
    ];
    assert_facts(&inspect(directory.path()), &facts);
}
