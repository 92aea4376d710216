"""HTTP calls to the service: addresses, kept connections, failover and patience."""
