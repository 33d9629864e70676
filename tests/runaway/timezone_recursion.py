# expect: stop
from datetime import datetime, tzinfo


class Zone(tzinfo):
    def utcoffset(self, dt):
        return dt.utcoffset()


print(datetime(2024, 1, 1, tzinfo=Zone()))
