"""Run a shell command and print its cost as JSON. A child's peak memory starts at its parent's, so this stays small."""

import json
import os
import subprocess
import sys
import time

start = time.perf_counter()
with subprocess.Popen(sys.argv[1], shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
    lines = [(time.perf_counter() - start, line) for line in child.stdout or ()]
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, lines]))
sys.exit(child.returncode)
