package dev.scheduler.server.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Installs the SDKs' built packages into folders outside the checkout, as a user would. */
public final class Packages {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  private Packages() {}

  /** Makes a virtual environment with the wheel, and gives the folder of its programs. */
  public static Path python(Path folder) throws IOException {
    Path venv = folder.resolve("venv");
    run(folder, "python3", "-m", "venv", "--without-pip", venv.toString());
    run(
        folder,
        "python3",
        "-m",
        "pip",
        "--python",
        venv.resolve("bin/python").toString(),
        "install",
        "--no-index",
        built("sdks/python/dist", ".whl").toString());
    return venv.resolve("bin");
  }

  /** Lets that environment use the test tools too, such as pytest. */
  public static void addPythonTools(Path folder) throws IOException {
    String ask = "import sysconfig; print(sysconfig.get_path('purelib'))";
    Path own =
        Path.of(run(folder, folder.resolve("venv/bin/python").toString(), "-c", ask).strip());
    Files.writeString(own.resolve("tools.pth"), run(folder, "python3", "-c", ask));
    Path pytest =
        Files.writeString(
            folder.resolve("venv/bin/pytest"), "#!/bin/sh\nexec python -m pytest \"$@\"\n");
    Files.setPosixFilePermissions(pytest, PosixFilePermissions.fromString("rwx------"));
  }

  /** Makes the folder a project with the tarball, and the tools that the examples name. */
  public static void typescript(Path folder) throws IOException {
    Files.writeString(folder.resolve("package.json"), "{\"type\":\"module\"}");
    JsonNode locked =
        new ObjectMapper()
            .readTree(ROOT.resolve("sdks/typescript/package-lock.json").toFile())
            .path("packages");
    List<String> command =
        new ArrayList<>(
            List.of(
                "npm",
                "install",
                "--prefer-offline",
                "--no-audit",
                "--no-fund",
                built("sdks/typescript/build", ".tgz").toString()));
    Stream.of("tsx", "typescript", "@types/node", "zod")
        .forEach(
            tool ->
                command.add(
                    tool + "@" + locked.path("node_modules/" + tool).path("version").asText()));
    run(folder, command.toArray(String[]::new));
  }

  /**
   * Gives Maven in this folder a repository with this build's jars. All else in it leads to the
   * user's own, which so keeps its downloads and gets none of our jars.
   */
  public static Path maven(Path folder) throws IOException {
    Path repository = Files.createDirectory(folder.resolve("repository"));
    try (Stream<Path> groups = Files.list(Path.of(System.getProperty("localRepository")))) {
      for (Path group : groups.filter(path -> !path.endsWith("dev")).toList()) {
        Files.createSymbolicLink(repository.resolve(group.getFileName()), group);
      }
    }
    String version = System.getProperty("scheduler.version");
    for (String name :
        List.of("scheduler-parent", "scheduler-client", "scheduler-spring-boot-starter")) {
      Path module = name.equals("scheduler-parent") ? ROOT : ROOT.resolve(name);
      Path target =
          Files.createDirectories(repository.resolve("dev/scheduler/" + name + "/" + version));
      String file = name + "-" + version;
      Files.copy(module.resolve("pom.xml"), target.resolve(file + ".pom"));
      if (!module.equals(ROOT)) {
        Files.copy(module.resolve("target/" + file + ".jar"), target.resolve(file + ".jar"));
      }
    }
    return repository;
  }

  public static String run(Path folder, String... command) throws IOException {
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output;
  }

  private static Path built(String folder, String suffix) throws IOException {
    assertThat(ROOT.resolve(folder)).as("bin/test builds it").isDirectory();
    try (Stream<Path> files = Files.list(ROOT.resolve(folder))) {
      return files.filter(file -> file.toString().endsWith(suffix)).findFirst().orElseThrow();
    }
  }
}
