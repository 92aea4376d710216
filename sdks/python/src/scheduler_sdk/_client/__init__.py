"""The calls that a producer makes.

Each is written once, in the async classes. The blocking classes wrap an async one whose waiter
blocks; `_transport.waiting` explains how.
"""
