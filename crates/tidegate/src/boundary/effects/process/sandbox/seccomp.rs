//! The system calls that reach past namespaces.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// The host's key rings are inherited, io_uring would go around this filter, and the rest open large
/// parts of the kernel that a build has no use for.
const REFUSED: &[libc::c_long] = &[
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_io_uring_setup,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_ptrace,
];

/// On x86-64 a call with this bit set is the same call under another number.
const X32: i64 = 0x4000_0000;

/// The filter, in the form that bubblewrap loads.
#[allow(clippy::useless_conversion, reason = "a call's number is narrower on some systems")]
pub(super) fn program() -> Result<Vec<u8>, BackendError> {
    let mut rules: BTreeMap<i64, _> = REFUSED.iter().map(|&call| (call.into(), Vec::new())).collect();
    // A virtual machine's sockets to its host belong to no network namespace.
    let is_vsock =
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::AF_VSOCK as u64)?;
    rules.insert(libc::SYS_socket.into(), vec![SeccompRule::new(vec![is_vsock])?]);
    if cfg!(target_arch = "x86_64") {
        rules.extend(rules.clone().into_iter().map(|(call, rule)| (call | X32, rule)));
    }
    let refuse = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?;
    let mut bytes = Vec::new();
    for instruction in BpfProgram::try_from(filter)? {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    Ok(bytes)
}
