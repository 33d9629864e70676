# expect: stop
text = "a" * 1_000_000
print(len(text.translate({97: text})))
