package dev.scheduler.bench.chaos.history;

/**
 * One call of a handler, as far as its worker has told of it. A worker that is killed leaves runs
 * with no end, or with no answer.
 *
 * @param name unique among all runs, and also the result that the handler returns
 * @param worker the process, which has a new name each time that it starts
 * @param version the purpose of the record whose payload the handler got
 * @param ended {@link History#NEVER} until the handler has returned
 * @param answered {@link History#NEVER} until the service has answered its result
 */
public record Run(
    String name,
    String task,
    String worker,
    Sent.Purpose version,
    int attempt,
    long started,
    long ended,
    Outcome outcome,
    long answered,
    Answer answer) {

  /** How the handler ended. */
  public enum Outcome {
    UNFINISHED,
    SUCCEEDED,
    FAILED,
    /** The service told the worker to stop it. */
    STOPPED
  }

  /** What the service said to the result. */
  public enum Answer {
    UNANSWERED,
    ACCEPTED,
    STALE
  }

  public static Run begun(
      String name, String task, String worker, Sent.Purpose version, int attempt, long time) {
    return new Run(
        name,
        task,
        worker,
        version,
        attempt,
        time,
        History.NEVER,
        Outcome.UNFINISHED,
        History.NEVER,
        Answer.UNANSWERED);
  }

  public Run endedAt(long time, Outcome how) {
    return new Run(name, task, worker, version, attempt, started, time, how, answered, answer);
  }

  public Run answeredAt(long time, Answer how) {
    return new Run(name, task, worker, version, attempt, started, ended, outcome, time, how);
  }

  public boolean accepted() {
    return answer == Answer.ACCEPTED;
  }

  /** Whether the service has confirmed that this run succeeded. */
  public boolean done() {
    return accepted() && outcome == Outcome.SUCCEEDED;
  }
}
