package dev.scheduler.core.query;

import dev.scheduler.core.port.topic.TopicPosition;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reaches the partitions in the name of an access token, which the tasks' histories then have. */
public record SignedCalls(Partitions partitions, String by) implements Partitions {
  @Override
  public int count() {
    return partitions.count();
  }

  @Override
  @SuppressWarnings("unchecked") // A signed call is of the same type.
  public <R> CompletableFuture<R> call(int partition, @Nullable TopicPosition after, Call<R> call) {
    Call<?> signed = call;
    if (call instanceof Call.Act act) {
      signed = new Call.Act(act.key(), act.action(), by);
    } else if (call instanceof Call.Visit visit) {
      signed =
          new Call.Visit(
              visit.filter(),
              visit.candidates(),
              visit.action(),
              visit.dryRun(),
              visit.inOrder(),
              by);
    }
    return partitions.call(partition, after, (Call<R>) signed);
  }
}
