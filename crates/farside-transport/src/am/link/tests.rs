use proptest::prelude::*;

use super::*;
use crate::worker::MIN_MESSAGE;

/// One end, the frames on their way to it, and the offsets of the puts that it has applied.
#[derive(Default)]
struct End {
    link: Link,
    wire: Vec<Vec<u8>>,
    posted: usize,
    applied: Vec<usize>,
}

impl End {
    fn new(batch: usize, keeps_buffers: bool) -> Self {
        let limits = Limits {
            max_message: batch.max(MIN_MESSAGE),
            batch,
            is_costly: false,
        };
        Self {
            link: Link::new(limits, keeps_buffers),
            ..Self::default()
        }
    }

    fn deliver(&mut self, pick: usize) {
        let frame = self.wire.swap_remove(pick % self.wire.len());
        let (header, records) = Header::split(&frame).unwrap();
        let mut next = self.link.arrive(&header, records).then(|| records.to_vec());
        while let Some(records) = next {
            let mut rest = &records[..];
            while let Some((record, data)) = Record::decode(&mut rest) {
                match record {
                    Record::Put(to) => self.applied.push(to.offset),
                    Record::PutList(list) => {
                        let entries = data.chunks(PutList::LOW_HALF + usize::from(list.width));
                        self.applied.extend(entries.map(|entry| list.offset(entry)));
                    }
                    _ => {}
                }
            }
            next = self.link.next_early();
        }
    }

    fn transmit(&mut self, to: &mut End, mut capacity: usize) {
        let longest = self.link.limits.max_message;
        let send = |frame: &[u8]| {
            assert!(frame.len() <= longest);
            let accepts = capacity > 0;
            if accepts {
                capacity -= 1;
                to.wire.push(frame.to_vec());
            }
            Ok::<_, ()>(accepts)
        };
        self.link.transmit(Source::new(0, 0), send).unwrap();
    }
}

#[test]
fn an_acknowledgement_that_can_wait_joins_an_answer_or_leaves_at_the_second_chance() {
    for answers in [false, true] {
        let (mut origin, mut target) = (End::new(MIN_MESSAGE, false), End::new(MIN_MESSAGE, false));
        origin.link.append_slice(
            Record::Put(Address {
                region: 0,
                offset: 0,
            }),
            &[7],
        );
        origin.link.urge_without_ack();
        origin.transmit(&mut target, 1);
        target.deliver(0);
        target.transmit(&mut origin, 9);
        assert!(origin.wire.is_empty() && target.link.has_unsent());
        if answers {
            target.link.append_slice(Record::Reply, &[]);
            target.link.urge();
        }
        target.transmit(&mut origin, 9);
        origin.deliver(0);
        assert!(origin.wire.is_empty() && origin.link.is_acknowledged(origin.link.last_write()));
    }
}

#[test]
fn in_a_ping_pong_of_puts_each_answer_carries_the_acknowledgement() {
    let mut ends = [(); 2].map(|()| End::new(MIN_MESSAGE, false));
    ends.iter_mut()
        .for_each(|end| end.link.limits.is_costly = true);
    let [origin, target] = &mut ends;
    let put = Record::Put(Address {
        region: 0,
        offset: 0,
    });
    origin.link.append_slice(put, &[7]);
    origin.link.urge();
    origin.transmit(target, 9);
    target.deliver(0);
    target.link.delay_ack();
    target.transmit(origin, 9);
    target.link.append_slice(put, &[7]);
    target.link.urge();
    target.transmit(origin, 9);
    origin.deliver(0);
    assert!(origin.wire.is_empty() && origin.link.is_acknowledged(origin.link.last_write()));
    // With no answer, it leaves in the next turn.
    origin.link.delay_ack();
    (0..2).for_each(|_| origin.transmit(target, 9));
    target.deliver(0);
    assert!(target.link.is_acknowledged(target.link.last_write()));
}

proptest! {
    #![proptest_config(farside_os::repeatable!(100))]

    #[test]
    fn writes_apply_once_and_in_order_on_a_transport_that_reorders_and_refuses(
        steps in prop::collection::vec((any::<bool>(), 0..10u8, 0..10_000usize), 1..1500)
    ) {
        let (mut left, mut right) = (End::new(4096, false), End::new(2 * MIN_MESSAGE, true));
        for (side, action, number) in steps {
            let (me, other) = if side { (&mut left, &mut right) } else { (&mut right, &mut left) };
            match action {
                0..=3 if me.link.has_room() => {
                    me.link.append_slice(Record::Put(Address { region: 0, offset: me.posted }), &vec![7; number % MAX_DATA]);
                    me.posted += 1;
                }
                4 if number % 2 == 0 => me.link.urge(),
                4 => me.link.urge_without_ack(),
                5..=7 => me.transmit(other, number % 4),
                8 if !me.wire.is_empty() => me.deliver(number),
                9 => for _ in 0..number % 1000 {
                    let to = Address { region: number as u32 % 2, offset: me.posted };
                    // SAFETY: the source has the most bytes that are asked for.
                    let joined = unsafe { me.link.try_put(to, [7; 8].as_ptr(), [4, 8, 5][number % 3]) };
                    me.posted += usize::from(joined.is_some());
                },
                _ => {}
            }
            prop_assert!(me.link.sent - me.link.acknowledged <= WINDOW && me.link.backlog.len() <= BACKLOG + 1);
            prop_assert!(!me.link.is_acknowledged(me.link.last_write()) || other.applied.len() == me.posted);
        }
        // One of these rounds is for an acknowledgement that can wait.
        for _ in 0..5 {
            for (me, other) in [(&mut left, &mut right)] {
                me.link.urge();
                other.link.urge();
                me.transmit(other, usize::MAX);
                other.transmit(me, usize::MAX);
                for end in [me, other] {
                    while !end.wire.is_empty() {
                        end.deliver(1);
                    }
                }
            }
        }
        for (me, other) in [(&left, &right), (&right, &left)] {
            prop_assert!(me.link.is_acknowledged(me.link.last_write()));
            prop_assert_eq!(&other.applied, &(0..me.posted).collect::<Vec<_>>());
        }
    }
}
