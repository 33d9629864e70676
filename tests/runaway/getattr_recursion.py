# expect: stop
class Proxy:
    def __getattr__(self, name):
        return self.target


print(Proxy().x)
