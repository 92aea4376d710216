package dev.scheduler.server.http;

import dev.scheduler.core.actor.Actors;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.actor.PoolSetup;
import dev.scheduler.core.tables.RejectionTable;
import dev.scheduler.core.topic.Outgoing;
import dev.scheduler.core.topic.Topic;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** The routes under {@code /v1}. */
public final class Api {
  private Api() {}

  /** The publisher may block the calling thread. */
  public static List<Route> routes(
      Actors actors,
      PoolSetup pools,
      Topic topic,
      Function<List<Outgoing>, CompletableFuture<Void>> publisher,
      RejectionTable rejections,
      Clock clock) {
    Directory directory = actors.directory();
    return Stream.of(
            new WorkerRoutes(directory).routes(),
            new SubmitRoute(directory.count(), publisher).routes(),
            new TaskRoutes(directory, clock).routes(),
            new ListRoutes(directory, rejections, clock).routes(),
            new ScheduleRoutes(directory, clock).routes(),
            new PoolRoutes(directory, pools).routes(),
            new RosterRoutes(directory).routes(),
            new ClusterRoute(actors, topic).routes())
        .flatMap(List::stream)
        .toList();
  }
}
