# Amortises loans to the cent, and totals the interest by year.
import calendar
from collections import defaultdict, namedtuple
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")
Payment = namedtuple("Payment", "due interest principal balance")


def add_months(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def schedule(balance, yearly, months, start):
    rate = yearly / 1200
    instalment = (balance * rate / (1 - (1 + rate) ** -months)).quantize(CENT, ROUND_HALF_UP)
    for month in range(1, months + 1):
        interest = (balance * rate).quantize(CENT, ROUND_HALF_UP)
        principal = balance if month == months else instalment - interest
        balance -= principal
        yield Payment(add_months(start, month), interest, principal, balance)


by_year = defaultdict(Decimal)
for loan in range(500):
    for payment in schedule(Decimal(5000 + loan * 137), Decimal(300 + loan % 40 * 15) / 100, 60 + loan % 5 * 30, date(2024, 1, 1 + loan % 31)):
        by_year[payment.due.year] += payment.interest
print([f"{year}: {total:,}" for year, total in sorted(by_year.items())[:3]], sum(by_year.values()))
