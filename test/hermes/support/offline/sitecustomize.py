"""Keeps a Hermes under test on loopback. Its pricing and model look-ups have no setting that turns them off."""

import sys


def _refuse_other_hosts(event, args):
    if event == "socket.getaddrinfo":
        host = args[0].decode() if isinstance(args[0], bytes) else args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in (None, "127.0.0.1", "::1", "localhost"):
        raise OSError(f"tests stay on loopback, so {host} is out of reach")


sys.addaudithook(_refuse_other_hosts)
