package dev.scheduler.bench.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** The main loop of a worker process. The process serves every run, so that it stays warm. */
public final class WorkerLoop {
  static final ObjectMapper JSON = new ObjectMapper();

  /** Sets an answer apart from whatever the JVM itself prints. */
  static final String ANSWER = "answer ";

  /** One scheduler's way to run handlers. */
  public interface Starter {
    /** Starts workers that tell the tally of each task, and gives what stops them. */
    AutoCloseable start(String address, Staff staff, Tally tally) throws Exception;
  }

  private WorkerLoop() {}

  /** Answers requests until the benchmark is gone, and then exits. */
  public static void serve(Starter starter) {
    try {
      answerAll(starter);
      System.exit(0);
    } catch (Exception | LinkageError e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static void answerAll(Starter starter) throws Exception {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Tally tally = new Tally(0, 0);
    AutoCloseable workers = () -> {};
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      Request request = JSON.readValue(line, Request.class);
      if (request instanceof Request.Begin begin) {
        tally = new Tally(begin.keys(), begin.timedFrom());
        workers = starter.start(begin.address(), begin.staff(), tally);
      }
      if (request instanceof Request.End end) {
        workers.close();
        answer(tally.verdict(end.published()));
      } else {
        answer(tally.acceptedCount());
      }
    }
  }

  private static void answer(Object value) throws IOException {
    System.out.println(ANSWER + JSON.writeValueAsString(value));
  }
}
