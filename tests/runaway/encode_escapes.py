# expect: stop
text = "\U0001f680" * 3_000_000
while True:
    text = text.encode("ascii", "xmlcharrefreplace").decode() + ascii(text)
