package dev.scheduler.core.actor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import akka.actor.testkit.typed.javadsl.ActorTestKit;
import akka.actor.testkit.typed.javadsl.TestProbe;
import akka.actor.typed.ActorRef;
import com.typesafe.config.ConfigFactory;
import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.actor.routing.Network;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.grid.AllocationPolicy;
import dev.scheduler.core.grid.Usage;
import dev.scheduler.core.growth.GrowthBook;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.partition.NameLimits;
import dev.scheduler.core.partition.PartitionSettings;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.port.store.FakeStore;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Field;
import dev.scheduler.core.settings.Section;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.tenant.TenantBook;
import dev.scheduler.core.wire.Message;
import dev.scheduler.core.wire.Question;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** One instance's actors, over a fake store and a fake topic, with the test as their worker. */
abstract class Stage {
  static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final long HOUR_MS = Duration.ofHours(1).toMillis();

  final ActorTestKit kit =
      ActorTestKit.create(
          UUID.randomUUID().toString(),
          ConfigFactory.parseMap(
              Map.of(
                  "akka.actor.typed.default-mailbox.mailbox-type", LossyMailbox.class.getName())));
  final FakeStore store = new FakeStore(System::currentTimeMillis);
  final FakeTopic topic = new FakeTopic();
  final SimpleMeterRegistry metrics = new SimpleMeterRegistry();

  Duration sweepEvery = Duration.ofHours(1);
  Duration idleAfter = Duration.ofHours(1);
  long checkpointEveryMs = HOUR_MS;
  Supervision supervision = Supervision.DEFAULT;
  ActorRef<Guardian.Command> guardian;
  Actors actors;
  Directory directory;

  @AfterEach
  void stop() {
    topic.interrupted.complete(null);
    kit.shutdownTestKit();
  }

  void start(Store used) {
    Clock clock = Clock.systemUTC();
    Environment environment =
        new Environment(
            new PartitionSettings(
                "here",
                1,
                2,
                16 << 20,
                checkpointEveryMs,
                HOUR_MS,
                HOUR_MS,
                new FormatGate(FormatGate.NEWEST),
                new NameLimits(new NameLimits.Most(1_000, 1_000, 1_000), Set.of()),
                new TenantBook()),
            new GrowthBook(1),
            "",
            sweepEvery,
            supervision,
            new PoolSetup(
                AllocationPolicy.load(getClass().getClassLoader()),
                Map.of(),
                1_000,
                10_000,
                idleAfter),
            used,
            topic,
            topic::reader,
            new NoPeers(),
            new Meters("here", metrics, (partition, event, task) -> {}, clock),
            clock);
    TestProbe<Actors> probe = kit.createTestProbe();
    guardian = kit.spawn(Guardian.create());
    guardian.tell(new Guardian.Start(environment, probe.ref()));
    actors = probe.receiveMessage(PATIENCE);
    directory = actors.directory();
  }

  /** The store, but for the methods for which {@code fault} gives an answer or throws. */
  Store storeWith(Function<String, Object> fault) {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              Object answer = fault.apply(method.getName());
              return answer != null ? answer : method.invoke(store, arguments);
            });
  }

  void startAndAwaitReady() {
    start(store);
    awaitReady();
  }

  void awaitReady() {
    eventually().until(() -> actors.notReady().isEmpty());
  }

  Token take(String id) {
    List<Assignment> tasks = poll(1, Set.of()).tasks();
    assertThat(tasks).extracting(task -> task.token().key().id()).containsExactly(id);
    assertThat(tasks.get(0).attempt()).isEqualTo(1);
    return tasks.get(0).token();
  }

  Poll.Work poll(int slots, Set<Token> running) {
    return poll(slots, running, PATIENCE.toMillis());
  }

  Poll.Work poll(int slots, Set<Token> running, long waitMs) {
    Poll poll = new Poll("w", slots, running, waitMs, null, null, false);
    return (Poll.Work) directory.askPatiently(new Question.Polled("default", poll)).join();
  }

  boolean succeed(Token token) {
    Call.Result result =
        new Call.Result(token, new Outcome(Event.SUCCEEDED, true, null, null, null));
    return directory.partitions().call(0, null, new Call.Report(List.of(result))).join().get(0);
  }

  void setLease(String lease) {
    view(new StoredSettings(1, List.of(new Edit(Section.POOL, "", Field.LEASE, lease)), List.of()));
  }

  private PoolView view(StoredSettings settings) {
    return directory.askPatiently(new Question.View("default", settings)).join();
  }

  Usage view() {
    return view(StoredSettings.NONE).total();
  }

  double count(String counter, String... tags) {
    return metrics.get("scheduler." + counter).tags(tags).counter().count();
  }

  static ConditionFactory eventually() {
    return await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .dontCatchUncaughtExceptions();
  }

  private static final class NoPeers implements Network {
    @Override
    public String self() {
      return "here";
    }

    @Override
    public Set<String> members() {
      return Set.of();
    }

    @Override
    public void send(String address, Message message) {
      throw new IllegalStateException("there is nobody at " + address);
    }

    @Override
    public void listen(BiConsumer<String, Message> receiver) {}
  }
}
