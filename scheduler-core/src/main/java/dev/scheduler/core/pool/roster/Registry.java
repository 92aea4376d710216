package dev.scheduler.core.pool.roster;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.settings.SettingsChange;
import dev.scheduler.core.settings.StoredSettings;
import java.util.Map;
import java.util.TreeMap;

/** All that the SlaveRegistry stores: the roster, and each pool's settings. */
public record Registry(Roster roster, Map<String, StoredSettings> settings) {
  private static final int VERSION = 1;

  public static Registry empty() {
    return new Registry(new Roster(), new TreeMap<>());
  }

  public static Registry read(Bytes snapshot) {
    ByteReader in = new ByteReader(snapshot).version(VERSION);
    Registry registry = new Registry(Roster.read(in.bytes()), new TreeMap<>());
    while (in.hasMore()) {
      registry.settings.put(in.text(), StoredSettings.read(in));
    }
    return registry;
  }

  public Bytes snapshot() {
    ByteWriter out = new ByteWriter().tag(VERSION).bytes(roster.snapshot());
    settings.forEach((pool, stored) -> stored.write(out.text(pool)));
    return out.toBytes();
  }

  public StoredSettings settingsOf(String pool) {
    return settings.getOrDefault(pool, StoredSettings.NONE);
  }

  /** Takes in a {@link WorkerEvent} or a {@link SettingsChange}. */
  public Registry apply(Object event) {
    if (event instanceof SettingsChange change) {
      settings.put(change.pool(), settingsOf(change.pool()).after(change));
    } else {
      roster.apply((WorkerEvent) event);
    }
    return this;
  }
}
