"""Takes the mutex at /mutex, on the same commands as curator/Mutex.java."""
import sys

from kazoo.client import KazooClient

client = KazooClient(sys.argv[1])
client.start()
mutex = client.Lock("/mutex", extra_lock_patterns=["-lock-"])

for line in sys.stdin:
    command, *arguments = line.split()
    if command == "try":
        print("held" if mutex.acquire(blocking=False) else "busy")
    elif command == "release":
        mutex.release()
        print("released")
    else:
        for _ in range(int(arguments[0])):
            with mutex:
                count = int(client.get("/count")[0]) + 1
                client.set("/count", str(count).encode())
            print(count)
        print("done")
