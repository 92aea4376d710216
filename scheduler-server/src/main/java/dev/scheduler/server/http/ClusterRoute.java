package dev.scheduler.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.actor.routing.ClusterView;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Call;
import dev.scheduler.server.access.Need;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Shows the instances and the partitions. It answers while Kafka or Cassandra is away, with no
 * lags.
 */
record ClusterRoute(Actors actors, Topic topic) {
  private static final long LAG_WAIT_MS = 1_000;

  List<Route> routes() {
    return List.of(Route.of(Need.OBSERVE, "GET", "/v1/cluster", exchange -> show()));
  }

  private CompletableFuture<Reply> show() {
    ClusterView view = actors.cluster();
    CompletableFuture<Map<Integer, TopicPosition>> ends = topic.ends();
    return Futures.each(view.partitions(), partition -> lag(partition.id(), ends))
        .thenApply(
            lags ->
                Reply.json(
                    200,
                    json -> {
                      Reply.writeObjects(
                          json, "instances", view.instances(), instance -> write(json, instance));
                      Reply.writeObjects(
                          json,
                          "partitions",
                          view.partitions(),
                          partition -> write(json, partition, lags.get(partition.id())));
                    }));
  }

  private CompletableFuture<Optional<Long>> lag(
      int partition, CompletableFuture<Map<Integer, TopicPosition>> ends) {
    return ends.thenCompose(
            all ->
                actors
                    .directory()
                    .call(partition, null, new Call.Reach())
                    .thenApply(
                        read -> Optional.ofNullable(all.get(partition)).map(read::recordsUntil)))
        .orTimeout(LAG_WAIT_MS, TimeUnit.MILLISECONDS)
        .exceptionally(error -> Optional.empty());
  }

  private static void write(JsonGenerator json, ClusterView.Instance instance) throws IOException {

    json.writeStringField("name", instance.name());
    json.writeStringField("site", instance.site().isEmpty() ? null : instance.site());
    json.writeStringField("state", instance.state());
    json.writeBooleanField("registry", instance.registry());
    json.writeArrayFieldStart("partitions");
    for (int partition : instance.partitions()) {
      json.writeNumber(partition);
    }
    json.writeEndArray();
  }

  private static void write(JsonGenerator json, ClusterView.Partition partition, Optional<Long> lag)
      throws IOException {
    json.writeNumberField("id", partition.id());
    json.writeStringField("owner", partition.owner());
    json.writeStringField("state", partition.phase().label());
    json.writeObjectField("lag", lag.orElse(null));
  }
}
