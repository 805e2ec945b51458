"""Gives each crawler the same names with no DNS server: 127-0-0-1.bench.test is 127.0.0.1."""

import socket

_getaddrinfo = socket.getaddrinfo


def getaddrinfo(host, *arguments, **options):
    label, _, domain = (host.decode() if isinstance(host, bytes) else host or "").partition(".")
    address = label.replace("-", ".") if domain == "bench.test" else host
    return _getaddrinfo(address, *arguments, **options)


socket.getaddrinfo = getaddrinfo
