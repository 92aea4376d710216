package dev.scheduler.client;

import java.lang.reflect.Type;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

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
    return StreamSupport.stream(spliterator(), false);
  }

  @Override
  public Iterator<Input<T>> iterator() {
    return new Iterator<>() {
      private Iterator<String> page = Collections.emptyIterator();
      private @Nullable String cursor;
      private boolean more = true;

      @Override
      public boolean hasNext() {
        while (!page.hasNext() && more) {
          Map<String, String> reply = Json.fields(attempt.calls().inputs(attempt, step, cursor));
          page = Json.items(reply.getOrDefault("inputs", "[]")).iterator();
          cursor = Json.string(reply, "cursor");
          more = cursor != null;
        }
        return page.hasNext();
      }

      @Override
      public Input<T> next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return new Input<>(page.next(), type, attempt.mapper());
      }
    };
  }
}
