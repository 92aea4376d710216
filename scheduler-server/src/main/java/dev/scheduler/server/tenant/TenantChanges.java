package dev.scheduler.server.tenant;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.settings.TenantRules;
import dev.scheduler.core.tenant.TenantBook;
import dev.scheduler.core.wire.Question;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reads and changes the tenants' settings at the registry. */
public record TenantChanges(Directory directory, Store store) {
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
        .thenCompose(
            saved ->
                edits.isEmpty()
                    ? completedFuture(List.of())
                    : directory.askOthers(new Question.Tenants(book.rules().version())))
        .thenApply(told -> book.rules());
  }
}
