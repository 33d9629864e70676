# expect: stop
from datetime import date

pattern = "%99c" * 10_000
while True:
    pattern = date.min.strftime(pattern).replace(" ", "%99c")
