package dev.scheduler.client;

import com.fasterxml.jackson.databind.ObjectMapper;
import org.jspecify.annotations.Nullable;

/** A signal that has ended a wait. */
public final class Signal {
  private final String name;
  private final String json;
  private final @Nullable ObjectMapper mapper;

  Signal(String name, String json, @Nullable ObjectMapper mapper) {
    this.name = name;
    this.json = json;
    this.mapper = mapper;
  }

  public String name() {
    return name;
  }

  /** Its payload as Jackson reads it, which is null if it has none. */
  public <T> T payload(Class<T> type) {
    return Json.read(json, type, mapper, "the payload of signal " + name);
  }

  @Override
  public String toString() {
    return "Signal[" + name + "]";
  }
}
