package dev.scheduler.core.port.store;

import dev.scheduler.core.bytes.Bytes;

/** A stored key and its value. */
public record Row(Bytes key, Bytes value) {}
