class Invalid(Exception):
    pass
def parse(text):
    try:
        return int(text)
    except ValueError:
        raise Invalid(text) from None
def main():
    good = bad = 0
    for i in range(600_000):
        try:
            good += parse(str(i) if i % 4 else "n/a")
        except Invalid:
            bad += 1
    print(good, bad)
main()
