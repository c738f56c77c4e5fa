//! The halves of a watcher in every order of their uses of the queues, which `loom` goes through.
//!
//! That covers an interrupt at any point of a task, and two cores. It takes each use as one step, which
//! is what heapless promises; the compiler sees to it that the halves share nothing else but counts.

use std::cell::RefCell;
pub use std::sync::atomic::Ordering::SeqCst;

use loom::sync::Arc;
use loom::sync::atomic::AtomicUsize;

use super::{BACKLOG, Link, Note, Pieces};
use crate::live::{Event, Kind, Phase, Settings, Watcher};

thread_local! {
    /// Both of loom's threads change it, so it tries them in either order there.
    pub static TURNS: RefCell<Option<Arc<AtomicUsize>>> = const { RefCell::new(None) };
}

/// Runs `test` once for each order.
fn in_every_order(test: fn()) -> usize {
    let orders = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let count = orders.clone();
    loom::model(move || {
        count.fetch_add(1, SeqCst);
        spawn(test).join().unwrap();
    });
    orders.load(SeqCst)
}

fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> loom::thread::JoinHandle<T> {
    loom::thread::Builder::new().stack_size(1 << 16).spawn(work).unwrap()
}

fn side_by_side<A: Send + 'static, B>(
    one: impl FnOnce() -> A + Send + 'static,
    other: impl FnOnce() -> B,
) -> (A, B) {
    TURNS.set(Some(Arc::default()));
    let (one, other) = (spawn(one), other());
    let one = one.join().unwrap();
    TURNS.set(None);
    (one, other)
}

fn leaked<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

#[test]
fn what_a_full_queue_loses_becomes_a_gap_and_no_payload_is_torn() {
    let orders = in_every_order(|| {
        let (_, mut near, mut far) = leaked(Link::new()).open().unwrap();
        let mut send = move |time: u32, length| {
            near.send(Note::Event(Event::new(0, time), Some(&vec![time as u8; length])))
        };
        let old = BACKLOG as u32 - 2;
        assert!((0..old).all(|time| send(time, 8)));

        let (mut pieces, mut seen) = (Pieces::NONE, Vec::new());
        let mut receive = |places| {
            for _ in 0..places {
                match far.receive(&mut pieces) {
                    Some(Note::Event(event, Some(bytes))) => {
                        assert_eq!(
                            bytes,
                            vec![event.time as u8; if event.time < old { 8 } else { 20 }]
                        );
                        seen.push(Some(event.time));
                    }
                    other => seen.extend(other.map(|_| None)),
                }
            }
        };
        let ((sent, mut send), ()) =
            side_by_side(move || ([send(old, 20), send(old + 1, 20)], send), || receive(4));
        receive(BACKLOG);
        assert!(send(old + 2, 20));
        receive(BACKLOG);

        let taken = old + sent.iter().take_while(|&&is_sent| is_sent).count() as u32;
        let gap = (taken < old + 2).then_some(None);
        assert_eq!(seen, Vec::from_iter((0..taken).map(Some).chain(gap).chain([Some(old + 2)])));
    });
    assert!(orders > 20, "{orders}");
}

#[test]
fn each_event_is_judged_by_one_whole_model_and_the_last_one_arrives() {
    const SETTINGS: Settings =
        Settings { one_in: 1, incidents: false, timing: false, ..Settings::bus(3) };
    let orders = in_every_order(|| {
        let watcher =
            leaked(Watcher::new(leaked([0; Watcher::memory_for(SETTINGS) / 4]), SETTINGS).unwrap());
        let spare = leaked([0; Link::memory_for(SETTINGS) / 4]);
        let (mut checker, mut trainer) = watcher.split(leaked(Link::new()), spare).unwrap();
        // A first model, which knows only key 1, is about to be made. The last will know key 2 too.
        (0..8).for_each(|_| assert_eq!(checker.push(Event::new(1, 0)), None));
        trainer.step(1).unwrap();
        trainer.step(1).unwrap();
        trainer.step(1).unwrap();
        assert_eq!(trainer.status().models, 1);

        let interrupt = move || {
            ([2, 2].map(|key| (checker.push(Event::new(key, 0)), checker.is_watching())), checker)
        };
        let task = || {
            trainer.advance();
            (0..2).for_each(|_| _ = trainer.step(1).unwrap());
        };
        let ((verdicts, mut checker), ()) = side_by_side(interrupt, task);
        while trainer.step(1).unwrap() {}
        let knows_2 = trainer.model().unwrap().keys().any(|key| key == 2);
        for (alarm, was_last) in verdicts {
            assert_eq!(
                alarm.map(|alarm| alarm.kind),
                (!was_last || !knows_2).then_some(Kind::Unknown)
            );
        }
        assert!(checker.push(Event::new(1, 0)).is_none() && checker.is_watching());
        let status = trainer.status();
        assert_eq!(
            (status.phase, status.models, status.events, status.skipped),
            (Phase::Watching, 2, 11, 0)
        );
    });
    assert!(orders > 100, "{orders}");
}
