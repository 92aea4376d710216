package dev.scheduler.core.actor.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.wire.Holding;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RoutesTest {
  private final Routes routes = new Routes();

  @Test
  void theHighestEpochWinsWhoeverStillClaimsALowerOne() {
    routes.update(at(2), Map.of("frozen", at(1), "new", at(3), "recovering", at(0)));

    assertThat(routes.to(0).peer).isEqualTo("new");
  }

  @Test
  void anAnswerThatIsAwaitedFailsOnceItsOwnerIsReplaced() {
    routes.update(List.of(), Map.of("old", at(1)));
    CompletableFuture<String> answer = new CompletableFuture<>();
    routes.to(0).guard(answer);

    assertThat(routes.update(List.of(), Map.of("old", at(1)))).isEmpty();
    assertThat(answer).isNotDone();
    assertThat(routes.update(at(2), Map.of("old", at(1)))).containsExactly(0);
    assertThat(answer).isCompletedExceptionally();
  }

  @Test
  void aWaitEndsWithARouteOrWhenItIsGivenUp() {
    CompletableFuture<Routes.Route> found = routes.await(0);
    CompletableFuture<Routes.Route> vacant = routes.await(1);

    routes.update(at(1), Map.of());
    routes.giveUpWaiting();

    assertThat(found.join().epoch).isEqualTo(1);
    assertThat(vacant).isCompletedExceptionally();
  }

  private static List<Holding> at(long epoch) {
    return List.of(new Holding(0, epoch, Holding.Phase.RUNNING));
  }
}
