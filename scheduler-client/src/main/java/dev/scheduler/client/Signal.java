package dev.scheduler.client;

import org.jspecify.annotations.Nullable;

/** A signal that has ended a wait. */
public final class Signal {
  private final String name;
  private final String json;
  private final @Nullable JsonCodec codec;

  Signal(String name, String json, @Nullable JsonCodec codec) {
    this.name = name;
    this.json = json;
    this.codec = codec;
  }

  public String name() {
    return name;
  }

  /** Its payload as Jackson reads it, which is null if it has none. */
  public <T> T payload(Class<T> type) {
    return Json.read(json, type, codec, "the payload of signal " + name);
  }

  @Override
  public String toString() {
    return "Signal[" + name + "]";
  }
}
