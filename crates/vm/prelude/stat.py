"""What the bits of a file's `st_mode` mean."""

__all__ = [
    "S_IFDIR",
    "S_IFLNK",
    "S_IFMT",
    "S_IFREG",
    "S_IMODE",
    "S_IRGRP",
    "S_IROTH",
    "S_IRUSR",
    "S_IRWXG",
    "S_IRWXO",
    "S_IRWXU",
    "S_ISDIR",
    "S_ISGID",
    "S_ISLNK",
    "S_ISREG",
    "S_ISUID",
    "S_ISVTX",
    "S_IWGRP",
    "S_IWOTH",
    "S_IWUSR",
    "S_IXGRP",
    "S_IXOTH",
    "S_IXUSR",
    "filemode",
]

S_IFDIR, S_IFREG, S_IFLNK = 0o040000, 0o100000, 0o120000
S_ISUID, S_ISGID, S_ISVTX = 0o4000, 0o2000, 0o1000
S_IRWXU, S_IRUSR, S_IWUSR, S_IXUSR = 0o700, 0o400, 0o200, 0o100
S_IRWXG, S_IRGRP, S_IWGRP, S_IXGRP = 0o70, 0o40, 0o20, 0o10
S_IRWXO, S_IROTH, S_IWOTH, S_IXOTH = 0o7, 0o4, 0o2, 0o1


def S_IFMT(mode: int) -> int:
    return mode & 0o170000


def S_IMODE(mode: int) -> int:
    return mode & 0o7777


def S_ISDIR(mode: int) -> bool:
    return S_IFMT(mode) == S_IFDIR


def S_ISREG(mode: int) -> bool:
    return S_IFMT(mode) == S_IFREG


def S_ISLNK(mode: int) -> bool:
    return S_IFMT(mode) == S_IFLNK


def filemode(mode: int) -> str:
    """As `ls -l` shows it."""
    text = "?pc?d?b?-?l?s???"[S_IFMT(mode) >> 12]
    for shift, special, runs in ((6, S_ISUID, "Ss"), (3, S_ISGID, "Ss"), (0, S_ISVTX, "Tt")):
        bits = mode >> shift
        text += "-r"[bits >> 2 & 1] + "-w"[bits >> 1 & 1] + (runs if mode & special else "-x")[bits & 1]
    return text
