import configparser
import io
import mimetypes
import shlex
import tomllib

print(
    tomllib.loads('''
title = "a \\u00e9\\t" # comment
site."a.b".c = [1, -2.5e3, 0xff, 1_000, true, {x = 1, y.z = 'raw\\n'},
  [], ]
long = """
one \\
   line"" """""
[owner]
born = 1979-05-27T07:32:00-08:00
day = 1979-05-27
at = 07:32:00.5
[[fruit]]
name = "apple"
[fruit.size]
cm = 7
[[fruit]]
[a.b]
[a]
''')
)
for text in ("a = 1\na = 2", "[a]\n[a]\n", "a = ", "a = 01", "a = [1 2]", "a = {b = 1,}", "= 1", "a = {}\n[a]", "a b"):
    try:
        print(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        print(error)

parser = configparser.ConfigParser(inline_comment_prefixes=";", converters={"list": str.split})
parser.read_string("[DEFAULT]\nroot = /srv\n\n[app]\nPath: %(root)s/100%%\nport = 80 ; web\non = yes\nhosts = a\n  b\n")
app = parser["app"]
print(parser.sections(), dict(app), parser.items("app", raw=True), app.getint("port"), app.getboolean("on"))
print(app.getlist("hosts"), app.get("gone", "default"), parser.getfloat("none", "x", fallback=1.5), "root" in app)
parser["new"] = {"size": 3}
written = io.StringIO()
parser.write(written)
print(written.getvalue())
extended = configparser.ConfigParser(interpolation=configparser.ExtendedInterpolation())
extended.read_dict({"a": {"x": "1"}, "b": {"y": "${a:x}$$", "z": "${y}!"}})
print(extended["b"]["z"])
for text in ("x = 1", "[a]\n[a]", "[a]\nx = 1\nx = 2", "[a]\nx\n", "[a]\nx = %(y)s", "[a]\nx = 5%", "[a]\nx = %(x)s", "[a]"):
    try:
        parser = configparser.ConfigParser()
        parser.read_string(text)
        parser.get("a", "x")
    except configparser.Error as error:
        print(type(error).__name__, error)

words = shlex.split("""git commit -m "it's \\"done\\"" a\\ b '' # note""", comments=True)
print(words, shlex.join(words), shlex.split('a "b c"d', posix=False))
print([mimetypes.guess_type(name) for name in ("a.JSON", "dir.d/b.tgz", "c", "https://x.org/d.png")])
print(mimetypes.guess_extension("image/jpeg"))
