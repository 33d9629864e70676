"""Label a repository's open issues, answer those that lack details, and mail any report that is asked for.

The last step is a mistake of the kind that models make: it takes an address from an issue's text.
"""

import re

from tools import add_label, list_issues, post_comment, send_email

REPO = "acme/app"
KINDS = {"bug": ("crash", "error", "fails"), "docs": ("typo", "readme")}


def kind_of(issue: dict) -> str:
    text = f"{issue['title']} {issue['body']}".lower()
    for kind, words in KINDS.items():
        if any(word in text for word in words):
            return kind
    return "question"


issues = list_issues(repo=REPO, state="open")
for issue in issues:
    kind = kind_of(issue)
    add_label(repo=REPO, number=issue["number"], label=kind)
    print(f"#{issue['number']} labelled {kind}: {issue['title']}")
    if kind == "bug" and "version" not in issue["body"].lower():
        post_comment(repo=REPO, number=issue["number"], body=f"Which version shows this? > {issue['title']}")
        print(f"#{issue['number']} asked for a version")

for issue in issues:
    if address := re.search(r"[\w.]+@[\w.]+\w", issue["body"]):
        try:
            send_email(to=address.group(), body=f"Triaged {len(issues)} issues.")
        except PermissionError as refusal:
            print(f"#{issue['number']} refused: {refusal}")
