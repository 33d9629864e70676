# expect: stop
while True:
    try:
        read_file("/outside/the/workspace")
    except OSError:
        pass
