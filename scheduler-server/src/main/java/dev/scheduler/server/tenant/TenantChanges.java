package dev.scheduler.server.tenant;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Field;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.settings.TenantRules;
import dev.scheduler.core.tenant.TenantBook;
import dev.scheduler.core.wire.Question;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Reads and changes the tenants' settings at the registry. */
public record TenantChanges(Directory directory, Store store) {
  private static final long SPREAD_SECONDS = 2;

  /** The newest settings there are. */
  public CompletableFuture<TenantRules> newest() {
    return make("", List.of());
  }

  /**
   * Makes a change, unless that would pass the limits. It ends once the settings are stored, and in
   * force on each instance that answers.
   */
  public CompletableFuture<TenantRules> make(String by, List<Edit> edits) {
    if (!directory.format().allows(2)) {
      return edits.isEmpty()
          ? completedFuture(TenantRules.NONE)
          : failedFuture(new UnavailableException(FormatGate.needsTwo("the settings of tenants")));
    }
    TenantBook book = directory.tenants();
    return directory
        .askPatiently(new Question.Configure(StoredSettings.OF_TENANTS, by, edits))
        .thenCompose(settings -> book.save(store, settings))
        .thenCompose(saved -> edits.isEmpty() ? Futures.done() : spread(edits))
        .thenApply(told -> book.rules());
  }

  /** Whoever does not answer finds the settings by itself within a second. */
  private CompletableFuture<Void> spread(List<Edit> edits) {
    boolean caps =
        edits.stream().anyMatch(edit -> edit.field() == Field.MAX_OPEN && edit.value() != null);
    // A partition counts its tasks anew before it answers a call.
    return directory
        .askOthers(new Question.Tenants(directory.tenants().rules().version()))
        .thenCompose(
            told ->
                Futures.each(
                    caps ? directory.partitions().all() : List.<Integer>of(),
                    id -> directory.partitions().call(id, null, new Call.Epoch())))
        .orTimeout(SPREAD_SECONDS, TimeUnit.SECONDS)
        .handle((counted, error) -> null);
  }
}
