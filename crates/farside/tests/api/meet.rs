//! Jobs with no launcher. The PEs of a launched job stand in for a framework's processes.

use std::net::TcpListener;
use std::time::Duration;

use farside::meet::{Meeting, UniqueId};
use farside::testing::Job;
use farside::{ErrorKind, op};

fn processes(count: usize) -> Job {
    Job::new(count).env("SHMEM_UID_SESSION_ID", "127.0.0.1:0")
}

#[test]
fn processes_meet_by_allgather_and_again_by_id() {
    processes(3).run(|outer| {
        let pe = 2 - outer.pe();
        let meeting = Meeting::by_allgather(pe, 3, |mine, all| {
            let mut parts = outer.all_gather(<[u8; 60]>::try_from(mine)?);
            parts.reverse();
            all.copy_from_slice(parts.as_flattened());
            Ok(())
        })?;
        assert_eq!(
            meeting.run(|world| Ok(world.all_gather(outer.pe())))?,
            [2, 1, 0]
        );

        let id = UniqueId::from_bytes(&outer.all_gather(UniqueId::new()?.to_bytes())[0])?;
        let sum = Meeting::by_id(pe, 3, &id).run(|world| Ok(world.reduce(1, op::Sum)))?;
        assert_eq!(sum, 3);
        Ok(())
    });
}

#[test]
fn processes_meet_at_an_address() {
    processes(3).run(|outer| {
        // No other test listens on this part of loopback, so the port stays free.
        let port = TcpListener::bind("127.0.0.77:0")?.local_addr()?.port();
        let address = format!("tcp://127.0.0.77:{}", outer.all_gather(port)[0]);
        let meeting = Meeting::at_without_tls(2 - outer.pe(), 3, &address);
        assert_eq!(
            meeting.run(|world| Ok(world.all_gather(outer.pe())))?,
            [2, 1, 0]
        );
        Ok(())
    });
}

#[test]
fn a_meeting_that_fails_is_an_error_that_names_the_cause() {
    processes(1).run(|_| {
        let lonely = Meeting::by_id(0, 2, &UniqueId::new()?).timeout(Duration::from_millis(100));
        for (meeting, cause) in [
            (lonely, "PE 1 did not arrive"),
            (
                Meeting::by_id(0, 1 << 31, &UniqueId::new()?),
                "at most 16777216 PEs",
            ),
            (Meeting::at_without_tls(0, 1, "nowhere"), "tcp://HOST:PORT"),
        ] {
            let error = meeting.run(|_| Ok(())).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Start);
            assert!(error.to_string().contains(cause), "{error}");
        }
        assert!(UniqueId::from_bytes(&[0; 60]).is_err());
        Ok(())
    });
}
