//! Knowing which folders have changed, by inotify. Where that can't be known, all of them have.

#![expect(clippy::disallowed_methods, reason = "the host's mounts are read from /proc")]

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::fs::fstatfs;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

/// A write through a memory map shows only as the file is closed.
const CHANGES: WatchFlags = WatchFlags::CREATE
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::MODIFY)
    .union(WatchFlags::CLOSE_WRITE)
    .union(WatchFlags::ATTRIB);

/// The file systems that only this kernel changes: ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS.
const LOCAL: [u32; 7] =
    [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0x2fc1_2fc1, 0xf2f5_2010];

/// Its time is a count of the changes that it has heard of.
#[derive(Default)]
pub(super) struct Watcher {
    /// With the process that made it: a forked one must not take its parent's events.
    inotify: Option<(OwnedFd, u32)>,
    now: u64,
    last_change: HashMap<i32, u64>,
    /// When something last happened that may have changed any folder.
    last_doubt: u64,
    mounts: Option<Vec<u8>>,
}

/// A watch on a folder, from the time when that was listed.
#[derive(Clone, Copy)]
pub(super) struct Watch {
    number: i32,
    since: u64,
}

impl Watcher {
    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn watch(&self, folder: &OwnedFd) -> Option<Watch> {
        let (inotify, _) = self.inotify.as_ref()?;
        fstatfs(folder).ok().filter(|system| LOCAL.contains(&(system.f_type as u32)))?;
        let number =
            inotify::add_watch(inotify, format!("/proc/self/fd/{}", folder.as_raw_fd()), CHANGES).ok()?;
        Some(Watch { number, since: self.now })
    }

    pub fn is_quiet(&self, watch: Option<Watch>) -> bool {
        watch.is_some_and(|Watch { number, since }| {
            self.last_doubt <= since && self.last_change.get(&number).is_none_or(|&time| time <= since)
        })
    }

    pub fn distrust_all(&mut self) {
        self.now += 1;
        self.last_doubt = self.now;
        self.last_change.clear();
    }

    /// Takes in the events so far.
    pub fn catch_up(&mut self) {
        let process = std::process::id();
        if self.inotify.as_ref().is_none_or(|(_, owner)| *owner != process) {
            let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK);
            self.inotify = inotify.ok().map(|inotify| (inotify, process));
            self.distrust_all();
        }
        // Mounting something on a folder sends no event.
        let mounts = std::fs::read("/proc/self/mountinfo").ok();
        if self.read_events().is_none() || mounts.is_none() || mounts != self.mounts {
            self.mounts = mounts;
            self.distrust_all();
        }
    }

    /// Fails if events were lost.
    fn read_events(&mut self) -> Option<()> {
        /// More than the kernel's queue holds, so that a busy writer can't keep this going.
        const MOST: usize = 1 << 16;
        let mut buffer = vec![MaybeUninit::uninit(); 1 << 16];
        let (mut events, mut whole) = (inotify::Reader::new(&self.inotify.as_ref()?.0, &mut buffer), true);
        for _ in 0..MOST {
            match events.next() {
                Ok(event) => {
                    whole &= !event.events().contains(ReadFlags::QUEUE_OVERFLOW);
                    self.now += 1;
                    self.last_change.insert(event.wd(), self.now);
                }
                Err(error) => return (whole && error == Errno::AGAIN).then_some(()),
            }
        }
        None
    }
}
