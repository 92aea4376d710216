package dev.scheduler.server.cluster;

/**
 * Where an instance listens for the others.
 *
 * @param advertisedHost what they connect to
 * @param port 0 for a free one
 */
public record Endpoint(String host, String advertisedHost, int port) {}
