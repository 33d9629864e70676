"""The numbers of the errors that files, processes and the network give here, which are Linux's."""

__all__ = [
    "EACCES",
    "EAGAIN",
    "EBADF",
    "EBUSY",
    "ECONNREFUSED",
    "ECONNRESET",
    "EEXIST",
    "EINVAL",
    "EIO",
    "EISDIR",
    "ELOOP",
    "ENAMETOOLONG",
    "ENOENT",
    "ENOSPC",
    "ENOTDIR",
    "ENOTEMPTY",
    "EPERM",
    "EPIPE",
    "EROFS",
    "ETIMEDOUT",
    "EXDEV",
]

EPERM, ENOENT, EIO, EBADF, EAGAIN, EACCES, EBUSY, EEXIST, EXDEV = 1, 2, 5, 9, 11, 13, 16, 17, 18
ENOTDIR, EISDIR, EINVAL, ENOSPC, EROFS, EPIPE, ENAMETOOLONG, ENOTEMPTY = 20, 21, 22, 28, 30, 32, 36, 39
ELOOP, ECONNRESET, ETIMEDOUT, ECONNREFUSED = 40, 104, 110, 111
