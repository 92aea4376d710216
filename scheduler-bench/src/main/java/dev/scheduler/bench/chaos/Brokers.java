package dev.scheduler.bench.chaos;

import static java.util.Objects.requireNonNull;

import dev.scheduler.bench.process.Time;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/** What an operator does to the task topic. */
final class Brokers implements AutoCloseable {
  static final String TOPIC = Deployment.NAME + "-tasks";

  private final Admin admin;

  Brokers(String addresses) {
    admin = Admin.create(Map.of("bootstrap.servers", addresses));
  }

  /** Moves one copy of every other partition to a broker, and returns when that is done. */
  void reassignTo(int broker) {
    Map<TopicPartition, Optional<NewPartitionReassignment>> moves = new HashMap<>();
    for (TopicPartitionInfo partition : partitions()) {
      if (partition.partition() % 2 == 0) {
        List<Integer> replicas =
            new ArrayList<>(partition.replicas().stream().map(Node::id).toList());
        replicas.set(0, broker);
        moves.put(
            new TopicPartition(TOPIC, partition.partition()),
            Optional.of(new NewPartitionReassignment(replicas)));
      }
    }
    await(admin.alterPartitionReassignments(moves).all());
    while (!await(admin.listPartitionReassignments().reassignments()).isEmpty()) {
      Time.pause(0.5);
    }
  }

  @Override
  public void close() {
    admin.close();
  }

  private List<TopicPartitionInfo> partitions() {
    return requireNonNull(await(admin.describeTopics(List.of(TOPIC)).allTopicNames()).get(TOPIC))
        .partitions();
  }

  private static <T> T await(KafkaFuture<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
