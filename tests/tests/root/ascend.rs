//! Jobs with no launcher, on two hosts.

use farside_tests::{Outcome, certificates, command, compile, repository, run, scratch};

/// Ranks 0 to 2 run on host a, and the others on b. Each prints its status after its output.
fn five_ranks(variables: &[(&str, &str)]) -> Outcome {
    let script = r#"
        for rank in 4 3 2 1 0; do
            host=a; [ $rank -lt 3 ] || host=b
            (ip netns exec $host "$0" $rank 5 transfer; echo status $?) &
        done
        wait"#;
    let mut hosts = command(repository().join("tests/fixtures/with-hosts"));
    hosts
        .args(["a b", "sh", "-c", script])
        .arg(compile("ascend/rank.c"));
    run(hosts.envs(variables.iter().copied()))
}

#[track_caller]
fn share_memory_on_each_host(outcome: &Outcome) {
    let expected = [&["maps 2"; 2][..], &["maps 3"; 3], &["status 0"; 5]].concat();
    assert_eq!(outcome.sorted_lines(), expected, "{outcome}");
}

#[test]
fn ranks_meet_at_a_host_name_over_tls() {
    let directory = certificates("root").display().to_string();
    let info = format!(
        "tlsCert: {directory}/good.pem; tlsCaPath: {directory}; tlsCaFile: other.pem, ca.pem"
    );
    share_memory_on_each_host(&five_ranks(&[
        ("ADDRESS", "tcp://a:7000"),
        ("TLS", &info),
        ("KEY", &format!("{directory}/good.key")),
        ("MASK", "7"),
    ]));
}

#[test]
fn ranks_meet_by_an_id_that_needs_no_settings() {
    let directory = scratch();
    let file = directory.path().join("id").display().to_string();
    share_memory_on_each_host(&five_ranks(&[("ID_FILE", &file), ("MASK", "5")]));
}

#[test]
fn a_mask_without_the_network_is_refused_by_every_rank() {
    let outcome = five_ranks(&[("ADDRESS", "tcp://10.78.0.2:7000"), ("TLS", "off")]);
    assert_eq!(outcome.sorted_lines(), ["status 3"; 5], "{outcome}");
    let refusals = outcome.stderr.matches("the engine mask cannot reach PE");
    assert_eq!(refusals.count(), 5, "{outcome}");
}
