package dev.scheduler.core.pool;

import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Token;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers one worker's requests about single attempts into few messages for each partition. */
final class Requests {
  private record Kind(int partition, boolean resend, @Nullable Outcome outcome) {}

  private final String worker;
  private final int partitions;
  private final Map<Kind, List<Token>> gathered = new LinkedHashMap<>();

  Requests(String worker, int partitions) {
    this.partitions = partitions;
    this.worker = worker;
  }

  void verify(Token token, boolean resend) {
    add(new Kind(token.home(partitions), resend, null), token);
  }

  void abandon(Token token, Outcome outcome) {
    add(new Kind(token.home(partitions), false, outcome), token);
  }

  void send(WorkerSession.Outbox outbox) {
    gathered.forEach(
        (kind, tokens) ->
            outbox.toPartition(
                kind.partition(),
                kind.outcome() == null
                    ? new PoolRequest.Verify(worker, tokens, kind.resend())
                    : new PoolRequest.Abandon(worker, tokens, kind.outcome())));
    gathered.clear();
  }

  private void add(Kind kind, Token token) {
    gathered.computeIfAbsent(kind, any -> new ArrayList<>()).add(token);
  }
}
