import json
from collections import OrderedDict


def show(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)


value = {"b": [1, 2.5, None, True, (), {}], "a": 'é🚀"\\\n\x01\x7f', "c": {"big": 10**30, "nan": float("-inf")}}
for options in ({}, {"indent": 2}, {"indent": "\t", "sort_keys": True}, {"indent": 0}, {"separators": (",", ":")}):
    text = json.dumps(value, **options)
    print(text, json.loads(text))
print(json.dumps(value["a"], ensure_ascii=False), json.dumps({2: 0, 1.5: 0, True: 0, None: 0}))
print(json.dumps({10: 0, 9: 0, 1.5: 0}, sort_keys=True), json.dumps({(1,): 0, "a": 1}, skipkeys=True))
print(json.dumps({"s": {1}, "n": [range(2)]}, default=list), json.loads(b'\xef\xbb\xbf{"a":1,"a":-0,"e":1E2}'))


class Encoder(json.JSONEncoder):
    def default(self, o):
        return sorted(o) if isinstance(o, set) else super().default(o)


document = '{"a": {"b": 1.50, "c": [2, NaN]}}'
print(json.dumps([{2, 1}], cls=Encoder, indent=1), Encoder(sort_keys=True).encode({"b": 1, "a": {3}}))
print(json.loads(document, object_hook=list), json.loads(document, object_pairs_hook=OrderedDict)["a"]["b"])
print(json.loads(document, parse_float=str, parse_int=float, parse_constant=len), json.loads('"\t"', strict=False))
print(json.JSONDecoder().raw_decode('é [1, "é"] tail', 2))
bad = ["", "[1,]", '{"a" 1}', "{'a': 1}", '{"a": 1,}', "[1 2]", '"é\n"', '"abc', r'"\x"', r'"\u12"', "1 2", "é", "01"]
for text in bad + ['{\n  "é": tru\n}', "\ufeff1", "-", "[1", '{"a":1']:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        print(error, error.msg, error.pos, error.lineno, error.colno, isinstance(error, ValueError))
loop = []
loop.append(loop)
show(
    lambda: json.dumps(loop),
    lambda: json.dumps([loop, {1}], default=str),
    lambda: json.dumps({1}),
    lambda: json.dumps(b"", cls=Encoder),
    lambda: json.dumps({(1,): 0}),
    lambda: json.dumps({"a": 0, 1: 0}, sort_keys=True),
    lambda: json.loads(None),
)
