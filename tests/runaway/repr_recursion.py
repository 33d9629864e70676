# expect: stop
class Node:
    def __repr__(self):
        return repr([Node()])


print(Node())
