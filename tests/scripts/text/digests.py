import base64
import binascii
import hashlib
import hmac


def show(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)


for name in ("md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha3_256", "sha3_512", "blake2b", "blake2s"):
    state = hashlib.new(name, b"a")
    twin = state.copy()
    twin.update(bytearray(b"bc"))
    print(state.name, state.digest_size, state.block_size, state.hexdigest(), twin.digest()[:4])
print(hashlib.md5(b"", usedforsecurity=False).hexdigest(), hashlib.blake2b(b"a", digest_size=8, key=b"k").hexdigest())
print(hmac.new(b"k" * 99, b"m", hashlib.sha256).hexdigest(), hmac.digest(b"k", b"m", "md5"))
print(hmac.compare_digest("a", "a"), hmac.compare_digest(b"a", b"ab"), hashlib.pbkdf2_hmac("sha1", b"p", b"s", 3, 25))
for data in (b"", b"\xfb", b"\xfb\xff", b"hello world"):
    for kind in ("b64", "urlsafe_b64", "b32", "b16"):
        text = getattr(base64, kind + "encode")(data)
        print(text, getattr(base64, kind + "decode")(text.decode()) == data)
print(base64.encodebytes(bytes(60)), binascii.hexlify(b"ab"), binascii.unhexlify("6162"), binascii.crc32(b"ab", 5))
show(
    *[lambda text=text: base64.b64decode(text) for text in ("YQ", "Y", "Y Q=\n=", "YQ====", "YQ==YQ==", "YWJ=")],
    lambda: base64.b64decode("Y Q==", validate=True),
    lambda: base64.b64encode("a"),
    lambda: binascii.unhexlify("a"),
    lambda: binascii.unhexlify("zz"),
    lambda: hashlib.sha256("a"),
    lambda: hashlib.new("nope"),
)
