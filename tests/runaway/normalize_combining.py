# expect: stop
import unicodedata

while True:
    unicodedata.normalize("NFC", "a" + "\u0301\u0316" * 3_000_000)
