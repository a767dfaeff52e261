//! Under `FARSIDE_CHECK`, the mistakes that types cannot rule out are named with their lines.

use farside::testing::Job;
use farside::window::Lock;

fn strict(nodes: usize) -> Job {
    Job::new(2).nodes(nodes).env("FARSIDE_CHECK", "strict")
}

#[test]
fn a_race_names_the_array_and_both_calls() {
    let (file, line) = (file!(), line!() + 10);
    let expected = format!(
        "PEs 0 and 1 race on 4 bytes at offset 8 of a block of 16 bytes on PE 1\n  \
         PE 0 writes in Shared::write at {file}:{}\n  PE 1 reads in Shared::get at {file}:{}\n  \
         the block was allocated by World::array at {file}:{line}",
        line + 3,
        line + 4,
    );
    for nodes in [1, 2] {
        strict(nodes).run_failing(&expected, |world| {
            let mut array = world.array::<u32>(4)?;
            let shared = array.shared(world);
            match world.pe() {
                0 => shared.write(1, 2, 7),
                _ => shared.get(1, 0, &mut [0; 4]),
            }
            Ok(())
        });
    }
}

#[test]
fn a_race_in_a_window_is_found() {
    strict(1).run_failing("PE 1 writes in Epoch::write at", |world| {
        world.window(&mut [0u8; 4], |window| {
            window.lock(0, Lock::Shared, |epoch| epoch.write(0, 1, 7));
        })?;
        Ok(())
    });
}

#[test]
fn elements_of_one_size_and_different_types_are_caught_with_both_lines() {
    let (file, line) = (file!(), line!() + 8);
    let expected = format!(
        "PE 0 has elements of type u32, but PE 1 has elements of type f32\n  \
         PE 0 is in Team::broadcast at {file}:{line}\n  PE 1 is in Team::broadcast at {file}:{}",
        line + 1,
    );
    strict(2).run_failing(&expected, |world| {
        match world.pe() {
            0 => assert_eq!(world.broadcast(0, 1u32), 1),
            _ => assert_eq!(world.broadcast(0, 0f32), 1.0),
        }
        Ok(())
    });
}

#[test]
fn locks_and_waits_order_accesses() {
    for nodes in [1, 2] {
        strict(nodes).run(|world| {
            let (locks, done) = (world.locks(1)?, world.atomics::<u8>(1)?);
            let mut total = world.array::<usize>(1)?;
            let shared = total.shared(world);
            for _ in 0..20 {
                let _guard = locks.lock(0);
                shared.write(0, 0, shared.read(0, 0) + 1);
            }
            done.store(1 - world.pe(), 0, 1);
            done.wait_until(0, |done| done == 1);
            assert_eq!(shared.read(0, 0), 40);
            Ok(())
        });
    }
}

#[test]
fn a_message_in_an_inbox_orders_what_its_sender_had_completed() {
    for nodes in [1, 2] {
        strict(nodes).run(|world| {
            let (mut array, inbox) = (world.array::<u32>(1)?, world.inbox::<u8>(1, 1)?);
            let shared = array.shared(world);
            if world.pe() == 0 {
                shared.write(1, 0, 7);
                world.quiet();
                inbox.send(1, &[1]);
            } else {
                drop(inbox.recv());
                assert_eq!(shared.read(1, 0), 7);
            }
            Ok(())
        });
    }
}
