"""Running a program to its end, over `subprocess_run`. There is no shell and no `Popen`."""

import os

__all__ = [
    "DEVNULL",
    "PIPE",
    "STDOUT",
    "CalledProcessError",
    "CompletedProcess",
    "SubprocessError",
    "TimeoutExpired",
    "call",
    "check_call",
    "check_output",
    "run",
]

PIPE = -1
STDOUT = -2
DEVNULL = -3


class SubprocessError(Exception):
    pass


class CalledProcessError(SubprocessError):
    def __init__(self, returncode: int, cmd: object, output: object = None, stderr: object = None) -> None:
        super().__init__(returncode, cmd)
        self.returncode = returncode
        self.cmd = cmd
        self.output = self.stdout = output
        self.stderr = stderr

    def __str__(self) -> str:
        return f"Command '{self.cmd}' returned non-zero exit status {self.returncode}."


class TimeoutExpired(SubprocessError):
    def __init__(self, cmd: object, timeout: float, output: object = None, stderr: object = None) -> None:
        super().__init__(cmd, timeout)
        self.cmd = cmd
        self.timeout = timeout
        self.output = self.stdout = output
        self.stderr = stderr

    def __str__(self) -> str:
        return f"Command '{self.cmd}' timed out after {self.timeout} seconds"


class CompletedProcess:
    def __init__(self, args: object, returncode: int, stdout: object = None, stderr: object = None) -> None:
        self.args = args
        self.returncode = returncode
        self.stdout = stdout
        self.stderr = stderr

    def __class_getitem__(cls, item: object) -> type:
        return cls

    def __repr__(self) -> str:
        streams = (("stdout", self.stdout), ("stderr", self.stderr))
        captured = "".join([f", {name}={value!r}" for name, value in streams if value is not None])
        return f"CompletedProcess(args={self.args!r}, returncode={self.returncode!r}{captured})"

    def check_returncode(self) -> None:
        if self.returncode:
            raise CalledProcessError(self.returncode, self.args, self.stdout, self.stderr)


def _deliver(data: bytes, sink: object, inherited: str, codec: tuple | None) -> str | bytes | None:
    """Send one of the child's streams where the caller asked; the result is what was captured."""
    if sink == PIPE:
        return data if codec is None else data.decode(*codec).replace("\r\n", "\n").replace("\r", "\n")
    if data and sink != DEVNULL:
        import io
        import sys

        sink = getattr(sys, inherited) if sink is None else sink
        sink.write(data if isinstance(sink, io.BufferedIOBase) else data.decode("utf-8", "replace"))
    return None


# Each argument is prepared in a function of its own: a branch on one, in `run`, would label them all.
def _argv(args: object) -> list[str]:
    is_one = isinstance(args, (str, bytes)) or hasattr(args, "__fspath__")
    return [os.fsdecode(word) for word in ([args] if is_one else args)]


def _input(input: object, stdin: object, codec: tuple | None) -> str | bytes | None:
    if stdin is not None and input is not None:
        raise ValueError("stdin and input arguments may not both be used.")
    if stdin not in (None, PIPE, DEVNULL):
        input = stdin.read()
    return input.encode(*codec) if codec and isinstance(input, str) else input


def _folder(cwd: object) -> str:
    return "." if cwd is None else os.fsdecode(cwd)


def _variables(env: object) -> dict[str, str]:
    return os.environ._set_by_script() if env is None or env is os.environ else dict(env)


def run(
    args: object,
    *,
    input: str | bytes | None = None,
    stdin: object = None,
    stdout: object = None,
    stderr: object = None,
    capture_output: bool = False,
    timeout: float | None = None,
    check: bool = False,
    cwd: object = None,
    env: object = None,
    text: bool | None = None,
    universal_newlines: bool | None = None,
    encoding: str | None = None,
    errors: str | None = None,
    shell: bool = False,
) -> CompletedProcess:
    if shell:
        raise ValueError(
            "there is no shell: pass the program and its arguments as a list, without shell=True"
        )
    if capture_output:
        if stdout is not None or stderr is not None:
            raise ValueError("stdout and stderr arguments may not be used with capture_output.")
        stdout = stderr = PIPE
    codec = (
        (encoding or "utf-8", errors or "strict")
        if text or universal_newlines or encoding or errors
        else None
    )
    try:
        done = subprocess_run(
            _argv(args),
            input=_input(input, stdin, codec),
            cwd=_folder(cwd),
            env=_variables(env),
            timeout=timeout,
            text=False,
            merge_stderr=stderr == STDOUT,
        )
    except TimeoutError:
        raise TimeoutExpired(args, timeout) from None
    output = _deliver(done["stdout"], stdout, "stdout", codec)
    completed = CompletedProcess(
        args, done["returncode"], output, _deliver(done["stderr"], stderr, "stderr", codec)
    )
    if check:
        completed.check_returncode()
    return completed


def call(args: object, **options: object) -> int:
    return run(args, **options).returncode


def check_call(args: object, **options: object) -> int:
    return run(args, check=True, **options).returncode


def check_output(args: object, **options: object) -> str | bytes:
    if "stdout" in options:
        raise ValueError("stdout argument not allowed, it will be overridden.")
    return run(args, check=True, stdout=PIPE, **options).stdout
