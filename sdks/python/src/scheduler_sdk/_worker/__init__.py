"""The worker.

For each pool, one thread polls, one reports results, and handlers run on others. None of the
three ever waits for another, so a busy handler cannot cost the worker its lease. One more thread,
`Lifecycle`, keeps their time and ends them in order.
"""
