import copy
import io
import xml.etree.ElementTree as ET
from xml.etree import ElementTree

root = ET.fromstring("""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE shop>
<shop xmlns:m="urn:money" name='A &amp; B'>
  <!-- stock -->
  <item id="1" kind="tea"><name>Green &lt;3</name><m:price m:unit="EUR">4.5</m:price></item>
  <item id="2"><name>Black<b>!</b> &#233;&#x4e2d;</name><note><![CDATA[a < b]]></note></item>
  <shelf><item id="3" kind="pot"/><empty></empty></shelf>
</shop>""")
print(root.tag, root.attrib, len(root), [child.tag for child in root], ElementTree is ET)
for path in [
    "item", "./item/name", ".//item", "*/item", "item[@kind]", ".//item[@kind='pot']", "item[@id!='1']", "item[note]",
    "item[name='Green <3']", "item[2]", "item[last()]", "item[last()-1]", ".//name/..", ".//m:price", ".//{*}price",
    ".//{urn:money}*", "shelf/", ".", "nothing", ".//b[.='!']", "item[@m:unit]", "item/*[@m:unit='EUR']",
]:
    print(path, [(found.tag, found.get("id")) for found in root.findall(path, {"m": "urn:money"})])
print(root.findtext("item/name"), root.findtext("x", "none"), repr(root.findtext(".//empty")), root.find("x"))
print(list(root[1].itertext()), [element.tag for element in root.iter()][:5], root[0][1].items())
print(ET.tostring(root).decode())

order = ET.Element("order", {"id": '"7"\n'}, state="new")
for name in ["tea", "café"]:
    ET.SubElement(ET.SubElement(order, "line"), "name").text = name
twin = copy.deepcopy(order)
order.remove(order[0])
order.insert(0, ET.Element("{urn:x}first"))
ET.register_namespace("x", "urn:x")
ET.indent(order)
print(ET.tostring(order, encoding="unicode"))
print(ET.tostring(twin, encoding="utf-8", xml_declaration=True), ET.tostring(twin, method="text"))
ET.ElementTree(twin).write("order.xml", encoding="utf-8", xml_declaration=True)
print([name.text for name in ET.parse("order.xml").iter("name")], ET.parse(io.StringIO("<a/>")).getroot().tag)
ET.dump(ET.XML('<feed xmlns="urn:feed"><entry xml:lang="en"/></feed>'))

for text in [
    "", "<a>", "<a></b>", "<a/><b/>", "text", "<a>&nbsp;</a>", "<a>x & y</a>", "<a b=1/>", "<a b='1' b='2'/>",
    "<p:a/>", "<a>\n<b", "<a>1 < 2</a>", " <?xml version='1.0'?><a/>", "<a/>x",
]:
    try:
        ET.fromstring(text)
    except ET.ParseError as error:
        print(repr(text), error, error.position)
