# expect: stop
class Loop:
    pass


Loop.__call__ = Loop()
Loop()()
