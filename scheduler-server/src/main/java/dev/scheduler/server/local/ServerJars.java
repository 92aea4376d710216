package dev.scheduler.server.local;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds the jars that the build gathered under {@code local-servers}, which the archive has too.
 */
final class ServerJars {
  private ServerJars() {}

  static List<Path> of(Server server) throws IOException {
    String ownCode =
        ServerJars.class.getProtectionDomain().getCodeSource().getLocation().toString();
    for (Path above = Path.of(URI.create(ownCode)); above != null; above = above.getParent()) {
      Path target = above.resolve(Path.of("local-servers", server.id(), "target"));
      Path list = target.resolve("classpath");
      if (Files.exists(list)) {
        return Stream.of(Files.readString(list).strip().split(":")).map(target::resolve).toList();
      }
    }
    throw new LaunchException(
        "the jars of " + server.title() + " are missing; run 'mvn -DskipTests package'");
  }
}
