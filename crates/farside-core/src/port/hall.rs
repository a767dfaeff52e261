//! A few words of each PE's that its neighbours can find, and memory that lasts while any may look.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};

use super::lane::Line;
use crate::memory::Workspace;
use crate::sync::lock_ignoring_poison as lock;
use crate::{Result, Runtime, Tag};

type Word = Line<AtomicUsize>;

pub(super) struct Hall {
    runtime: Arc<Runtime>,
    /// Each PE's words here, or 0. The count of neighbours that have yet to close comes before.
    words: Box<[usize]>,
    len: usize,
    kept: Mutex<Vec<Box<dyn Send>>>,
}

/// The memory of a hall that this PE has closed.
pub(super) struct Remains {
    users: usize,
    _kept: Vec<Box<dyn Send>>,
}

/// One PE's words, valid while the hall is open.
#[derive(Clone, Copy)]
pub(super) struct Words(usize);

impl Hall {
    /// Makes `len` words of zero on each PE. Collective over the world.
    pub fn open(runtime: &Arc<Runtime>, len: usize) -> Result<Self> {
        let (job, node) = (&runtime.job, &runtime.node);
        job.check_member()?;
        let block: Workspace = node.workspace((1 + len) * size_of::<Word>())?;
        // SAFETY: the block fits the words, is aligned for them, and is ours alone so far.
        unsafe {
            block.as_ptr().write_bytes(0, (1 + len) * size_of::<Word>());
            block.as_ptr().cast::<usize>().write(job.neighbours.len());
        }
        let mine = block.offset().to_ne_bytes();
        let all = runtime.gather_bytes(runtime.world(), Tag::concat(mine.len()), &mine)?;
        // Every PE has come this far, and so has closed the halls that it meant to.
        drop(runtime.engine.in_intake(|intake| intake.bury(None)));
        let mut words = vec![0; job.n_pes].into_boxed_slice();
        for &pe in &job.neighbours {
            let offset = usize::from_ne_bytes(all.as_chunks().0[pe]);
            words[pe] = node.at(offset) as usize + size_of::<Word>();
        }
        Ok(Self {
            runtime: Arc::clone(runtime),
            words,
            len,
            kept: Mutex::new(vec![Box::new(block)]),
        })
    }

    /// Word `index` of `pe`, if that is a neighbour.
    #[inline(always)]
    pub fn word(&self, pe: usize, index: usize) -> Option<&AtomicUsize> {
        let first = self.words[pe];
        // SAFETY: the neighbour keeps its words until we have closed.
        (first != 0 && index < self.len).then(|| unsafe { Words(first).at(index) })
    }

    /// The address of the cache line that such a word starts, all of which starts as zeros.
    pub fn line(&self, pe: usize, index: usize) -> Option<usize> {
        self.word(pe, index)
            .map(|_| self.words[pe] + index * size_of::<Word>())
    }

    #[inline(always)]
    pub fn own_word(&self, index: usize) -> &AtomicUsize {
        let word = self.word(self.runtime.pe(), index);
        word.expect("a PE is its own neighbour")
    }

    pub fn words(&self) -> Words {
        Words(self.words[self.runtime.pe()])
    }

    /// Those of `pe`, if that is a neighbour.
    #[inline(always)]
    pub fn words_of(&self, pe: usize) -> Option<Words> {
        self.word(pe, 0).map(|_| Words(self.words[pe]))
    }

    /// Keeps `memory` until every neighbour has closed.
    pub fn keep(&self, memory: impl Send + 'static) {
        lock(&self.kept).push(Box::new(memory));
    }
}

impl Drop for Hall {
    fn drop(&mut self) {
        if self.runtime.is_forked() {
            return;
        }
        let users = |first: usize| first - size_of::<Word>();
        for &first in self.words.iter().filter(|&&first| first != 0) {
            // SAFETY: the neighbour keeps the count until it is zero.
            unsafe { Words(users(first)).at(0) }.fetch_sub(1, Release);
        }
        let remains = Remains {
            users: users(self.words().0),
            _kept: std::mem::take(&mut lock(&self.kept)),
        };
        drop(
            self.runtime
                .engine
                .in_intake(|intake| intake.bury(Some(remains))),
        );
    }
}

impl Remains {
    pub fn is_unused(&self) -> bool {
        // SAFETY: the count lies in the memory that this keeps.
        unsafe { Words(self.users).at(0) }.load(Acquire) == 0
    }
}

impl Words {
    /// # Safety
    /// The word exists for `'a`.
    #[inline(always)]
    pub unsafe fn at<'a>(self, index: usize) -> &'a AtomicUsize {
        // SAFETY: the caller's duty.
        unsafe { &(*(self.0 as *const Word).add(index)).0 }
    }
}
