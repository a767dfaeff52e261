//! The lines that follow a failure's message, and say where in the program it lies.

use std::cell::RefCell;
use std::fmt::Display;

use super::Checker;
use crate::observe::{Call, current};

thread_local! {
    static NOTES: RefCell<Option<Notes>> = const { RefCell::new(None) };
}

/// What is known of the failure that a call is about to have.
struct Notes {
    about: Option<Call>,
    lines: Vec<String>,
}

/// Keeps `lines` for the case that the current call ends the job. They follow the line that names it.
pub(super) fn note(pe: usize, lines: impl IntoIterator<Item = String>) {
    note_only(own_call(pe).into_iter().chain(lines));
}

/// As [`note`], where `lines` name the calls that matter.
pub(super) fn note_only(lines: impl IntoIterator<Item = String>) {
    let (about, lines) = (current(), lines.into_iter().collect());
    // A thread that is being destroyed has nowhere to keep them.
    let _ = NOTES.try_with(|notes| notes.replace(Some(Notes { about, lines })));
}

pub(super) fn own_call(pe: usize) -> Option<String> {
    current().map(|call| format!("PE {pe} is in {call}"))
}

/// The call that `pe` is in, and the notes on it. Each line starts with a line break.
pub(crate) fn appendix(pe: usize) -> String {
    match NOTES.try_with(RefCell::take) {
        Ok(Some(notes)) if notes.about == current() => indented(notes.lines),
        _ => indented(own_call(pe)),
    }
}

/// Each of `lines` after a line break.
pub(super) fn indented(lines: impl IntoIterator<Item = String>) -> String {
    let lines = lines.into_iter().map(|line| format!("\n  {line}"));
    lines.collect()
}

/// `1 byte`, `8 bytes`.
pub(super) fn bytes(count: usize) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

impl Checker<'_> {
    /// Ends the job over a mistake in the current call.
    #[cold]
    pub(super) fn fail(self, message: impl Display, notes: impl IntoIterator<Item = String>) -> ! {
        note(self.runtime.pe(), notes);
        match current() {
            Some(call) => self.runtime.fail(format_args!("{}: {message}", call.name)),
            None => self.runtime.fail(message),
        }
    }
}
