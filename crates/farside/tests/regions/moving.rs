//! Private memory moves into shared memory and back, and the program cannot tell.

use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use farside::testing::Job;
use farside_core::Atomic;

use crate::{barrier, fill, run, trade};

fn page() -> usize {
    rustix::param::page_size()
}

fn map(len: usize, sharing: i32) -> &'static mut [u8] {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let start = unsafe {
        libc::mmap(
            null_mut(),
            len,
            access,
            sharing | libc::MAP_ANONYMOUS,
            -1,
            0,
        )
    };
    assert_ne!(start, libc::MAP_FAILED);
    unsafe { std::slice::from_raw_parts_mut(start.cast(), len) }
}

/// For each page: `s` if it is shared, and `p` if it is private.
fn sharing(memory: &[u8]) -> String {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let area = |line: &str| {
        let words: Vec<_> = line.splitn(3, [' ', '-']).collect();
        let [start, end] = [0, 1].map(|index| usize::from_str_radix(words[index], 16).unwrap());
        (start..end, words[2].chars().nth(3).unwrap())
    };
    let areas: Vec<(Range<usize>, char)> = maps.lines().map(area).collect();
    let of_page = |page: &[u8]| {
        areas
            .iter()
            .find(|area| area.0.contains(&page.as_ptr().addr()))
            .unwrap()
            .1
    };
    memory.chunks(page()).map(of_page).collect()
}

#[test]
fn regions_that_overlap_or_share_a_page_keep_it_until_the_last_is_withdrawn() {
    run(Job::new(2), |runtime| {
        let memory = map(6 * page(), libc::MAP_PRIVATE);
        memory.fill(9);
        let half_pages = |range: Range<usize>| range.start * page() / 2..range.end * page() / 2;
        let ranges = [1..5, 5..9, 3..7].map(half_pages);
        let [first, second, third] = ranges
            .clone()
            .map(|range| trade(runtime, &raw mut memory[range.start], range.len()));
        assert_eq!(sharing(memory), "sssssp");
        let mut expected = memory.to_vec();
        let mut write =
            |(_, region): &(_, farside_core::exposure::PeerRegion), index: usize, byte| {
                assert!(region.pointer().is_some());
                fill(region, byte).unwrap();
                expected[ranges[index].clone()].fill(byte);
                barrier(runtime);
            };
        write(&first, 0, 1);
        drop(first);
        assert_eq!(sharing(memory), "pssssp");
        write(&second, 1, 2);
        drop(second);
        assert_eq!(sharing(memory), "pssspp");
        write(&third, 2, 3);
        drop(third);
        assert_eq!(sharing(memory), "pppppp");
        assert!(memory == expected);
    });
}

#[test]
fn threads_that_write_beside_a_region_lose_nothing() {
    run(Job::new(2), |runtime| {
        let memory = map(40 * page(), libc::MAP_PRIVATE);
        let word = |offset: usize| unsafe {
            AtomicU64::from_ptr(memory.as_ptr().add(offset).cast_mut().cast())
        };
        let stop = AtomicBool::new(false);
        let count = |offset| {
            let mut count = 0;
            while !stop.load(Relaxed) {
                assert_eq!(word(offset).swap(count + 1, Relaxed), count);
                count += 1;
                if count % 2000 == 0 {
                    std::thread::yield_now();
                }
            }
        };
        let moves = std::thread::scope(|threads| {
            for offset in [0, memory.len() - 8] {
                threads.spawn(move || count(offset));
            }
            let round = |_: &usize| {
                let (_mine, theirs) = trade(runtime, word(8).as_ptr(), memory.len() - 16);
                theirs.atomic(0, Atomic::Add(1u64)).unwrap();
                barrier(runtime);
                theirs.pointer().is_some()
            };
            let moves = (0..40).filter(round).count();
            stop.store(true, Relaxed);
            moves
        });
        assert!(moves >= 20, "only {moves} of 40 regions moved");
        assert_eq!(
            (word(8).load(Relaxed), sharing(memory)),
            (40, "p".repeat(40))
        );
    });
}

#[test]
fn a_forked_child_has_its_own_copy_as_of_the_fork() {
    run(Job::new(2), |runtime| {
        // Small blocks, so that the allocator's records share the region's pages.
        let mut blocks: Vec<_> = (0..400).map(|_| Box::new([1u8; 64])).collect();
        let block = blocks[399].as_mut_ptr();
        let (_mine, theirs) = trade(runtime, block, 64);
        assert!(theirs.pointer().is_some());
        let fresh = runtime.allocate_shared(1 << 20, 1).unwrap();
        unsafe { fresh.as_ptr().write(1) };

        let child = unsafe { libc::fork() };
        if child == 0 {
            std::thread::sleep(Duration::from_millis(20));
            let is_unchanged = unsafe { block.read_volatile() } == 1;
            blocks.iter_mut().for_each(|block| **block = [2; 64]);
            unsafe { fresh.as_ptr().write_volatile(2) };
            let is_outside = fill(&theirs, 2).is_err();
            drop(blocks);
            unsafe { libc::_exit(i32::from(!(is_unchanged && is_outside))) };
        }
        unsafe { block.write_volatile(3) };
        let mut status = -1;
        unsafe { libc::waitpid(child, &mut status, 0) };
        assert_eq!((status, unsafe { fresh.as_ptr().read_volatile() }), (0, 1));
        barrier(runtime);
        assert!(blocks[..399].iter().all(|block| **block == [1; 64]) && blocks[399][..2] == [3, 1]);
        barrier(runtime);
        fill(&theirs, 4).unwrap();
        barrier(runtime);
        assert_eq!(unsafe { block.read_volatile() }, 4);
    });
}

#[test]
fn memory_that_was_given_back_behaves_as_private_memory_again() {
    run(Job::new(2), |runtime| {
        let resident = || {
            let statm = std::fs::read_to_string("/proc/self/statm").unwrap();
            statm.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * page()
        };
        let (memory, before) = (map(256 << 20, libc::MAP_PRIVATE), resident());
        let (start, len) = (memory.as_mut_ptr(), memory.len());
        memory[len / 2] = 1;
        let (mine, theirs) = trade(runtime, start, len);
        assert_eq!(theirs.atomic(len / 2, Atomic::Add(1u8)).unwrap(), 1);
        theirs.atomic_post(0, Atomic::Set(7u8)).unwrap();
        assert!(
            theirs.pointer().is_some() && resident() < before + len / 8,
            "untouched pages stay so"
        );
        barrier(runtime);
        drop(mine);
        assert!(resident() < before + len / 8);
        unsafe {
            assert_eq!([start.read(), start.add(len / 2).read()], [7, 2]);
            libc::madvise(start.cast(), page(), libc::MADV_DONTNEED);
            assert_eq!(start.read_volatile(), 0);
        }
    });
}

#[test]
fn memory_that_the_program_replaced_or_resized_early_keeps_its_contents() {
    run(Job::new(2), |runtime| {
        let [replaced, resized] = [0; 2].map(|_| map(2 * page(), libc::MAP_PRIVATE).as_mut_ptr());
        let regions = [replaced, resized].map(|start| trade(runtime, start, 2 * page()));
        regions
            .iter()
            .for_each(|(_, theirs)| fill(theirs, 1).unwrap());
        barrier(runtime);
        let (access, flags) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_FIXED,
        );
        let elsewhere = map(4 * page(), libc::MAP_PRIVATE);
        unsafe {
            libc::mmap(replaced.cast(), 2 * page(), access, flags, -1, 0);
            replaced.write(2);
            libc::mremap(
                resized.cast(),
                2 * page(),
                2 * page(),
                libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED,
                elsewhere.as_mut_ptr(),
            );
        }
        drop(regions);
        let replaced = unsafe { std::slice::from_raw_parts(replaced, 2 * page()) };
        assert_eq!((replaced[0], &*sharing(replaced)), (2, "ss"));
        assert_eq!((elsewhere[page()], &*sharing(elsewhere)), (1, "pppp"));
    });
}

#[test]
fn what_must_not_move_is_served_instead() {
    let check = |runtime: &_, memory: &mut [u8]| {
        let before = sharing(memory);
        let (mine, theirs) = trade(runtime, memory.as_mut_ptr(), memory.len());
        assert!(theirs.pointer().is_none() && sharing(memory) == before);
        fill(&theirs, 5).unwrap();
        barrier(runtime);
        drop(mine);
        assert!(memory.iter().all(|&byte| byte == 5));
    };
    run(Job::new(2).env("FARSIDE_MOVE_MEMORY", "0"), |runtime| {
        check(runtime, map(page(), libc::MAP_PRIVATE))
    });
    run(Job::new(2), |runtime| {
        // Each has far more than a frame's worth of stack on both sides.
        let mut on_stack = [0; 300_000];
        check(runtime, &mut on_stack[100_000..200_000]);
        std::thread::scope(|threads| {
            threads
                .spawn(|| check(runtime, &mut on_stack[150_000..160_000]))
                .join()
                .unwrap()
        });
        check(runtime, map(page(), libc::MAP_SHARED));

        let locked = map(page(), libc::MAP_PRIVATE);
        assert_eq!(unsafe { libc::mlock(locked.as_ptr().cast(), page()) }, 0);
        check(runtime, locked);
        unsafe { libc::munlockall() };

        // A pause would cut this thread's wait short.
        let (reader, writer) = std::io::pipe().unwrap();
        let (sender, thread_id) = std::sync::mpsc::channel();
        let sleeper = std::thread::spawn(move || {
            sender.send(rustix::thread::gettid().as_raw_pid()).unwrap();
            rustix::event::poll(
                &mut [rustix::event::PollFd::new(
                    &reader,
                    rustix::event::PollFlags::IN,
                )],
                None,
            )
        });
        let waits_in = format!("/proc/self/task/{}/syscall", thread_id.recv().unwrap());
        while !std::fs::read_to_string(&waits_in)
            .unwrap()
            .starts_with(&format!("{} ", libc::SYS_ppoll))
        {
            std::thread::yield_now();
        }
        check(runtime, locked);
        drop(writer);
        assert_eq!(sleeper.join().unwrap(), Ok(1));
    });
}

#[test]
fn shared_memory_of_this_runtime_needs_no_move() {
    run(Job::new(2).env("FARSIDE_MOVE_MEMORY", "0"), |runtime| {
        let blocks = [100, 3 << 20].map(|len| runtime.allocate_shared(len, 8).unwrap());
        for start in [
            runtime.allocate(100, 8, true).unwrap(),
            blocks[0].as_ptr(),
            blocks[1].as_ptr(),
        ] {
            let (_mine, theirs) = trade(runtime, start.wrapping_add(1), 99);
            assert!(theirs.pointer().is_some());
            fill(&theirs, 6).unwrap();
            barrier(runtime);
            assert_eq!(unsafe { start.add(99).read_volatile() }, 6);
        }
        assert!(
            runtime.allocate_shared(1 << 46, 8).is_err()
                && runtime.allocate_shared(usize::MAX, 8).is_err()
        );
    });
}
