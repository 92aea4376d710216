package dev.scheduler.server.sdk;

import java.nio.file.Path;
import java.util.List;

/** The SDKs, each with the command of its conformance worker. */
enum Language {
  JAVA,
  PYTHON,
  TYPESCRIPT;

  /** {@code python} is the folder of an environment's programs, with the wheel installed. */
  List<String> command(Path python) {
    return switch (this) {
      case JAVA -> javaMain(ConformanceWorker.class);
      case PYTHON ->
          List.of(
              python.resolve("python").toString(),
              Packages.ROOT.resolve("sdks/python/conformance/worker.py").toString());
      case TYPESCRIPT ->
          List.of(
              "node", Packages.ROOT.resolve("sdks/typescript/conformance/worker.js").toString());
    };
  }

  static List<String> javaMain(Class<?> main) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-cp",
        System.getProperty("java.class.path"),
        main.getName());
  }
}
