# Writes invoices as text, through small helpers that pass their arguments on.
import functools
import io
import math

out = io.StringIO()


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        return function(*args, **kwargs)

    wrapper.calls = 0
    return wrapper


class Layout:
    WIDTH = 48
    RULE = "-"

    @logged
    def row(self, *cells, fill=" "):
        share = self.WIDTH // len(cells)
        return "".join(str(cell).ljust(share, fill) for cell in cells).rstrip()

    @staticmethod
    def money(cents):
        return "%d.%02d" % divmod(cents, 100)


layout = Layout()
heading = functools.partial(layout.row, fill=".")
for number in range(6000):
    lines = [(f"part {number * k % 97}", k, 199 * (k + number % 13)) for k in range(1, 7)]
    print(heading("Invoice", number), file=out)
    for line in lines:
        print(layout.row(*line[:2], Layout.money(line[1] * line[2])), file=out)
    total = sum(count * cents for _, count, cents in lines)
    out.write(f"{layout.RULE * layout.WIDTH}\nTotal {layout.money(total)}, in {math.ceil(total / 5000)} parts\n")
print(Layout.row.calls, len(out.getvalue()), out.getvalue().splitlines()[-1])
