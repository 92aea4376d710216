package dev.scheduler.server.http;

import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.PoolSetup;
import dev.scheduler.core.partition.tables.RejectionTable;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.server.oncall.Monitor;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** The routes under {@code /v1}. */
public final class Api {
  private Api() {}

  /** The routes that answer while the instance still waits for Kafka or Cassandra. */
  public static List<Route> earlyRoutes(Monitor monitor, Clock clock) {
    return Stream.of(
            new DiagnosisRoutes(monitor).routes(),
            new ActorRoutes(monitor, clock).routes(),
            StaticFiles.routes())
        .flatMap(List::stream)
        .toList();
  }

  /**
   * The routes that need the running actors. The {@code publisher} may block the calling thread.
   */
  public static List<Route> routes(
      Actors actors,
      PoolSetup pools,
      Topic topic,
      Function<List<Outgoing>, CompletableFuture<Void>> publisher,
      Store store,
      Monitor monitor,
      Clock clock) {
    Directory directory = actors.directory();
    PoolGate gate = new PoolGate(directory, pools, clock);
    return Stream.of(
            new WorkerRoutes(directory, gate).routes(),
            new SubmitRoute(directory.count(), directory.format(), gate, publisher).routes(),
            new TaskRoutes(directory, clock).routes(),
            new WhyRoute(directory, clock).routes(),
            new InputsRoute(directory, clock).routes(),
            new ListRoutes(directory, new RejectionTable(store), clock).routes(),
            new TimelineRoutes(monitor, store, clock).routes(),
            new ScheduleRoutes(directory, gate, clock).routes(),
            new PoolRoutes(directory, gate, new PoolGate(directory, pools, clock), pools).routes(),
            new RosterRoutes(directory).routes(),
            new ClusterRoute(actors, topic).routes())
        .flatMap(List::stream)
        .toList();
  }
}
