package dev.scheduler.core.actor;

import dev.scheduler.core.wire.Question;
import java.util.concurrent.CompletableFuture;

/** The SlaveRegistry, on the instance where it runs. */
public interface Registrar {
  long epoch();

  CompletableFuture<?> answer(Question.OfRegistry<?> question);
}
