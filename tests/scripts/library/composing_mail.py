def show(*attempts):
    for attempt in attempts:
        try:
            print(ascii(attempt()))
        except Exception as error:
            print(type(error).__name__)


import email, email.policy, re
from datetime import UTC, datetime
from email import encoders
from email.headerregistry import Address
from email.message import EmailMessage
from email.mime.application import MIMEApplication
from email.mime.base import MIMEBase
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText


def steady(text):
    return re.sub(r"=\d{19}=", "=N=", text)


message = EmailMessage()
message["Subject"] = "Grüße aus Köln, and more"
message["From"] = Address("Ops, Night", "ops", "example.com")
message["To"] = ["a@example.com", "Zoë B <z@example.com>"]
message["Date"] = datetime(2024, 5, 6, 7, 8, tzinfo=UTC)
message["X-Long"] = "word " * 20 + "end"
message.set_content("héllo\nthere")
print(message.as_string(), message.as_bytes(policy=email.policy.SMTP), message.get_content())
message.add_alternative("<p>" + "long " * 30 + "</p>", subtype="html")
message.add_attachment(b"\0abc", maintype="application", subtype="pdf", filename="é x.pdf")
message.add_attachment("a,b\n", subtype="csv", filename="a.csv")
print(steady(str(message)), steady(message.as_bytes().decode()))
back = email.message_from_bytes(bytes(message), policy=email.policy.default)
print(back["Subject"], back.get_body(["plain"]).get_content(), [(part.get_filename(), part.get_content()) for part in back.iter_attachments()])
message.replace_header("subject", "New")
print(message.keys(), message["Subject"])
show(lambda: message.__setitem__("Cc", "a@example.com\nBcc: b@example.com"), lambda: message.__setitem__("To", "b@example.com"))
show(lambda: message.set_content("x"), lambda: message.add_alternative("x"), lambda: EmailMessage().set_content(b"x"))

older = MIMEMultipart("alternative")
older["Subject"] = "Grüße"
part = MIMEBase("application", "octet-stream")
part.set_payload(b"\xff\0")
encoders.encode_base64(part)
part.add_header("Content-Disposition", "attachment", filename="a.bin")
for each in (MIMEText("hi"), MIMEText("hé", "html"), MIMEApplication(b"abc", Name="x"), part):
    older.attach(each)
print(steady(older.as_string()), [each.get_payload(decode=True) for each in older.get_payload()])
