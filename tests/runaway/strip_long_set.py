# expect: stop
text, unwanted = "\u00e9" * 1_000_000, "a" * 1_000_000 + "\u00e9"
while True:
    text.strip(unwanted)
