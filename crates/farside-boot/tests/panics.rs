//! The panic hook of the C libraries. It is the process's, so this test has a process to itself.

use std::fmt::Display;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

static HEARD: OnceLock<Sender<String>> = OnceLock::new();

fn fail(message: &dyn Display) -> ! {
    HEARD.get().unwrap().send(message.to_string()).unwrap();
    loop {
        std::thread::park();
    }
}

#[test]
fn a_panic_on_any_thread_is_reported_as_a_bug_with_its_place() {
    let (sender, messages) = mpsc::channel();
    HEARD.set(sender).unwrap();
    farside_boot::process::prepare(fail);
    std::thread::spawn(|| panic!("an index of {}", 7));
    let message = messages.recv_timeout(Duration::from_secs(60));
    // The hook cannot be replaced while it runs, so a failure must not panic.
    let words = ["internal error, a bug in farside", file!(), "an index of 7"];
    if !(message.as_ref()).is_ok_and(|text| words.iter().all(|word| text.contains(word))) {
        eprintln!("the hook said {message:?}");
        std::process::exit(1);
    }
}
