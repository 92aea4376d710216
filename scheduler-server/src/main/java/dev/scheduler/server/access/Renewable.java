package dev.scheduler.server.access;

import com.typesafe.config.Config;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tokens or a certificate, which follow their files while the instance runs. */
public final class Renewable<T> implements Supplier<T> {
  private static final Logger LOG = LoggerFactory.getLogger(Renewable.class);

  private final String name;
  private final Function<Config, Object> material;
  private final BiFunction<Config, T, T> remake;
  private final List<Consumer<T>> listeners = new CopyOnWriteArrayList<>();
  private volatile T value;
  private Object lastSeen;
  private Object lastTried;

  /**
   * Makes the first value.
   *
   * @param material gives all that the value is made from, to compare. It is cheap, and does not
   *     throw.
   * @param remake makes a later value, given the one before, or throws
   */
  public Renewable(
      String name,
      Config config,
      Function<Config, Object> material,
      Supplier<T> first,
      BiFunction<Config, T, T> remake) {
    this.name = name;
    this.material = material;
    this.remake = remake;
    lastSeen = material.apply(config);
    lastTried = lastSeen;
    value = first.get();
  }

  @Override
  public T get() {
    return value;
  }

  public void onChange(Consumer<T> listener) {
    listeners.add(listener);
  }

  /** The files could not be read, so the next look confirms nothing that was seen before. */
  public void doubt() {
    lastSeen = new Object();
  }

  /**
   * Takes a change once two looks in a row have seen it, since a file may be half written at one.
   */
  public void look(Config config) {
    Object seen = material.apply(config);
    boolean settled = seen.equals(lastSeen);
    lastSeen = seen;
    if (!settled || seen.equals(lastTried)) {
      return;
    }
    lastTried = seen;
    try {
      T next = remake.apply(config, value);
      if (!seen.equals(material.apply(config))) {
        // What was read is not what had settled.
        lastTried = new Object();
        return;
      }
      listeners.forEach(listener -> listener.accept(next));
      value = next;
      LOG.info("The setting {} is renewed", name);
    } catch (RuntimeException e) {
      LOG.error("The setting {} stays as it was: {}", name, e.getMessage());
    }
  }
}
