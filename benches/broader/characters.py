def main():
    text = "The quick brown fox, 12 lazy dogs. " * 20_000
    out = ""
    for c in text:
        if c.isalpha():
            out += chr((ord(c.lower()) - 97 + 13) % 26 + 97)
        else:
            out += c
    runs, i = [], 0
    while i < len(out):
        j = i
        while j < len(out) and out[j] != " ":
            j += 1
        runs.append(out[i:j][::-1].title())
        i = j + 1
    print(len(out), len(" ".join(runs)), runs[1])
main()
