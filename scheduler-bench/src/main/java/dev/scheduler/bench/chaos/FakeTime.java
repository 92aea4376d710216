package dev.scheduler.bench.chaos;

import dev.scheduler.bench.process.BenchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives one process a wrong wall clock, with libfaketime. */
final class FakeTime {
  private FakeTime() {}

  /** Where Debian's package puts the library, if it is installed. */
  static Optional<Path> library() {
    try (Stream<Path> folders = Files.list(Path.of("/usr/lib"))) {
      return folders
          .map(folder -> folder.resolve("faketime/libfaketimeMT.so.1"))
          .filter(Files::exists)
          .findFirst();
    } catch (IOException e) {
      throw new BenchException("cannot look for libfaketime", e);
    }
  }

  /** The variables that put the clock so many seconds ahead, and leave the steady clock alone. */
  static Map<String, String> variables(int seconds) {
    return Map.of(
        "LD_PRELOAD",
        library().orElseThrow().toString(),
        "FAKETIME",
        String.format(Locale.ROOT, "%+d", seconds),
        "FAKETIME_DONT_FAKE_MONOTONIC",
        "1",
        "FAKETIME_FORCE_MONOTONIC_FIX",
        "0");
  }
}
