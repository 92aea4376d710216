package dev.scheduler.bench.chaos.plant;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.bench.process.Site;
import dev.scheduler.core.model.task.TaskKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgentJarTest {
  @Test
  void allPlantsFitTheCoreAndTakeEffectInAnotherJvm(@TempDir Path folder) throws IOException {
    Path jar = AgentJar.write(List.of(Plant.values()), folder.resolve("plants.jar"));
    ProcessBuilder command =
        new ProcessBuilder(
            Site.jdkTool("java"),
            "-javaagent:" + jar,
            "-cp",
            System.getProperty("java.class.path"),
            Probe.class.getName(),
            jar.toString());

    try (Site site = new Site("plants", false)) {
      assertThat(site.start("probe", command).awaitSuccess()).contains("ordered: false");
    }
  }

  /** Has the JVM verify each patched class, and shows what one of them does. */
  static final class Probe {
    private Probe() {}

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
      try (JarFile jar = new JarFile(arguments[0])) {
        for (String name : jar.stream().map(JarEntry::getName).toList()) {
          if (name.startsWith(Agent.FOLDER)) {
            Class.forName(name.substring(Agent.FOLDER.length()).replace('/', '.'));
          }
        }
      }
      System.out.println("ordered: " + new TaskKey("tenant", "key", "id").ordered());
    }
  }
}
