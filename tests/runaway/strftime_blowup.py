# expect: stop
from datetime import date

pattern = "%99c" * 100_000
while True:
    pattern = date.min.strftime(pattern).replace(" ", "%99c")
