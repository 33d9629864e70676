# expect: stop
data = bytearray(b"x")
while True:
    data += data
