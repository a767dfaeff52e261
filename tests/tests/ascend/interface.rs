//! The headers, and the calls of a running job.

use farside_tests::{bin, command, compile, repository, run, scratch};

use crate::{Place, certificates};

#[test]
fn transfers_and_teams_work_on_each_engine() {
    for (mask, mapped, check) in [
        ("1", 5, "off"),
        ("3", 5, "off"),
        ("4", 1, "off"),
        ("3", 5, "strict"),
    ] {
        let place = Place::new(5);
        place.run(mapped, |rank| {
            let mut rank = place.rank(rank, "transfer");
            rank.env("MASK", mask).env("FARSIDE_CHECK", check);
            rank
        });
    }
}

#[test]
fn mistakes_get_their_codes_and_reach_the_logger() {
    let place = Place::new(1);
    let mut alone = command(compile("ascend/alone.c"));
    let outcome = run(alone
        .arg(place.url())
        .env("SHMEM_UID_SOCK_IFNAM", "lo:inet4"));
    outcome.success();
    assert_eq!(outcome.stderr, "");
}

#[test]
fn the_environment_sets_the_log_level() {
    let place = Place::new(1);
    assert_eq!(run(&mut place.rank(0, "ring")).stderr, "");
    run(place.rank(0, "ring").env("SHMEM_LOG_LEVEL", "debug")).failure(0, "DEBUG: PE 0 of 1");
    run(place.rank(0, "ring").env("SHMEM_LOG_LEVEL", "loud")).failure(2, "none of DEBUG");
}

#[test]
fn openshmem_programs_start_by_address_by_id_and_by_allgather() {
    let place = Place::new(2);
    let mut program = command(compile("ascend/extensions.c"));
    program.arg(place.url()).current_dir(certificates());
    run(program.env("SHMEM_UID_SESSION_ID", "127.0.0.1:0")).failure(0, "or turn TLS off");
}

#[test]
fn the_header_is_clean_c99_and_cxx11() {
    let mut place = Place::new(1);
    place.program = place.directory.path().join("rank");
    for (compiler, language, standard) in [("oshcc", "c", "c99"), ("oshc++", "c++", "c++11")] {
        let mut build = command(bin(compiler));
        build.args(["-Wall", "-Wextra", "-pedantic", "-Werror", "-x", language]);
        build.arg(format!("-std={standard}"));
        build.arg(repository().join("tests/c/ascend/rank.c"));
        run(build.arg("-o").arg(&place.program)).success();
        let mut rank = place.rank_with(0, "locked");
        run(rank.env("PASSWORD", "emases").env("DECRYPT_STATUS", "0")).success();
    }
}

#[test]
fn including_both_headers_is_a_clear_error() {
    let directory = scratch();
    let source = directory.path().join("both.c");
    for [first, second] in [["shmem.h", "shmem_api.h"], ["shmem_api.h", "shmem.h"]] {
        std::fs::write(
            &source,
            format!("#include <{first}>\n#include <{second}>\n"),
        )
        .unwrap();
        run(command(bin("oshcc")).arg("-fsyntax-only").arg(&source)).failure(1, "include only one");
    }
}
