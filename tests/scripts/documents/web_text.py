import html
from html.parser import HTMLParser
from urllib import parse

print(html.escape("<a b='c'>\"&"), html.escape("'", quote=False))
print(ascii(html.unescape("&lt;&amp;amp; &eacute;&copy 2024 &notit; &#65;&#x42&#150;&#0; &nosuch; a&b")))


class Events(HTMLParser):
    def handle_starttag(self, tag, attrs):
        print("start", tag, attrs, self.getpos())

    def handle_endtag(self, tag):
        print("end", tag)

    def handle_data(self, data):
        print("data", repr(data))

    def handle_comment(self, data):
        print("comment", data)

    def handle_decl(self, decl):
        print("declaration", decl)

    def handle_entityref(self, name):
        print("entity", name)


for convert in (True, False):
    parser = Events(convert_charrefs=convert)
    parser.feed("<!DOCTYPE html>\n<P class='a>b' hidden id=x>1 &lt; 2<br/><a hr")
    parser.feed('ef="?a=1&amp;b"></a><!-- note --><script>if (a<b) {}</script></p>tail')
    parser.close()

url = parse.urlparse("HTTPS://me:pw@Example.com:8443/a/b;v=1?q=x+y&q=%C3%A9&e=#top")
print(url, url.hostname, url.port, url.username, url.password, url._replace(fragment="").geturl())
print(parse.parse_qs(url.query), parse.parse_qsl(url.query, keep_blank_values=True))
print(parse.urlsplit("//[::1]:80/x").hostname, parse.urlsplit("mailto:a@b"), parse.urldefrag("a#b"))
print([parse.urljoin("http://h/a/b/c?q", link) for link in ["d", "../../../d", "/d/./e/..", "//g", "?r", "#f", ""]])
print(parse.quote("a b/é?"), parse.quote_plus("a b/"), parse.unquote("é%20%C3%A9%zz"), parse.unquote_to_bytes("%ff"))
print(parse.urlencode({"a": [1, 2], "b": "x y"}, doseq=True), parse.urlencode([("a", None)], quote_via=parse.quote))
try:
    parse.urlsplit("http://h:x").port
except ValueError as error:
    print(error)
