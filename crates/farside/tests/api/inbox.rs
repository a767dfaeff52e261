use std::collections::BTreeSet;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use farside::ErrorKind;

use crate::{everywhere, neighbours};

/// Polls only when woken, so a lost wake-up hangs. Also returns the number of polls.
fn block_on<T>(future: impl Future<Output = T>) -> (T, usize) {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (mut future, mut polls) = (pin!(future), 0);
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    loop {
        polls += 1;
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return (value, polls),
            Poll::Pending => thread::park(),
        }
    }
}

#[test]
fn messages_of_every_size_arrive_whole_and_in_each_threads_order() {
    const LENS: [usize; 6] = [1, 2, 13, 14, 1500, 9000];
    const EACH: usize = 60;
    everywhere(|world| {
        let (inbox, n_pes) = (&world.inbox::<u64>(2, 9000)?, world.n_pes());
        let message = |stream: usize, number: usize| {
            let words =
                (0..LENS[number % LENS.len()]).map(move |i| (stream + 2 * (number + i)) as u64);
            words.collect::<Vec<_>>()
        };
        thread::scope(|scope| {
            for stream in 0..2 {
                scope.spawn(move || {
                    for number in 0..EACH {
                        (0..n_pes).for_each(|pe| inbox.send(pe, &message(stream, number)));
                    }
                });
            }
            let mut next = vec![[0; 2]; n_pes];
            for _ in 0..2 * EACH * n_pes {
                let got = inbox.recv();
                let stream = got[0] as usize % 2;
                assert_eq!(*got, message(stream, next[got.source()][stream]));
                next[got.source()][stream] += 1;
            }
        });
        world.barrier();
        assert!(inbox.try_recv().is_none());
        Ok(())
    });
}

#[test]
fn a_slot_is_not_written_again_until_its_message_is_dropped() {
    everywhere(|world| {
        let (inbox, (_, right)) = (world.inbox::<u8>(2, 1)?, neighbours(world));
        drop([inbox.credit(right), inbox.credit(right)]);
        inbox.send(right, &[1]);
        inbox.send(right, &[]);
        let (first, second) = (inbox.recv(), inbox.recv());
        world.barrier();
        assert!(inbox.try_credit(right).is_none() && second.is_empty());
        world.barrier();
        drop(second);
        for value in 2..20 {
            inbox.send(right, &[value]);
            assert_eq!([*inbox.recv().first().unwrap(), first[0]], [value, 1]);
        }
        Ok(())
    });
}

#[test]
fn completions_hand_their_buffers_back_when_polled_waited_for_or_awaited() {
    everywhere(|world| {
        let (inbox, (left, right)) = (world.inbox::<u32>(3, 100_000)?, neighbours(world));
        let post = |value| inbox.credit(right).post(vec![value; 100_000]);
        let (mut polled, waited, awaited) = (post(0), post(1), post(2));
        while !polled.is_complete() {}
        let buffers = [polled.wait(), waited.wait(), block_on(awaited).0];
        world.barrier();
        for (value, buffer) in (0..).zip(buffers) {
            let message = inbox.recv();
            assert!(buffer == [value; 100_000] && *message == buffer && message.source() == left);
        }
        Ok(())
    });
}

#[test]
fn a_task_sleeps_until_its_message_or_its_credit_comes() {
    everywhere(|world| {
        let (inbox, (_, right)) = (world.inbox::<u8>(1, 1)?, neighbours(world));
        thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(Duration::from_millis(30));
                for value in 0..50 {
                    block_on(inbox.credit_async(right)).0.send(&[value]);
                }
            });
            for value in 0..50 {
                // Each credit that returns to the other thread may wake this task too.
                let (message, polls) = block_on(inbox.recv_async());
                assert!(
                    *message == [value] && polls < 400,
                    "{message:?} after {polls} polls"
                );
            }
        });
        Ok(())
    });
}

#[test]
fn messages_to_a_dropped_inbox_are_lost_and_harm_no_later_one() {
    everywhere(|world| {
        let right = neighbours(world).1;
        for round in 0..8 {
            let inbox = world.inbox::<u64>(3, 8000)?;
            inbox.send(right, &[round]);
            assert_eq!(*inbox.recv(), [round]);
            let kept = (world.pe() == 0).then_some(inbox);
            world.barrier();
            for (inbox, len) in kept.iter().flat_map(|inbox| [(inbox, 1), (inbox, 8000)]) {
                inbox.send(world.n_pes() - 1, &vec![99; len]);
            }
        }
        Ok(())
    });
}

#[test]
fn a_dropped_inboxs_memory_is_used_again_whichever_pe_drops_first() {
    const ROUNDS: usize = 24;
    crate::unchecked(3).run(|world| {
        let mut places = BTreeSet::new();
        for round in 0..ROUNDS {
            let inbox = world.inbox::<u8>(1, 1 << 20)?;
            inbox.send(world.pe(), &[7; 1000]);
            places.insert(inbox.recv().as_ptr());
            let mut inbox = Some(inbox);
            for turn in round..round + world.n_pes() {
                inbox.take_if(|_| turn % world.n_pes() == world.pe());
                world.barrier();
            }
        }
        assert!(places.len() <= 3, "{places:?}");
        Ok(())
    });
}

#[test]
fn impossible_inboxes_are_errors_on_every_pe() {
    everywhere(|world| {
        let kind = |slots, len| world.inbox::<u64>(slots, len).unwrap_err().kind();
        assert_eq!(kind(0, 1), ErrorKind::InvalidArgument);
        assert_eq!(kind(4, usize::MAX), ErrorKind::OutOfMemory);
        if world.n_pes() > 1 {
            assert_eq!(kind(1, world.pe()), ErrorKind::InvalidArgument);
        }
        Ok(())
    });
}
