package dev.scheduler.server.handler;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes named pipes. That takes a process, so it makes many at a time. */
final class Pipes {
  private static final int AT_A_TIME = 64;
  private static final Deque<Path> STOCK = new ArrayDeque<>();
  private static @Nullable Path folder;

  private Pipes() {}

  /** Puts a new pipe at a path in the temporary folder. */
  static synchronized void make(Path target) throws IOException, InterruptedException {
    // A cleaner of temporary files may have been there.
    if (STOCK.isEmpty() || !Files.exists(STOCK.element())) {
      refill();
    }
    Files.move(STOCK.remove(), target, StandardCopyOption.ATOMIC_MOVE);
  }

  private static void refill() throws IOException, InterruptedException {
    if (folder == null) {
      Runtime.getRuntime().addShutdownHook(new Thread(Pipes::discard));
    }
    discard();
    Path made = Files.createTempDirectory("scheduler-pipes-");
    folder = made;
    List<Path> pipes =
        IntStream.range(0, AT_A_TIME).mapToObj(number -> made.resolve("pipe-" + number)).toList();
    if (new ProcessBuilder(
                Stream.concat(Stream.of("mkfifo"), pipes.stream().map(Path::toString)).toList())
            .start()
            .waitFor()
        != 0) {
      throw new IOException("mkfifo failed in " + made);
    }
    STOCK.addAll(pipes);
  }

  private static synchronized void discard() {
    STOCK.clear();
    if (folder != null) {
      FlowFiles.delete(folder);
    }
  }
}
