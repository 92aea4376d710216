package dev.scheduler.core.tenant;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.settings.TenantRules;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * An instance's copy of the tenants' settings, which all its parts share. The registry decides each
 * change, and whoever asked for it stores the result in one row, which every instance reads.
 */
public final class TenantBook {
  private static final Shelf SHELF = new Shelf(Table.SETTINGS, Shelf.SHARED, 6);
  private static final Bytes VERSION = Bytes.utf8("version");
  private static final Bytes SETTINGS = Bytes.utf8("settings");

  public final OpenCounts counts = new OpenCounts();
  public final Refusals refusals = new Refusals();

  private volatile TenantRules rules = TenantRules.NONE;

  /** Their version never falls. */
  public TenantRules rules() {
    return rules;
  }

  /** Ends once the rules are at least as new as those that were stored when it was called. */
  public CompletableFuture<Void> refresh(Store store) {
    return store
        .get(SHELF, List.of(VERSION))
        .thenCompose(
            rows ->
                rows.isEmpty() || new ByteReader(rows.get(0).value()).number() <= rules.version()
                    ? Futures.done()
                    : store
                        .get(SHELF, List.of(SETTINGS))
                        .thenAccept(
                            found ->
                                found.forEach(
                                    row ->
                                        adopt(StoredSettings.read(new ByteReader(row.value()))))));
  }

  /** The version is the stamp, so a late write undoes nothing. */
  public CompletableFuture<Void> save(Store store, StoredSettings settings) {
    List<Change> rows =
        List.of(
            new Change.Put(VERSION, new ByteWriter().number(settings.version()).toBytes()),
            new Change.Put(SETTINGS, settings.write(new ByteWriter()).toBytes()));
    return settings.version() <= rules.version()
        ? Futures.done()
        : store.write(SHELF, rows, settings.version()).thenRun(() -> adopt(settings));
  }

  private synchronized void adopt(StoredSettings settings) {
    if (settings.version() > rules.version()) {
      rules = new TenantRules(settings);
    }
  }
}
