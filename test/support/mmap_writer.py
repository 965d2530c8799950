"""Writes through mmap, which Node cannot do. Each line of input is [path, text for its start, keep it mapped]."""

import json
import mmap
import os
import sys

mappings = {}
for line in sys.stdin:
    path, text, keep = json.loads(line)
    with open(path, "r+b") as file:
        inode = os.fstat(file.fileno()).st_ino
        mapping = mappings.pop(inode, None) or mmap.mmap(file.fileno(), 0)
        data = text.encode()[: min(len(mapping), mapping.size())]
    mapping[: len(data)] = data
    if keep:
        mappings[inode] = mapping
    else:
        mapping.close()
    print("done", flush=True)
