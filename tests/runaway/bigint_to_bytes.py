# expect: stop
print(len((1).to_bytes(10**11)))
