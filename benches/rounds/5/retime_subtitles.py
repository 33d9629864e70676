# Shift and rescale SRT subtitles, strip their formatting tags, and flag cues that are too fast to read.
import random
import re
from typing import NamedTuple

rng = random.Random(143)
WORDS = "I you we never said that it was over come back here now please wait déjà vu tomorrow".split()
TIMESTAMP = re.compile(r"(\d\d):(\d\d):(\d\d),(\d{3})")
TAG = re.compile(r"</?\w+[^>]*>|\{\\.*?\}")


class Cue(NamedTuple):
    start: int
    end: int
    lines: list[str]

    @property
    def speed(self):
        return sum(len(line) for line in self.lines) * 1000 / (self.end - self.start)


def stamp(ms):
    seconds, ms = divmod(ms, 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02d}:{minutes:02d}:{seconds:02d},{ms:03d}"


def dump(cues):
    return "\n\n".join(
        f"{n}\n{stamp(cue.start)} --> {stamp(cue.end)}\n" + "\n".join(cue.lines) for n, cue in enumerate(cues, 1)
    )


def load(text):
    for block in re.split(r"\n{2,}", text.strip()):
        _, timing, *lines = block.split("\n")
        start, end = (((int(h) * 60 + int(m)) * 60 + int(s)) * 1000 + int(ms) for h, m, s, ms in TIMESTAMP.findall(timing))
        yield Cue(start, end, lines)


def make_episode():
    cues, clock = [], 0
    for _ in range(800):
        length = rng.randint(900, 4500)
        style = rng.choice(["{}", "{}", "<i>{}</i>", '<font color="red">{}</font>', "{{\\an8}}{}"])
        lines = [style.format(" ".join(rng.choices(WORDS, k=rng.randint(2, 7))).capitalize()) for _ in range(rng.randint(1, 2))]
        cues.append(Cue(clock, clock + length, lines))
        clock += length + rng.randint(40, 1500)
    return dump(cues)


dropped, too_fast, size = 0, [], 0
for episode in range(1, 13):
    fixed = []
    for cue in load(make_episode()):
        start, end = (round(t * 25 / 23.976) - 2750 for t in (cue.start, cue.end))
        if end <= 0:
            dropped += 1
            continue
        fixed.append(cue._replace(start=max(start, 0), end=end, lines=[TAG.sub("", line) for line in cue.lines]))
    too_fast += [(cue.speed, episode, cue.start) for cue in fixed if cue.speed > 20]
    size += len(dump(fixed).replace("\n", "\r\n").encode("utf-8"))

print(f"{size} bytes written, {dropped} cues dropped, {len(too_fast)} too fast")
for speed, episode, start in sorted(too_fast, reverse=True)[:3]:
    print(f"episode {episode} at {stamp(start)}: {speed:.1f} chars/s")
