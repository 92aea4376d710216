package dev.scheduler.core.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.partition.tables.Rejection;
import dev.scheduler.core.partition.tables.RejectionTable;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.port.store.FakeStore;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.Origin;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.BulkAction;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.ListCursor;
import dev.scheduler.core.query.Lookup;
import dev.scheduler.core.query.Partitions;
import dev.scheduler.core.query.Status;
import dev.scheduler.core.task.QueueKey;
import dev.scheduler.core.tenant.TenantBook;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The only partition of a service, on a fake clock, with the test as its pool and its consumer. */
final class Rig implements Partitions {
  static final QueueKey QUEUE = new QueueKey("default", "default", "t", 0);
  static final long CHECKPOINT_MS = 2_000;
  static final long KEEP_MS = Duration.ofHours(1).toMillis();

  long nowMs = 1_800_000_000_000L;
  final FakeStore store = new FakeStore(() -> nowMs);
  final FlakyStore connection = new FlakyStore(store);
  final Heard heard = new Heard();
  final FakeLog log = heard.log;
  final FormatGate format;
  final NameLimits names;
  final TenantBook tenants = new TenantBook();
  Partition partition;
  long mostMemoryBytes;

  private final PartitionSettings settings;
  private final Deque<Runnable> inbox = new ArrayDeque<>();
  private final SplittableRandom random = new SplittableRandom(1);
  private long grants;

  Rig() {
    this(16 << 20);
  }

  Rig(long memoryBytes) {
    this(memoryBytes, 1, FormatGate.NEWEST);
  }

  Rig(long memoryBytes, int partitions, int format) {
    this(memoryBytes, partitions, format, 10_000);
  }

  /** With more partitions than one, the rig is the first, and forwards to the others. */
  Rig(long memoryBytes, int partitions, int format, int mostNames) {
    names = new NameLimits(new NameLimits.Most(mostNames, mostNames, mostNames), Set.of());
    this.format = new FormatGate(format);
    settings =
        new PartitionSettings(
            "here",
            partitions,
            4,
            memoryBytes,
            CHECKPOINT_MS,
            KEEP_MS,
            2 * KEEP_MS,
            this.format,
            names,
            tenants);
    restart();
  }

  /** A record of type {@code t}, with further fields in which {@code '} stands for {@code "}. */
  static String record(String id, String... fields) {
    String more = Stream.of(fields).map(field -> "," + field).collect(Collectors.joining());
    return ("{'type':'t','id':'" + id + "'" + more + "}").replace('\'', '"');
  }

  static Outcome outcome(Event event) {
    return new Outcome(event, true, null, null, null);
  }

  /** Replaces the owner, as after a crash, and leaves its tasks held back. */
  void takeOver() {
    if (partition != null) {
      partition.close();
    }
    Partition.Ports ports =
        new Partition.Ports(connection, log, () -> this, heard, heard, inbox::add, random);
    log.read(null);
    partition = new Partition(0, settings, ports, nowMs);
    settle();
  }

  void restart() {
    takeOver();
    partition.startAfter(log.end());
    settle();
  }

  /** Leaves every task in the tables and none in memory. */
  void checkpointAndRestart() {
    settle();
    pass(2 * CHECKPOINT_MS);
    restart();
  }

  void publish(String... records) {
    Stream.of(records).forEach(value -> log.append(value, nowMs, null));
    settle();
  }

  /** Delivers a record that partition 1 had at an offset, and forwarded after another. */
  void forward(String record, long offset, long previousOffset) {
    forward(record, new Origin("topic", 1, offset, previousOffset));
  }

  void forward(String record, Origin origin) {
    log.append(record, nowMs, origin);
    settle();
  }

  List<Rejection> rejections() {
    return new RejectionTable(store).list(null, 1_000, nowMs).join();
  }

  /** Grants so many slots, and gives what starts. */
  List<Assignment> start(int count) {
    request(new PoolRequest.Grant(++grants, QUEUE, "worker", count));
    List<Assignment> started = List.copyOf(heard.handedOut);
    heard.handedOut.clear();
    return started;
  }

  Token startOne() {
    List<Assignment> started = start(1);
    assertThat(started).hasSize(1);
    return started.get(0).token();
  }

  /** Runs all that is offered to success, one at a time, and gives the ids in that order. */
  List<String> runAll() {
    List<String> ids = new ArrayList<>();
    int emptyGrants = 0;
    do {
      List<Assignment> started = start(1);
      emptyGrants += started.isEmpty() ? 1 : 0;
      assertThat(emptyGrants).as("grants that started nothing").isLessThan(3);
      for (Assignment work : started) {
        ids.add(work.token().key().id());
        report(work.token(), outcome(Event.SUCCEEDED));
      }
    } while (heard.offers.getOrDefault(QUEUE, 0L) > 0);
    return ids;
  }

  void request(PoolRequest.Body body) {
    partition.receive(new PoolRequest(QUEUE.pool(), 1, body));
    settle();
  }

  boolean report(Token token, Outcome outcome) {
    return await(call(0, null, new Call.Report(List.of(new Call.Result(token, outcome))))).get(0);
  }

  Answer act(String id, Action action) {
    return await(Lookup.act(this, id, "default", null, action, Map.of()));
  }

  Filter filter(Status... statuses) {
    return new Filter(
        Set.of(statuses),
        null,
        null,
        null,
        null,
        Filter.EARLIEST_MS,
        Filter.LATEST_MS,
        nowMs,
        null);
  }

  /** Acts on all tasks in some states, so many in a call, and gives their number. */
  int bulk(Action action, int perCall, Runnable afterEachCall, Status... statuses) {
    BulkAction bulk = new BulkAction(this, filter(statuses), action, Map.of());
    int count = 0;
    for (ListCursor at = ListCursor.START; at != null; ) {
      BulkAction.Done done = await(bulk.run(ListCursor.read(at.bytes()), perCall, false, format));
      count += done.count();
      at = done.next();
      afterEachCall.run();
    }
    return count;
  }

  /** Records with the ids that a prefix and a number give. */
  static String[] records(String prefix, int count, String... fields) {
    return ids(prefix, count).stream().map(id -> record(id, fields)).toArray(String[]::new);
  }

  static List<String> ids(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }

  Task get(String id) {
    return ((Answer.Found) act(id, Action.READ)).task();
  }

  /** Lets time pass, and steps only when the partition has asked for it. */
  void pass(long ms) {
    long endMs = nowMs + ms;
    while (partition.idleMs() <= endMs - nowMs) {
      nowMs += partition.idleMs();
      settle();
      assertThat(partition.idleMs()).isPositive();
    }
    nowMs = endMs;
    partition.setTime(nowMs);
  }

  /** Moves the clock at once, forwards or back. */
  void jump(long ms) {
    nowMs += ms;
    settle();
  }

  <T> T await(CompletableFuture<T> answer) {
    settle();
    assertThat(answer).isDone();
    return answer.join();
  }

  @Override
  public int count() {
    return 1;
  }

  @Override
  public <R> CompletableFuture<R> call(int id, @Nullable TopicPosition after, Call<R> call) {
    CompletableFuture<R> answer = new CompletableFuture<>();
    inbox.add(() -> partition.call(after, call, answer));
    return answer;
  }

  void settle() {
    partition.setTime(nowMs);
    Batch batch;
    do {
      while (!inbox.isEmpty()) {
        inbox.remove().run();
      }
      batch = log.poll();
      if (batch != null) {
        partition.receive(batch);
      }
      partition.step();
      mostMemoryBytes = Math.max(mostMemoryBytes, partition.memoryBytes());
    } while (!inbox.isEmpty() || batch != null || log.behind());
  }
}
