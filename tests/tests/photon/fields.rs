//! Each field of the configuration, by its effect.

use farside_tests::reserve_port;

use crate::job;

#[track_caller]
fn seen(pes: usize, nodes: usize, arguments: &str) -> String {
    let outcome = job("fields", arguments).pes(pes).nodes(nodes).run();
    outcome.success().trim().to_owned()
}

#[track_caller]
fn assert_says(arguments: &str, printed: &str, message: &str) {
    let outcome = job("fields", &format!("nothing 0 {arguments}")).run();
    assert_eq!(outcome.success().trim(), printed, "{outcome}");
    assert!(outcome.stderr.contains(message), "{outcome}");
}

#[test]
fn the_ledger_and_the_packed_buffer_bound_what_waits_and_the_rest_drains_unaided() {
    // An 8-byte put takes 32 bytes of the packed buffer, and one of 200 takes 224.
    for (nodes, arguments, accepted, complete) in [
        (1, "8", 3000, 2048 + 64),
        (2, "8", 3000, 2048 + 64),
        (1, "128", 3000, 409 + 64),
        (1, "129", 3000, 64),
        (
            1,
            "8 cap.pwc_buf_size=1024 cap.ledger_entries=4",
            3000,
            32 + 4,
        ),
        (1, "8 cap.pwc_buf_size=0 cap.max_rd=0", 3000, 64),
        (1, "8 cap.small_pwc_size=0 cap.ledger_entries=0", 3000, 64),
        (1, "200 cap.small_pwc_size=256", 3000, 292 + 64),
        (1, "200 cap.ledger_entries=8 cap.max_rd=256", 256, 8),
        (2, "200 cap.ledger_entries=8 cap.max_rd=256", 256, 8),
    ] {
        let expected = format!("{accepted} accepted, {complete} complete");
        let arguments = format!("window {arguments}");
        assert_eq!(seen(2, nodes, &arguments), expected, "{arguments}");
    }
}

#[test]
fn sends_are_eager_while_they_are_small_and_fit_the_buffer() {
    for (nodes, arguments, accepted, eager) in [
        (1, "1024 cap.ledger_entries=128", 128, 64),
        (1, "1025", 64, 0),
        (
            2,
            "2000 cap.small_msg_size=2000 cap.eager_buf_size=6000 cap.ledger_entries=4",
            4,
            3,
        ),
        (1, "8 cap.small_msg_size=0", 64, 0),
        (1, "8 cap.eager_buf_size=0", 64, 0),
    ] {
        let round = format!("{accepted} accepted, {eager} eager");
        let arguments = format!("sends {arguments}");
        assert_eq!(
            seen(2, nodes, &arguments),
            format!("{round}\n{round}"),
            "{arguments}"
        );
    }
}

#[test]
fn ids_are_as_long_as_the_configuration_allows() {
    assert_eq!(seen(1, 1, "longest_id 0"), "8");
    assert_eq!(seen(1, 1, "longest_id 0 cap.max_cid_size=4096"), "4096");
}

#[test]
fn a_peer_gets_its_first_descriptors_when_it_is_first_used() {
    let [few, default, many] = ["1", "-1", "16384"].map(|count| {
        let kib = seen(1, 1, &format!("descriptors 0 cap.default_rd={count}"));
        kib.parse::<usize>().unwrap()
    });
    assert!(
        few < 8 && default > 32 && (15..=17).contains(&(many / default)),
        "{few} {default} {many}"
    );
}

#[test]
fn peers_are_spread_over_the_completion_queues() {
    for (queues, sharing) in [(-1, "4"), (2, "2"), (99, "1")] {
        assert_eq!(
            seen(4, 1, &format!("queues 0 cap.num_cq={queues}")),
            sharing
        );
    }
}

#[test]
fn remote_completions_come_in_the_order_of_arrival_within_each_shared_queue() {
    assert_eq!(seen(4, 1, "arrivals 0"), "123\n123");
    assert_eq!(seen(4, 1, "arrivals 0 cap.use_rcq=1"), "312\n312");
    assert_eq!(
        seen(4, 1, "arrivals 0 cap.use_rcq=1 ibv.num_srq=2"),
        "231\n231"
    );
}

#[test]
fn only_an_order_of_none_lets_a_put_pass_one_that_waits() {
    for (order, ids) in [(-1, "123"), (2, "123"), (1, "132")] {
        let arguments = format!("order 0 cap.ledger_entries=1 attr.comp_order={order}");
        assert_eq!(seen(2, 1, &arguments), ids);
    }
}

#[test]
fn the_fi_back_end_takes_its_strings_and_use_ud_a_datagram_provider() {
    let (address, _reserved) = reserve_port("127.0.0.1:0");
    let port = address.port();
    let service = format!("{port} backend=3 fi.node=localhost fi.service@0={port}");
    for (arguments, network) in [
        (&*service, "tcp port"),
        ("0 backend=3 fi.provider=udp fi.domain=lo", "udp"),
        ("0 backend=3 fi.provider=tcp fi.eth_dev=lo", "tcp"),
        ("0 ibv.use_ud=1", "udp"),
    ] {
        let expected = format!("lo ::ffff:127.0.0.1 {network}");
        assert_eq!(
            seen(2, 2, &format!("network {arguments}")),
            expected,
            "{arguments}"
        );
    }
}

#[test]
fn names_of_absent_hardware_do_no_harm_to_the_default_back_end() {
    let names = "ibv.eth_dev=roce0 ibv.ib_dev=absent0:1 ibv.ud_gid_prefix=ff0e:: ugni.eth_dev=ipogif0 \
                 ugni.bte_thresh=4096 fi.eth_dev=absent0 fi.provider=sockets";
    let outcome = job("fields", &format!("network 0 {names}")).nodes(2).run();
    assert_eq!(outcome.success(), "lo ::ffff:127.0.0.1 tcp\n");
    let fields: Vec<_> = names
        .split_whitespace()
        .map(|it| it.split('=').next().unwrap())
        .collect();
    assert_eq!(
        outcome.stderr.matches(&fields.join(", ")).count(),
        1,
        "{outcome}"
    );
}

#[test]
fn fields_that_cannot_apply_are_reported_by_name() {
    for (arguments, message) in [
        ("coll=2", "coll asks for libNBC"),
        (
            "ibv.num_srq=2",
            "ibv.num_srq does not apply without cap.use_rcq",
        ),
        (
            "cap.small_msg_size=9000",
            "cap.small_msg_size is lowered from 9000 to 8192",
        ),
        (
            "cap.default_rd=64 cap.max_rd=8",
            "cap.default_rd is lowered",
        ),
        (
            "meta_exch=1",
            "meta_exch asks for MPI, but none is initialized",
        ),
        ("meta_exch=2 comm=x", "comm does not apply"),
    ] {
        assert_says(arguments, "", message);
    }
    assert_eq!(
        job("fields", "nothing 0 coll=1 meta_exch=2").run().stderr,
        ""
    );
}

#[test]
fn a_bad_registration_before_init_spoils_no_other() {
    assert_eq!(seen(1, 1, &format!("early {}", 1u64 << 41)), "registered");
}

#[test]
fn a_bad_value_is_named_and_init_can_be_tried_again() {
    let negative = [
        "cap.max_cid_size",
        "cap.eager_buf_size",
        "cap.pwc_buf_size",
        "cap.small_msg_size",
        "cap.small_pwc_size",
        "cap.ledger_entries",
        "cap.max_rd",
        "cap.default_rd",
        "cap.num_cq",
        "cap.use_rcq",
        "ibv.use_cma",
        "ibv.use_ud",
        "ibv.num_srq",
        "ugni.bte_thresh",
        "attr.comp_order",
        "backend",
        "coll",
        "meta_exch",
        "address",
        "nproc",
    ];
    for field in negative {
        assert_says(&format!("{field}=-2"), "refused", &format!("{field} is -2"));
    }
    for (arguments, message) in [
        (
            "cap.ledger_entries=12",
            "cap.ledger_entries is 12, but must be a power of two",
        ),
        (
            "cap.max_rd=1000",
            "cap.max_rd is 1000, but must be a power of two",
        ),
        (
            "cap.ledger_entries@1=8",
            "cap.ledger_entries comes to 64 on PE 0, but to 8 on PE 1",
        ),
        ("address=1", "address is 1 on the process whose rank is 0"),
        ("nproc@1=5", "nproc is 5 on PE 1, but the job has 2"),
        (
            "forwarder.use_forwarder=1",
            "forwarder.use_forwarder is set",
        ),
        ("meta_exch=4", "meta_exch is PHOTON_EXCH_XSP"),
        ("meta_exch=8", "needs both exch.barrier and exch.allgather"),
        (
            "backend=1 ibv.ib_dev=absent0",
            r#"cannot use backend verbs, ibv.ib_dev "absent0""#,
        ),
        (
            "backend=2",
            r#"backend ugni: libfabric has no provider "gni""#,
        ),
        ("backend=3 fi.provider=absent", r#"fi.provider "absent""#),
        ("backend=3 fi.domain=absent0", r#"fi.domain "absent0""#),
        ("backend=3 fi.eth_dev=absent0", r#"fi.eth_dev is "absent0""#),
        ("backend=3 fi.node=192.0.2.1", r#"fi.node "192.0.2.1""#),
        ("backend=3 fi.service=http", r#"fi.service is "http""#),
    ] {
        assert_says(arguments, "refused", message);
    }
}
