import argparse
import contextlib
import io


def attempt(parser, line):
    errors = io.StringIO()
    try:
        with contextlib.redirect_stderr(errors):
            print(line, "->", parser.parse_args(line.split()))
    except SystemExit as stop:
        print(line, "-> exit", stop.code, errors.getvalue())


def positive(word):
    if int(word) <= 0:
        raise argparse.ArgumentTypeError(f"{word} is not positive")
    return int(word)


parser = argparse.ArgumentParser(
    prog="sync", description="Copy   files from one place to another, " * 3, epilog="See %(prog)s(1)."
)
parser.add_argument("source", help="where from")
parser.add_argument("targets", nargs="*", default=["."], help="where to (default: %(default)s)")
parser.add_argument("-v", "--verbose", action="count", default=0, help="say more")
parser.add_argument("-n", "--dry-run", action="store_true")
parser.add_argument("-j", "--jobs", type=positive, default="4", metavar="N", help="how many at once, " * 6)
parser.add_argument("--mode", choices=["fast", "safe"], default="safe")
parser.add_argument("--skip", action="append", dest="skipped")
parser.add_argument("--size", nargs=2, type=float, metavar=("W", "H"))
parser.add_argument("--colour", nargs="?", const="auto")
parser.add_argument("--tags", nargs="+", action="extend", help=argparse.SUPPRESS)
parser.add_argument("--cache", action=argparse.BooleanOptionalAction)
parser.add_argument("--version", action="version", version="%(prog)s 1.2")
shape = parser.add_argument_group("output", "How to print.").add_mutually_exclusive_group()
shape.add_argument("--json", action="store_const", const="json", dest="shape")
shape.add_argument("--csv", action="store_const", const="csv", dest="shape", help="with commas")
for line in [
    "a", "a b c -vvn", "-j8 a --mode=fast", "a --skip x --skip y --no-cache", "--size 1 -2.5 a", "a --colour",
    "--tags x y --tags z -- -a b", "a --dry --verb --json", "", "a -j 0", "a -j x", "a --mode slow", "a --size 1",
    "a --json --csv", "a --s 1", "a --what b", "a -n b", "a --dry-run=1", "a -j", "--version", "-h",
]:
    attempt(parser, line)
print(parser.parse_known_args(["a", "--what", "-n"]), parser.get_default("mode"))

common = argparse.ArgumentParser(add_help=False)
common.add_argument("--env", default="dev", help="the stage")
tool = argparse.ArgumentParser(prog="tool", formatter_class=argparse.ArgumentDefaultsHelpFormatter)
tool.add_argument("--retries", type=int, default=3, help="attempts")
commands = tool.add_subparsers(dest="command", required=True, help="what to do")
deploy = commands.add_parser("deploy", aliases=["d"], help="ship it", parents=[common])
deploy.add_argument("service")
deploy.set_defaults(handler="ship")
run = commands.add_parser("run")
run.add_argument("rest", nargs=argparse.REMAINDER)
which = commands.add_parser("undo", help="go back").add_mutually_exclusive_group(required=True)
which.add_argument("--to")
which.add_argument("--last", action="store_true")
for line in ["deploy api", "--retries 1 d api --env prod", "run ls -l", "undo", "undo --last", "", "fly", "-h", "d -h"]:
    attempt(tool, line)

strict = argparse.ArgumentParser(prog="strict", exit_on_error=False)
strict.add_argument("--count", type=int)
try:
    strict.parse_args(["--count", "x"])
except argparse.ArgumentError as error:
    print(error)
print(vars(strict.parse_args([])), "count" in strict.parse_args([]))
