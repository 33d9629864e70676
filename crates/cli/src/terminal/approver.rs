//! Asks the person at the terminal.
//!
//! A script can print words that look like this prompt, but an answer to those goes nowhere: input
//! is read only once the real question is up, and whatever was typed before that is discarded.

use std::io::{self, IsTerminal};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{QueueSelector, tcflush};
use tidegate::{Answer, Approver, Cancellation, Question};

use super::{Console, Style, has_colour, say_styled};

const CHOICES: &str = "Allow? [y] yes  [n] no";
const WIDER: &str = "  [a] yes to the like for this run  [r] yes, and remember these values";
const POLL: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

pub struct TerminalApprover {
    console: Console,
    can_suspend: bool,
}

impl TerminalApprover {
    /// `None` unless somebody can both see a question and answer it.
    pub fn new(console: &Console, can_suspend: bool) -> Option<Self> {
        let attended = io::stdin().is_terminal() && io::stderr().is_terminal();
        attended.then(|| Self { console: console.clone(), can_suspend })
    }

    fn ask(&self, question: &Question, cancellation: &Cancellation) -> Answer {
        let colour = has_colour(&io::stderr());
        if tcflush(io::stdin(), QueueSelector::IFlush).is_err() {
            return Answer::Deny;
        }
        say_styled(&format!("{} {question}\n", Style::Yellow.paint("approval needed:", colour)));
        // A long argument can scroll the heading away, or be padded to look like one when it wraps.
        if let Some(heading) = question.to_string().lines().next().filter(|_| is_long(question)) {
            say_styled(&format!("{} {heading}\n", Style::Yellow.paint("in short:", colour)));
        }
        let later = if self.can_suspend { "  [l] later" } else { "" };
        let wider = if question.can_remember() { WIDER } else { "" };
        loop {
            let left = cancellation
                .remaining()
                .map_or(String::new(), |left| format!(" ({} s left)", left.as_secs()));
            say_styled(&format!("{}{left}: ", Style::Bold.paint(format!("{CHOICES}{wider}{later}"), colour)));
            let Some(line) = read_line(cancellation) else {
                say_styled("\n");
                return Answer::Deny;
            };
            match line.trim().to_lowercase().as_str() {
                "y" | "yes" => return Answer::Approve,
                "a" | "all" if question.can_remember() => return Answer::ApproveAlike,
                "r" | "remember" if question.can_remember() => return Answer::ApproveAndRemember,
                "n" | "no" | "" => return Answer::Deny,
                "l" | "later" if self.can_suspend => return Answer::Suspend,
                _ => {}
            }
        }
    }
}

impl Approver for TerminalApprover {
    fn approve(&self, question: &Question, cancellation: &Cancellation) -> Answer {
        self.console.pause();
        let answer = self.ask(question, cancellation);
        // After a cancel the run is over, and the screen is no longer this thread's to draw on.
        if !cancellation.is_cancelled() {
            self.console.resume();
        }
        answer
    }

    fn name(&self) -> &str {
        "terminal"
    }
}

fn is_long(question: &Question) -> bool {
    let text = question.to_string();
    text.len() > 600 || text.lines().count() > 12
}

/// Polls, so that a question that has expired doesn't go on to swallow the REPL's next line.
fn read_line(cancellation: &Cancellation) -> Option<String> {
    let stdin = io::stdin();
    loop {
        let ready = poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&POLL));
        match ready {
            _ if cancellation.is_cancelled() => return None,
            Ok(0) | Err(rustix::io::Errno::INTR) => {}
            Err(_) => return None,
            Ok(_) => {
                let mut line = [0; 4096];
                let length = rustix::io::read(&stdin, &mut line).ok().filter(|length| *length > 0)?;
                return Some(String::from_utf8_lossy(&line[..length]).into_owned());
            }
        }
    }
}
