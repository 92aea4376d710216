package dev.scheduler.bench.chaos;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.bench.chaos.history.Cut;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import dev.scheduler.client.Task;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Starts a flow every other second, and checks at the end that none was stranded, no child was made
 * twice (G9), and each end reached the topic of outcomes.
 */
final class FlowLoad implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int STALL_SECONDS = 90;
  private static final int SHOWN = 5;
  private static final int WAITS = 3;

  private final Deployment deployment;
  private final Api api;
  private final History history;
  private final Random random;

  /** Every record, and whether Kafka has it. One that a cut of its log took is sent again. */
  private final Map<Task, Boolean> acknowledged = new LinkedHashMap<>();

  private final CompletableFuture<Void> publishing;
  private volatile boolean over;
  private int cutsSeen;
  private int flows;

  FlowLoad(Deployment deployment, Api api, History history, Random random) {
    this.deployment = deployment;
    this.api = api;
    this.history = history;
    this.random = random;
    publishing =
        CompletableFuture.runAsync(this::publish, work -> new Thread(work, "flows").start());
  }

  /** Starts no more flows, waits for the open ones, and gives what is wrong. */
  List<String> check(PrintWriter out) {
    over = true;
    publishing.join();
    return check(Deployment.NAME, out);
  }

  /**
   * Sends every record again, to a restored service that has only some of them, and checks that.
   */
  List<String> checkRestored(PrintWriter out) {
    acknowledged.replaceAll((record, known) -> false);
    return check(Deployment.RESTORED, out);
  }

  private List<String> check(String service, PrintWriter out) {
    send();
    awaitEnds();
    List<String> faults = new ArrayList<>();
    Map<String, Long> parts =
        list("type=part").stream()
            .collect(
                Collectors.groupingBy(
                    part -> part.path("id").asText().split("\\.", 2)[0], Collectors.counting()));
    Map<String, Set<String>> events = outcomes(service);
    if (service.equals(Deployment.RESTORED)) {
      // What had ended before the backup was announced by the first service.
      outcomes(Deployment.NAME).forEach(events::putIfAbsent);
    }
    for (int number = 0; number < flows; number++) {
      String id = "flow-" + number;
      int width = FlowHandlers.width(id);
      if (parts.getOrDefault(id, 0L) != width) {
        faults.add("G9: %s has %s children, and asked for %d".formatted(id, parts.get(id), width));
      }
      checkTask(id, width, WAITS, events, faults);
      checkTask("follower-" + number, width, 1, events, faults);
    }
    out.printf(
        Locale.ROOT,
        "Flows: %,d, with %,d children and %,d ends on the topic: %d faults%n",
        flows,
        parts.values().stream().mapToLong(Long::longValue).sum(),
        events.size(),
        faults.size());
    return faults.stream().limit(SHOWN).toList();
  }

  @Override
  public void close() {
    over = true;
  }

  /** A flow's three records go in any order, so signals and dependants often come first. */
  private void publish() {
    for (; !over; flows++) {
      String id = "flow-" + flows;
      List<Task> records =
          new ArrayList<>(
              List.of(
                  FlowHandlers.patient("parent").id(id).notify(true).build(),
                  FlowHandlers.patient("follower")
                      .id("follower-" + flows)
                      .after(id)
                      .notify(true)
                      .build(),
                  Task.signal(id, "go").build()));
      Collections.shuffle(records, random);
      for (Task record : records) {
        acknowledged.put(record, false);
        send();
        Time.pause(2.0 / records.size());
      }
    }
  }

  private void send() {
    for (List<Cut> cuts = List.copyOf(history.cuts); cutsSeen < cuts.size(); cutsSeen++) {
      Set<String> lost =
          cuts.get(cutsSeen).records().stream()
              .map(Cut.RecordName::task)
              .collect(Collectors.toSet());
      acknowledged.replaceAll((record, known) -> known && !lost.contains(record.id()));
    }
    List<Task> due =
        acknowledged.keySet().stream()
            .filter(record -> !acknowledged.getOrDefault(record, false))
            .toList();
    if (!due.isEmpty() && api.submit(due.stream().map(Task::toJson).toList())) {
      due.forEach(record -> acknowledged.put(record, true));
    }
  }

  private void awaitEnds() {
    int fewest = Integer.MAX_VALUE;
    for (long movedAt = System.nanoTime();
        fewest > 0 && Time.secondsSince(movedAt) < STALL_SECONDS;
        Time.pause(2)) {
      int open = list("state=scheduled,ready,running,retrying,suspended").size();
      movedAt = open < fewest ? System.nanoTime() : movedAt;
      fewest = Math.min(fewest, open);
    }
  }

  private void checkTask(
      String id, int result, int waits, Map<String, Set<String>> events, List<String> faults) {
    JsonNode task = api.require("GET", "/v1/tasks/" + id + "?orderingKey=&stale=true", "");
    long resumes =
        task.path("history")
            .valueStream()
            .filter(entry -> entry.path("event").asText().equals("resumed"))
            .count();
    if (!task.path("state").asText().equals("succeeded")
        || task.path("result").asInt() != result
        || resumes > waits) {
      faults.add("G9: " + id + " did not end as it should: " + task);
    } else if (events.getOrDefault(id, Set.of()).size() != 1) {
      faults.add("the end of " + id + " is on the topic as " + events.get(id));
    }
  }

  private List<JsonNode> list(String filter) {
    return api.tasks("pool=" + FlowHandlers.POOL + "&" + filter);
  }

  /** The distinct events of each task. */
  private Map<String, Set<String>> outcomes(String service) {
    Map<String, Set<String>> events = new HashMap<>();
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", deployment.brokers()),
            new StringDeserializer(),
            new StringDeserializer())) {
      String topic = service + "-outcomes";
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(one -> new TopicPartition(topic, one.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofSeconds(1))) {
          events
              .computeIfAbsent(
                  JSON.readTree(record.value()).path("id").asText(), first -> new HashSet<>())
              .add(record.value());
        }
      }
    } catch (JsonProcessingException e) {
      throw new BenchException("an outcome is not JSON", e);
    }
    return events;
  }
}
