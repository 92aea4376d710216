package dev.scheduler.core.store;

import dev.scheduler.core.bytes.Bytes;

/** A stored key and its value. */
public record Row(Bytes key, Bytes value) {}
