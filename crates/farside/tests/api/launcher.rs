//! The jobs that tests start.

use std::time::Duration;

use farside::testing::Job;

#[test]
fn a_job_has_the_pes_nodes_and_variables_asked_for() {
    let job = Job::new(5).nodes(2).env("GREETING", "two words");
    job.run(|world| {
        assert_eq!(world.all_gather(world.node().size()), [3, 3, 3, 2, 2]);
        assert_eq!(std::env::var("GREETING")?, "two words");
        Ok(())
    });
}

#[test]
#[should_panic(expected = "the second job's last PE")]
fn a_failure_in_a_later_job_fails_the_test() {
    Job::new(2).run(|_| Ok(()));
    Job::new(3).run(|world| {
        assert!(world.pe() < 2, "the second job's last PE");
        Ok(())
    });
}

#[test]
#[should_panic(expected = "the job succeeded")]
fn a_job_that_should_fail_must() {
    Job::new(1).run_failing("", |_| Ok(()));
}

#[test]
#[should_panic(expected = "should fail with \"one thing\"")]
fn a_job_that_should_fail_must_give_that_reason() {
    Job::new(1).run_failing("one thing", |_| Err("another".into()));
}

#[test]
fn a_job_that_hangs_is_ended_at_its_deadline() {
    let job = Job::new(2).deadline(Duration::from_millis(300));
    job.run_failing("did not end within 300ms", |_| {
        loop {
            std::thread::park();
        }
    });
}

#[test]
fn a_pe_that_dies_or_leaves_fails_the_job() {
    for (status, expected) in [
        (3, "PE 1 ended (exit status: 3)"),
        (0, "PE 1 exited without"),
    ] {
        Job::new(2).run_failing(expected, |world| {
            if world.pe() == 1 {
                std::process::exit(status);
            }
            Ok(())
        });
    }
}

#[test]
fn a_job_that_its_pes_cannot_find_is_no_success() {
    let stray = std::thread::Builder::new().name("no such test".into());
    let start = || Job::new(1).run_failing("never came to this job", |_| Ok(()));
    stray.spawn(start).unwrap().join().unwrap();
}
