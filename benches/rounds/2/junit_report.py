# Summarise a JUnit report, and write the failures back as XML.
import xml.etree.ElementTree as ET
from collections import Counter

suites = []
for s in range(120):
    cases = [f'<testcase classname="pkg.Suite{s}" name="test_{c}" time="{(s * c) % 97 / 100}">' + ('<failure message="a &lt; b">trace</failure>' if (s + c) % 17 == 0 else "") + "</testcase>" for c in range(150)]
    suites.append(f'<testsuite name="s{s}">\n' + "\n".join(cases) + "</testsuite>")
root = ET.fromstring("<testsuites>" + "".join(suites) + "</testsuites>")
failed, seconds, out = Counter(), 0.0, ET.Element("failures")
for case in root.iter("testcase"):
    seconds += float(case.get("time"))
    if (failure := case.find("failure")) is not None:
        failed[case.attrib["classname"]] += 1
        ET.SubElement(out, "case", name=case.get("name")).text = failure.get("message")
print(failed.most_common(1), round(seconds, 2), len(ET.tostring(out, encoding="unicode")))
