# expect: stop
def stubborn():
    try:
        [0] * 10**11
    finally:
        return "WRONG"


print(stubborn())
