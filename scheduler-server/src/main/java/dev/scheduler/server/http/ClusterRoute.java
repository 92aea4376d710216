package dev.scheduler.server.http;

import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.actor.routing.ClusterView;
import dev.scheduler.core.actor.routing.FormatView;
import dev.scheduler.core.growth.Growth;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Call;
import dev.scheduler.server.access.Need;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Shows the instances and the partitions. It answers while Kafka or Cassandra is away, with no
 * lags.
 */
record ClusterRoute(Actors actors, Topic topic) {
  private static final long LAG_WAIT_MS = 1_000;

  record ClusterJson(
      List<InstanceJson> instances,
      List<PartitionJson> partitions,
      FormatJson format,
      @Nullable Integer growingTo) {}

  record HoldoutJson(String name, String reason) {}

  record FormatJson(int version, int newest, List<HoldoutJson> heldBackBy) {
    static FormatJson of(FormatView format) {
      return new FormatJson(
          format.version(),
          format.newest(),
          format.heldBackBy().stream()
              .map(holdout -> new HoldoutJson(holdout.name(), holdout.reason().label()))
              .toList());
    }
  }

  record InstanceJson(
      String name,
      @Nullable String site,
      String state,
      boolean registry,
      List<Integer> partitions) {
    static InstanceJson of(ClusterView.Instance instance) {
      return new InstanceJson(
          instance.name(),
          TaskJson.orNull(instance.site()),
          instance.state(),
          instance.registry(),
          instance.partitions());
    }
  }

  record PartitionJson(int id, @Nullable String owner, String state, @Nullable Long lag) {
    static PartitionJson of(ClusterView.Partition partition, Optional<Long> lag) {
      return new PartitionJson(
          partition.id(), partition.owner(), partition.phase().label(), lag.orElse(null));
    }
  }

  List<Route> routes() {
    return List.of(Route.of(Need.OBSERVE, "GET", "/v1/cluster", exchange -> show()));
  }

  private CompletableFuture<Reply> show() {
    ClusterView view = actors.cluster();
    Growth growth = actors.directory().growth().current();
    CompletableFuture<Map<Integer, TopicPosition>> ends = topic.ends();
    List<InstanceJson> instances = view.instances().stream().map(InstanceJson::of).toList();
    return Futures.each(
            view.partitions(),
            partition ->
                lag(partition.id(), ends).thenApply(lag -> PartitionJson.of(partition, lag)))
        .thenApply(
            partitions ->
                Reply.json(
                    200,
                    new ClusterJson(
                        instances,
                        partitions,
                        FormatJson.of(actors.format()),
                        growth.steady() ? null : growth.order().target())));
  }

  private CompletableFuture<Optional<Long>> lag(
      int partition, CompletableFuture<Map<Integer, TopicPosition>> ends) {
    return ends.thenCompose(
            all ->
                actors
                    .directory()
                    .partitions()
                    .call(partition, null, new Call.Reach())
                    .thenApply(
                        read -> Optional.ofNullable(all.get(partition)).map(read::recordsUntil)))
        .orTimeout(LAG_WAIT_MS, TimeUnit.MILLISECONDS)
        .exceptionally(error -> Optional.empty());
  }
}
