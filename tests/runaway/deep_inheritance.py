# expect: either
class Base:
    pass


try:
    for _ in range(100_000):

        class Base(Base):
            pass

except TypeError:
    pass
print("done")
