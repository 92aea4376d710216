package dev.scheduler.client;

import java.lang.reflect.Type;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How a task's children or dependencies have ended, in the order given. They are fetched a page at
 * a time as you go through them, which must be during the attempt.
 */
public final class Inputs<T> implements Iterable<Input<T>> {
  private final Attempt attempt;
  private final String step;
  private final Type type;
  private final Map<String, String> cause;

  Inputs(Attempt attempt, String step, Type type, Map<String, String> cause) {
    this.attempt = attempt;
    this.step = step;
    this.type = type;
    this.cause = cause;
  }

  /** Whether the wait ended by its time, which has cancelled the children that were open. */
  public boolean timedOut() {
    return "time".equals(Json.string(cause, "by"));
  }

  /** Whether every one has succeeded in time. It fetches nothing. */
  public boolean allSucceeded() {
    return !timedOut() && cause.getOrDefault("failed", "0").equals("0");
  }

  /**
   * The results, if every one has succeeded.
   *
   * @throws FatalException if not. A retry of the task then runs only the others again.
   */
  public Stream<T> results() {
    if (!allSucceeded()) {
      String first =
          stream()
              .filter(input -> !input.succeeded())
              .findFirst()
              .map(
                  input ->
                      "; the first is "
                          + input.id()
                          + ", which is "
                          + input.state()
                          + input.error().map(error -> ": " + error).orElse(""))
              .orElse("");
      throw new FatalException(
          (timedOut()
                  ? "the time ran out for the children"
                  : cause.get("failed") + " children did not succeed")
              + " at step \""
              + step
              + "\""
              + first);
    }
    return stream().map(Input::result);
  }

  public Stream<Input<T>> stream() {
    return Pages.stream("inputs", cursor -> attempt.calls().inputs(attempt, step, cursor))
        .map(input -> new Input<>(input, type, attempt.codec()));
  }

  @Override
  public Iterator<Input<T>> iterator() {
    return stream().iterator();
  }
}
