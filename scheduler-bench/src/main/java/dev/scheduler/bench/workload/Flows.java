package dev.scheduler.bench.workload;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.bench.ours.OurSide;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.Task;
import dev.scheduler.client.TaskRef;
import dev.scheduler.client.TaskStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** What flows cost. Each parent reads all its children's results, and checks their number. */
public record Flows(OurSide side, Method method) {
  private static final int WIDE = 10_000;
  private static final int PARENTS_AT_ONCE = 3;
  private static final int LINKS = 100;
  private static final int CHAINS = 10;
  private static final int SCALING_TASKS = 100_000;
  private static final Duration PATIENCE = Duration.ofMinutes(30);
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The rate of the children of wide flows, three of which are open at a time. */
  Figure children() {
    List<String> faults = new ArrayList<>();
    fans(WIDE, PARENTS_AT_ONCE, parents -> parents < 4 * PARENTS_AT_ONCE, faults);
    long began = System.nanoTime();
    Sample window =
        fans(WIDE, PARENTS_AT_ONCE, parents -> Time.secondsSince(began) < method.seconds(), faults);
    return new Figure(window.rate(), window.describeRate(), faults);
  }

  /** The CPU of a flow of 10,000 children over that of one of 1,000. */
  Figure scaling() {
    List<String> faults = new ArrayList<>();
    Sample narrow = fans(WIDE / 10, 1, parents -> parents < SCALING_TASKS / (WIDE / 10), faults);
    Sample wide = fans(WIDE, 1, parents -> parents < SCALING_TASKS / WIDE, faults);
    return new Figure(
        10.0 * wide.totalCpuMicros() / narrow.totalCpuMicros(),
        "narrow: " + narrow.describeRate() + "; wide: " + wide.describeRate(),
        faults);
  }

  /** The median time from one task's start to that of the task which depends on it. */
  Figure chain() {
    SchedulerClient client = side.client();
    side.workers().begin(Staff.FULL);
    List<Long> linksMs = new ArrayList<>();
    for (int chain = 0; chain < CHAINS; chain++) {
      List<Task> tasks = new ArrayList<>();
      for (int link = 0; link < LINKS; link++) {
        Task.Builder task = OurSide.template(BenchTask.now((long) chain * LINKS + link));
        tasks.add((link == 0 ? task : task.after(tasks.get(link - 1))).build());
      }
      client.submit(tasks.subList(1, LINKS));
      Time.pause(0.5);
      client.submit(tasks.get(0));
      client.await(tasks.get(LINKS - 1).ref(), PATIENCE);
      List<Long> startsMs =
          tasks.stream().map(task -> startMs(client.get(task.ref()).orElseThrow())).toList();
      IntStream.range(1, LINKS)
          .forEach(link -> linksMs.add(startsMs.get(link) - startsMs.get(link - 1)));
    }
    new Driver(side).drain(CHAINS * LINKS);
    Collections.sort(linksMs);
    return new Figure(
        linksMs.get(linksMs.size() / 2),
        "a link, in whole ms: p99 " + linksMs.get(linksMs.size() * 99 / 100),
        side.workers().end(CHAINS * LINKS).faults(CHAINS * LINKS));
  }

  /** The time of one flow with as many leaves as a backlog has tasks, and its heap halfway. */
  public Figure huge() {
    long size = method.backlog();
    SchedulerClient client = side.client();
    side.workers().begin(Staff.FULL);
    long began = System.nanoTime();
    String id = client.submit(OurSide.fan(0, size));
    new Driver(side).drain(size / 2);
    double heapMiB = side.liveHeapBytes() / (double) (1 << 20);
    new Driver(side).drain(size);
    List<String> faults = new ArrayList<>();
    await(client, id, size, faults);
    double seconds = Time.secondsSince(began);
    faults.addAll(side.workers().end(size).faults(size));
    return new Figure(
        seconds,
        String.format(Locale.ROOT, "for %,d leaves, with %.0f MiB of heap halfway", size, heapMiB),
        faults);
  }

  private Sample fans(int width, int atOnce, LongPredicate goOn, List<String> faults) {
    SchedulerClient client = side.client();
    side.workers().begin(Staff.FULL);
    Sample start = Sample.of(side);
    Deque<String> open = new ArrayDeque<>();
    long parents = 0;
    for (; goOn.test(parents); parents++) {
      open.add(client.submit(OurSide.fan(parents * width, width)));
      if (open.size() == atOnce) {
        await(client, open.remove(), width, faults);
      }
    }
    open.forEach(id -> await(client, id, width, faults));
    new Driver(side).drain(parents * width);
    Sample window = Sample.of(side).minus(start);
    faults.addAll(side.workers().end(parents * width).faults(parents * width));
    return window;
  }

  private static void await(SchedulerClient client, String id, long leaves, List<String> faults) {
    TaskStatus parent = client.await(TaskRef.of(id).orderingKey(""), PATIENCE);
    if (!parent.result(Long.class).equals(Optional.of(leaves))) {
      faults.add(
          "a parent is "
              + parent.state()
              + ", and did not count "
              + leaves
              + " results: "
              + parent.error().orElse(""));
    }
  }

  private static long startMs(TaskStatus task) {
    try {
      return JSON.readTree(task.toJson())
          .path("history")
          .valueStream()
          .filter(entry -> entry.path("event").asText().equals("started"))
          .mapToLong(entry -> Instant.parse(entry.path("at").asText()).toEpochMilli())
          .findFirst()
          .orElseThrow(() -> new BenchException("a task of a chain has not started"));
    } catch (JsonProcessingException e) {
      throw new BenchException("the service's answer is not JSON", e);
    }
  }
}
