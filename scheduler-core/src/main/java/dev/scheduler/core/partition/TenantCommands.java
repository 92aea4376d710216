package dev.scheduler.core.partition;

import dev.scheduler.core.query.TenantCall;
import java.util.Map;
import java.util.function.Consumer;

/** Answers the calls about tenants. */
record TenantCommands(Quotas quotas, Eraser eraser) implements TenantCall.TenantHandler {
  @Override
  public Map<String, TenantCall.Counts> counts(TenantCall.Count call) {
    return quotas.counts(call);
  }

  @Override
  public long spend(String tenant, int records) {
    return quotas.spend(tenant, records);
  }

  @Override
  public void erased(Consumer<Map<String, Long>> reply) {
    eraser.done(reply);
  }
}
