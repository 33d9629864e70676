# expect: stop
head = None
while True:
    head = ({}, set(), [], head)
