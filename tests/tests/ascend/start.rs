//! Meeting, failing to meet, and ending.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use farside_tests::{DEADLINE, Running, eventually, is_alive, run};
use rustix::process::Signal;

use crate::{Place, SMEM_ERROR, succeed};

#[test]
fn ranks_meet_by_ipv4_by_ipv6_and_by_name() {
    for place in [Place::new(3), Place::on("[::1]:0", 3)] {
        place.run(3, |rank| place.rank(rank, "ring"));
    }
    let place = Place::new(2);
    place.run(2, |rank| {
        let mut rank = place.rank(rank, "ring");
        rank.env(
            "ADDRESS",
            format!("tcp://localhost:{}", place.address.port()),
        );
        rank
    });
}

#[test]
fn sixty_four_ranks_meet_by_id_and_over_tls() {
    let place = Place::new(64);
    place.run(64, |rank| place.rank_by_id(rank));
    place.run(64, |rank| place.rank_with(rank, "good"));
}

#[test]
fn init_works_again_after_a_failure_and_after_finalize() {
    let place = Place::new(3);
    place.run(3, |rank| place.rank(rank, "again"));
}

#[test]
fn a_duplicate_rank_is_refused_and_the_job_goes_on() {
    let place = Place::new(3);
    let start = |rank| Running::start(&mut place.rank(rank, "ring"));
    let (first, mut twins) = (start(0), [start(1), start(1)]);
    eventually("a twin ends", || twins.iter().any(|t| !is_alive(t.id())));
    twins.sort_by_key(|twin| is_alive(twin.id()));
    let [refused, seated] = twins;
    let cause = "duplicate rank: two processes claim to be PE 1";
    refused.wait(DEADLINE).failure(SMEM_ERROR, cause);
    succeed([start(2), seated], 3);
    first.wait(DEADLINE).failure(0, cause);
}

#[test]
fn a_duplicate_of_a_running_rank_is_refused() {
    let place = Place::new(2);
    let _job = holding(&place);
    run(&mut place.rank(1, "ring")).failure(SMEM_ERROR, "duplicate rank");
    run(&mut place.rank(0, "ring")).failure(SMEM_ERROR, "a second PE 0");
}

#[test]
fn differing_counts_heaps_and_masks_are_named() {
    let place = Place::new(2);
    let first = Running::start(&mut place.rank(0, "ring"));
    let cause = "the sizes differ: PE 1 counts 3 PEs, but PE 0 counts 2";
    run(&mut place.rank_of(1, 3, "ring")).failure(SMEM_ERROR, cause);
    let cause = "the heap sizes differ: PE 0 asks for 8388608 bytes, but PE 1 for 4096 bytes";
    run(place.rank(1, "ring").env("HEAP", "4096")).failure(SMEM_ERROR, cause);
    first.wait(DEADLINE).failure(SMEM_ERROR, cause);

    let first = Running::start(&mut place.rank(0, "ring"));
    run(place.rank(1, "ring").env("MASK", "4")).failure(SMEM_ERROR, "engine masks differ");
    first
        .wait(DEADLINE)
        .failure(SMEM_ERROR, "engine masks differ");
}

#[test]
fn a_taken_port_is_named() {
    let place = Place::new(2);
    let _other = TcpListener::bind(place.address).unwrap();
    let cause = format!("cannot listen at {}: the port is taken", place.address);
    run(&mut place.rank(0, "ring")).failure(SMEM_ERROR, &cause);
}

#[test]
fn missing_ranks_are_named_at_the_timeout() {
    let place = Place::new(3);
    let hasty = |rank| run(place.rank(rank, "ring").env("INIT_TIMEOUT", "1"));
    hasty(0).failure(SMEM_ERROR, "after 1s, PEs 1-2 did not arrive");
    hasty(1).failure(SMEM_ERROR, "PE 0 did not answer within 1s");
    let _first = Running::start(&mut place.rank(0, "ring"));
    place.await_listener();
    hasty(1).failure(SMEM_ERROR, "after 1s, PE 2 did not arrive");
}

#[test]
fn a_rank_that_stops_during_init_is_named_at_the_create_timeout() {
    let place = Place::new(3);
    let start = |rank| Running::start(place.rank(rank, "ring").env("CREATE_TIMEOUT", "1"));
    let (first, mut twins) = (start(0), [start(1), start(1)]);
    // The refusal of one shows that the other has its seat.
    eventually("a twin ends", || twins.iter().any(|t| !is_alive(t.id())));
    twins.sort_by_key(|twin| is_alive(twin.id()));
    twins[1].signal(Signal::STOP);
    let _last = start(2);
    let outcome = first.wait(DEADLINE);
    twins[1].signal(Signal::KILL);
    outcome.failure(SMEM_ERROR, "did not arrive within 1s (shm_create_timeout)");
}

#[test]
fn finalize_names_a_late_rank_at_the_control_timeout() {
    let place = Place::new(2);
    let _late = Running::start(&mut place.rank(0, "hold"));
    let cause = "PE 0 did not arrive within 3s (control_operation_timeout)";
    run(place.rank(1, "finalize").env("CONTROL_TIMEOUT", "3")).failure(SMEM_ERROR, cause);
}

#[test]
fn every_rank_names_one_that_dies() {
    for (victim, cause) in [(0, "PE 0 has gone"), (2, "PE 2 ended or was cut off")] {
        let mut job = holding(&Place::new(3));
        job.remove(victim).signal(Signal::KILL);
        for rank in job {
            eventually("the rank ends", || !is_alive(rank.id()));
            rank.wait(DEADLINE).failure(1, cause);
        }
    }
}

#[test]
fn a_global_exit_gives_every_rank_its_status() {
    let place = Place::new(3);
    let ranks = [(0, "ring"), (1, "exit"), (2, "ring")];
    for rank in ranks.map(|(rank, action)| Running::start(&mut place.rank(rank, action))) {
        rank.wait(DEADLINE).failure(7, "");
    }
}

#[test]
fn strangers_neither_join_nor_delay_a_job_with_an_id() {
    let place = Place::new(2);
    among_strangers(
        &place,
        |rank| place.rank_by_id(rank),
        || {
            run(place.rank_by_id(1).env("SPOIL_ID", "1")).failure(SMEM_ERROR, "same unique ID");
            run(&mut place.rank(1, "ring")).failure(SMEM_ERROR, "same unique ID");
        },
    );
}

#[test]
fn strangers_neither_join_nor_delay_a_job_with_tls() {
    let place = Place::new(2);
    among_strangers(
        &place,
        |rank| place.rank_with(rank, "good"),
        || {
            run(&mut place.rank(1, "ring")).failure(SMEM_ERROR, "has TLS on");
        },
    );
}

/// The strangers stay connected to the end, so the job cannot have waited for them.
fn among_strangers(place: &Place, rank: impl Fn(usize) -> Command, impostors: impl Fn()) {
    let first = Running::start(&mut rank(0));
    place.await_listener();
    let openings: [&[u8]; 5] = [
        b"",
        b"GET / HTTP/1.1\r\n\r\n",
        &[0xff; 3000],
        // The beginnings of a frame, and of a TLS record.
        &[100, 0, 0, 0, 1],
        &[0x16, 3, 1, 2, 0, 1],
    ];
    let connect = |opening: &&[u8]| {
        let mut stranger = TcpStream::connect(place.address).unwrap();
        // It may have been dropped already.
        let _ = stranger.write_all(opening);
        stranger
    };
    let _strangers: Vec<_> = openings.iter().cycle().take(200).map(connect).collect();
    impostors();
    succeed([Running::start(&mut rank(1)), first], 2);
}

fn holding(place: &Place) -> Vec<Running> {
    let start = |rank| Running::start(&mut place.rank(rank, "hold"));
    let mut job: Vec<Running> = (0..place.size).map(start).collect();
    for rank in &mut job {
        rank.lines(1);
    }
    job
}
