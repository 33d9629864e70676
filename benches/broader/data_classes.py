from dataclasses import dataclass
@dataclass
class Vector:
    x: float
    y: float
    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)
    @property
    def size(self):
        return abs(self.x) + abs(self.y)
def main():
    total, largest = Vector(0.0, 0.0), 0.0
    for i in range(500_000):
        total = total + Vector(x=i % 7 - 3.0, y=i % 5 - 2.0)
        largest = max(largest, total.size)
    print(total, largest)
main()
