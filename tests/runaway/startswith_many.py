# expect: stop
text = "a" * 5_000_000
while True:
    text.startswith((text[:-1] + "b",) * 1_000_000)
