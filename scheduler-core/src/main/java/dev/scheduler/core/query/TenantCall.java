package dev.scheduler.core.query;

import java.util.Map;
import java.util.function.Consumer;

/** A call about tenants. */
public sealed interface TenantCall<R> extends Call<R> {
  /** Answers these calls. */
  interface TenantHandler {
    Map<String, Counts> counts(Count call);

    long spend(String tenant, int records);

    void erased(Consumer<Map<String, Long>> reply);
  }

  /** A tenant's tasks. Those behind an ordering key are open, but not ready. */
  record Counts(long open, long ready, long running) {
    public static final Counts NONE = new Counts(0, 0, 0);

    public Counts plus(Counts other) {
      return new Counts(open + other.open, ready + other.ready, running + other.running);
    }
  }

  /** Counts the tasks of the first tenants, by name, from one name on. */
  record Count(String from, int tenants) implements TenantCall<Map<String, Counts>> {
    @Override
    public void run(Call.Handler handler, Consumer<Map<String, Counts>> reply) {
      reply.accept(handler.tenants().counts(this));
    }
  }

  /**
   * Counts records against a {@code submitRate} and gives 0, or else gives how long they must wait.
   */
  record Spend(String tenant, int records) implements TenantCall<Long> {
    @Override
    public void run(Call.Handler handler, Consumer<Long> reply) {
      reply.accept(handler.tenants().spend(tenant, records));
    }
  }

  /** Gives the running erasures that this partition has done, each with the time that it began. */
  record Erased() implements TenantCall<Map<String, Long>> {
    @Override
    public void run(Call.Handler handler, Consumer<Map<String, Long>> reply) {
      handler.tenants().erased(reply);
    }
  }
}
