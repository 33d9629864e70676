def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import copy
from array import array
from http import HTTPMethod, HTTPStatus

numbers = array("h", [1, -2, 3])
numbers.extend(range(2))
numbers[1:3] = array("h", [9])
print(numbers, numbers.itemsize, numbers.tobytes(), bytes(numbers), numbers[::-1] + numbers * 0, sum(numbers), array("f", [0.1]), array("B"))
numbers.byteswap()
print(numbers, array("H", b"\1\0\0\1"), copy.deepcopy(numbers) == numbers, numbers < array("h", [999]))
show(lambda: array("B", [256]), lambda: array("i", [1.5]), lambda: array("x"), lambda: numbers[9], lambda: numbers + array("i"))
status = HTTPStatus(429)
print(repr(status), status, status.phrase, status.is_client_error, HTTPStatus.OK == 200, HTTPStatus.UNPROCESSABLE_ENTITY.name)
print(len(HTTPStatus), sum(len(status.name + status.phrase) * status for status in HTTPStatus), repr(HTTPMethod("GET")))
show(lambda: HTTPStatus(299))
