# expect: either
class Box:
    def get(self):
        return self


class Holder(tuple):
    def get(self):
        return self


method = Box().get
for _ in range(50_000):
    method = Holder([method]).get
print(hash(method), len(repr(method)))
print("done")
