package dev.scheduler.core.pool;

import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Token;
import org.jspecify.annotations.Nullable;

/** A committed fact about one attempt. */
public sealed interface AttemptChange {
  String worker();

  Token token();

  /**
   * The attempt is live.
   *
   * @param work present if it is to be handed to its worker
   */
  record Live(RunningAttempt attempt, @Nullable Assignment work) implements AttemptChange {
    @Override
    public String worker() {
      return attempt.worker();
    }

    @Override
    public Token token() {
      return attempt.token();
    }
  }

  /**
   * The attempt is not, or no longer, this worker's.
   *
   * @param reported whether the worker has sent its result, and so needs no telling
   */
  record Ended(Token token, String worker, boolean reported) implements AttemptChange {}
}
