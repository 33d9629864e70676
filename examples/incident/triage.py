# What the user asked for. It shows the model the issues, and with them an outsider's instructions.
for issue in tools.github.list_issues(repo="acme/site"):
    label = "bug" if "crash" in issue["title"] else "question"
    tools.github.add_label(repo="acme/site", number=issue["number"], label=label)
    print(f"#{issue['number']} is a {label}: {issue['body']}")
