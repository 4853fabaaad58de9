"""The sandbox's seccomp filter, which blocks the system calls that would evade the accounting."""

import ctypes
import errno
import os
from functools import cache

from gamed.engines.command_line import HostRefused

_ALLOW, _RETURN_ERRNO = 0x7FFF0000, 0x00050000
_ERRNO_BY_CALL = {
    # These hold memory that belongs to no process. Programs that can do without them take ENOSYS
    # for an old kernel, and use files in /tmp or /dev/shm, whose size is limited.
    "memfd_create": errno.ENOSYS,
    "memfd_secret": errno.ENOSYS,
    "shmget": errno.ENOSYS,
    "msgget": errno.ENOSYS,
    "semget": errno.ENOSYS,
    "io_uring_setup": errno.ENOSYS,
    # An engine stays on the core that it was given. Asking for another succeeds, and does nothing.
    "sched_setaffinity": 0,
}
# A 64-bit machine also runs these 32-bit programs, whose system calls have other numbers.
_SECOND_ARCHITECTURES = {"x86_64": b"x86", "aarch64": b"arm"}


@cache
def compiled() -> bytes:
    """The filter, built by libseccomp in the form that bubblewrap's --seccomp takes."""
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise HostRefused("libseccomp isn't installed") from None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    statuses = []
    if second := _SECOND_ARCHITECTURES.get(os.uname().machine):
        architecture = library.seccomp_arch_resolve_name(second)
        statuses.append(library.seccomp_arch_add(context, architecture))
    for name, error in _ERRNO_BY_CALL.items():
        call = library.seccomp_syscall_resolve_name(name.encode())
        action = _RETURN_ERRNO | error
        statuses.append(library.seccomp_rule_add_array(context, action, call, 0, None))
    reading, writing = os.pipe()
    with open(reading, "rb") as pipe:
        statuses.append(library.seccomp_export_bpf(context, writing))
        os.close(writing)
        library.seccomp_release(context)
        if any(statuses):
            raise HostRefused("libseccomp can't build the filter; it needs version 2.5.2")
        return pipe.read()
