package dev.scheduler.bench.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChildTest {
  private final List<String> callsById = new ArrayList<>();

  @Test
  void theIdOfAProcessThatHasEndedIsLeftAlone() {
    Child child = new Child("ended", new Ended(), Path.of("ended.log"));

    child.signal("CONT");
    child.killFamily();
    child.close();

    assertThat(callsById).isEmpty();
  }

  /** Notes each call that would reach whichever process has its id by now. */
  private final class Ended extends Process {
    @Override
    public long pid() {
      throw new AssertionError("its id was used");
    }

    @Override
    public CompletableFuture<Process> onExit() {
      callsById.add("onExit");
      return CompletableFuture.completedFuture(this);
    }

    @Override
    public Stream<ProcessHandle> descendants() {
      callsById.add("descendants");
      return Stream.empty();
    }

    @Override
    public int exitValue() {
      return 0;
    }

    @Override
    public int waitFor() {
      return 0;
    }

    @Override
    public void destroy() {}

    @Override
    public OutputStream getOutputStream() {
      return OutputStream.nullOutputStream();
    }

    @Override
    public InputStream getInputStream() {
      return InputStream.nullInputStream();
    }

    @Override
    public InputStream getErrorStream() {
      return InputStream.nullInputStream();
    }
  }
}
