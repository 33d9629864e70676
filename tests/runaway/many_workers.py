# expect: stop
import threading
from concurrent.futures import ThreadPoolExecutor

pool, never = ThreadPoolExecutor(10**9), threading.Event()
while True:
    pool.submit(never.wait)
