import email
from email import policy
from email.header import decode_header, make_header
from email.parser import BytesParser, Parser

RAW = """\
From: =?utf-8?q?Zo=C3=AB_K?= <zoe@example.com>
To: "Lee, Sam" <sam@example.com>,
 ops@example.com
Subject: Re: =?UTF-8?B?UsOpc3Vtw6k=?= =?utf-8?q?_attached?= today
Date: Tue, 3 Mar 2026 09:05:00 +0100
Received: one
Received: two
Content-Type: multipart/mixed; boundary=outer

preamble
--outer
Content-Type: multipart/alternative; boundary="in ner"

--in ner
Content-Type: text/plain; charset=UTF-8
Content-Transfer-Encoding: quoted-printable

Caf=C3=A9 at ten, a long=
 line.

--in ner
Content-Type: text/html

<p>Hi</p>
--in ner--
--outer
Content-Type: application/pdf; name="cv.pdf"
Content-Disposition: attachment; filename="cv 2.pdf"
Content-Transfer-Encoding: base64

JVBERi0x
LjQ=
--outer--
epilogue
"""

old = email.message_from_string(RAW)
print(old.items(), old["missing"], old.get_all("received"), "SUBJECT" in old, len(old))
print(decode_header(old["subject"]), str(make_header(decode_header(old["from"]))), decode_header("plain"))
for part in old.walk():
    print(part.get_content_type(), part.get_content_charset(), part.get_filename(), part.get_payload(decode=True))
print(old.get_payload(1).get_payload(), old.get_boundary(), old.get_payload(1).get_param("name"))

for new in [
    email.message_from_string(RAW, policy=policy.default),
    BytesParser(policy=policy.default).parsebytes(RAW.replace("\n", "\r\n").encode()),
]:
    print([(name, str(value)) for name, value in new.items()], new["date"].datetime)
    print([(address.display_name, address.addr_spec, address.domain) for address in new["to"].addresses])
    print(repr(new.get_body(("plain", "html")).get_content()), new.get_body().get_content_type())
    print([(part.get_filename(), part.get_content(), part.is_attachment()) for part in new.iter_attachments()])

plain = Parser().parsestr("Subject: hi\n\nline 1\nline 2\n")
print(plain.is_multipart(), repr(plain.get_payload()), plain.get_content_maintype(), plain.keys())
wide = email.message_from_bytes("Content-Type: text/plain; charset=utf-8\n\nné".encode(), policy=policy.default)
print(wide.get_content(), wide.get_payload(decode=True))
