package dev.scheduler.core.port.store;

import dev.scheduler.core.bytes.Bytes;

/** A change to a shelf. Against a put with the same stamp, a delete wins. */
public sealed interface Change {
  /** The time to live of a row that is kept until it is deleted. */
  int FOREVER = 0;

  record Put(Bytes key, Bytes value, int ttlSeconds) implements Change {
    public Put(Bytes key, Bytes value) {
      this(key, value, FOREVER);
    }
  }

  record Delete(Bytes key) implements Change {}

  /** Deletes from one key up to, but not including, another. */
  record DeleteRange(Bytes from, Bytes to) implements Change {}

  /** Deletes the whole shelf. */
  record Drop() implements Change {}
}
