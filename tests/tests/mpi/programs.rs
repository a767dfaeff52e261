//! Programs that check their own results, and the ways in which a job ends.

use std::fs;

use farside_tests::{Job, bin, command, compile_with_both, repository, run, scratch};

use crate::{mpi_prefix, passes, program};

/// On two it also runs under the checks, which must find no fault.
fn passes_on_one_node_and_two(job: Job) {
    passes(&job);
    let job = job.nodes(2);
    passes(&job);
    passes(&job.env("FARSIDE_CHECK", "strict"));
}

#[test]
fn messages_match_in_order_and_advance_during_other_calls() {
    passes_on_one_node_and_two(Job::new(program("messages")).pes(3));
}

#[test]
fn persistent_buffered_partitioned_and_generalized_requests_complete() {
    passes_on_one_node_and_two(Job::new(program("requests")).pes(3));
}

#[test]
fn topologies_know_their_neighbors_and_exchange_with_them() {
    passes_on_one_node_and_two(Job::new(program("topologies")).pes(5));
}

#[test]
fn sessions_work_before_during_and_after_the_world_model() {
    passes_on_one_node_and_two(Job::new(program("sessions")).pes(3));
}

#[test]
fn local_calls_work_in_each_of_a_jobs_programs() {
    let (mut mpiexec, local) = (command(mpi_prefix().join("bin/mpiexec")), program("local"));
    mpiexec.args(["-n", "2"]).arg(&local).args(["0", ":"]);
    assert_eq!(run(mpiexec.arg(&local).arg("1")).success(), "ok\n");
}

#[test]
fn a_busy_receiver_holds_its_sender_back_and_still_takes_messages_in_any_order() {
    let job = Job::new(program("backlog"));
    passes(&job);
    passes(&job.nodes(2));
}

#[test]
fn many_sends_and_receives_are_cancelled_newest_first() {
    passes(&Job::new(program("backlog")).arg("cancel"));
}

#[test]
fn collectives_work_on_every_kind_of_communicator() {
    passes_on_one_node_and_two(Job::new(program("collectives")).pes(5));
}

#[test]
fn long_private_blocks_arrive_whether_or_not_the_kernel_reads_them() {
    let mpicc = mpi_prefix().join("bin/mpicc");
    let program = farside_tests::compile_by(&mpicc, "mpi/long_blocks.c", &["-rdynamic"]);
    for pes in 2..=4 {
        for mode in ["allowed", "forbidden", "unreliable"] {
            passes(&Job::new(&program).arg(mode).pes(pes));
        }
    }
}

#[test]
fn many_ranks_exchange_blocks_of_varying_length() {
    passes(&Job::new(program("varying")).pes(35).nodes(3));
}

#[test]
fn every_collective_works_in_every_form_with_many_under_way() {
    let job = Job::new(program("nonblocking"));
    passes(&job.clone().pes(4));
    passes(&job.clone().pes(5).nodes(2));
    passes(&job.pes(2).nodes(2));
}

#[test]
fn ranks_that_disagree_on_a_root_end_the_job() {
    for (form, nodes) in [
        ("blocking", 1),
        ("blocking", 2),
        ("started", 1),
        ("started", 2),
    ] {
        let job = Job::new(program("nonblocking")).arg(form).nodes(nodes);
        let outcome = job.env("FARSIDE_CHECK", "off").run();
        let report =
            "PE 0 broadcasts 1000 bytes from root 0, but PE 1 broadcasts 1000 bytes from root 1";
        assert!(
            outcome.status != 0 && outcome.stderr.contains(report),
            "{outcome}"
        );
    }
}

#[test]
fn a_short_nonblocking_sum_beside_a_broadcast_ends_the_job() {
    for nodes in [1, 2] {
        let job = Job::new(program("nonblocking")).arg("unlike").pes(3);
        let outcome = job.nodes(nodes).env("FARSIDE_CHECK", "off").run();
        let report = "PEs disagree in a collective call";
        assert!(
            outcome.status != 0 && outcome.stderr.contains(report),
            "{outcome}"
        );
    }
}

#[test]
fn attributes_info_and_handlers_do_what_they_are_told() {
    passes(&Job::new(program("objects")).pes(2));
    assert_eq!(run(&mut command(program("objects"))).success(), "ok\n");
}

#[test]
fn every_kind_of_window_checks_calls_and_serves_a_busy_target() {
    passes_on_one_node_and_two(Job::new(program("windows")).pes(3));
}

#[test]
fn files_aggregate_short_pieces_and_fail_with_the_standards_classes() {
    let directory = scratch();
    passes_on_one_node_and_two(Job::new(program("files")).arg(directory.path()).pes(3));
}

#[test]
fn a_put_at_its_threshold_leaves_without_a_staging_copy() {
    let mpicc = mpi_prefix().join("bin/mpicc");
    let program = farside_tests::compile_by(&mpicc, "mpi/thresholds.c", &["-rdynamic"]);
    for (nodes, setting) in [(1, "AMPI_SMP_RDMA_THRESHOLD"), (2, "AMPI_RDMA_THRESHOLD")] {
        for (bytes, path) in [("65536", "direct"), ("65537", "staged")] {
            let job = Job::new(&program).pes(2).nodes(nodes).env(setting, bytes);
            // The program watches the system calls that libfabric makes.
            let job = job.env("FARSIDE_TRANSPORT", "libfabric");
            assert_eq!(
                job.run().success(),
                format!("{path}\nok\n"),
                "{setting}={bytes}"
            );
        }
    }
}

#[test]
fn the_rdma_thresholds_change_no_result() {
    for bytes in ["1", "1000000"] {
        let job = Job::new(program("windows")).pes(3).nodes(2);
        passes(
            &job.env("AMPI_RDMA_THRESHOLD", bytes)
                .env("AMPI_SMP_RDMA_THRESHOLD", bytes),
        );
    }
}

/// A job of a program that links both libraries.
fn with_both_libraries(source: &str) -> Job {
    Job::new(compile_with_both(source))
}

#[test]
fn a_window_can_lie_on_symmetric_memory_whichever_library_starts_first() {
    let job = with_both_libraries("mpi/with_shmem.c").pes(3);
    passes_on_one_node_and_two(job.clone().args(["mpi", "shmem"]));
    passes_on_one_node_and_two(job.clone().args(["shmem", "shmem"]));
    passes(&job.clone().args(["mpi", "mpi"]));
    passes(&job.args(["mpi", "shmem", "unfinalized"]));
}

#[test]
fn a_mistake_ends_the_job_and_names_the_call_and_the_cause() {
    let job = Job::new(program("endings")).pes(2);
    for (how, status, message) in [
        ("early", 1, "MPI_Comm_rank: called before MPI_Init"),
        ("late", 1, "MPI_Win_fence: called after MPI_Finalize"),
        ("range", 1, "PE 1: MPI_Put: "),
        ("spawn", 1, "PE 1: MPI_Comm_spawn: farside does not spawn"),
        ("abort", 7, "PE 1: MPI_Abort with error code 7"),
        ("exit", 3, "PE 1"),
        ("stray", 1, "PE 0 is in a barrier, but PE 1 is finalizing"),
    ] {
        job.clone().arg(how).run().failure(status, message);
    }
}

#[test]
fn a_program_may_end_without_finalizing() {
    let job = Job::new(program("endings")).arg("unfinalized").pes(3);
    job.run().success();
    job.nodes(2).run().success();
}

#[test]
fn cmake_finds_the_mpi_by_its_prefix() {
    let project = scratch();
    let source = repository().join("examples/c/halo.c");
    let lists = format!(
        "cmake_minimum_required(VERSION 3.13)
         project(halo C)
         find_package(MPI 5.0 REQUIRED)
         add_executable(halo \"{}\")
         target_link_libraries(halo MPI::MPI_C)",
        source.display()
    );
    fs::write(project.path().join("CMakeLists.txt"), lists).unwrap();
    let in_project = |program: &str| {
        let mut command = command(program);
        command.current_dir(project.path());
        command
    };
    run(in_project("cmake").arg(".").env("MPI_HOME", mpi_prefix())).success();
    run(&mut in_project("make")).success();
    let mut mpiexec = command(mpi_prefix().join("bin/mpiexec"));
    let outcome = run(mpiexec.args(["-n", "3"]).arg(project.path().join("halo")));
    assert_eq!(outcome.success(), "3 ranks: correct\n");
}

#[test]
fn the_header_is_clean_cxx_and_stays_out_of_the_main_tree() {
    let mut compiler = command(bin("farside"));
    compiler.args([
        "mpicxx",
        "-fsyntax-only",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-xc++",
    ]);
    run(compiler.arg(mpi_prefix().join("include/mpi.h"))).success();
    for name in [
        "bin/mpicc",
        "bin/mpiexec",
        "include/mpi.h",
        "lib/libmpi_abi.so.1",
    ] {
        assert!(mpi_prefix().join(name).exists(), "{name}");
        assert!(!farside_tests::prefix().join(name).exists(), "{name}");
    }
}
