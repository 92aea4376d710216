"""One attempt, from its assignment to its result.

Workers, their processes and the test kit all run handlers through this code.
"""
