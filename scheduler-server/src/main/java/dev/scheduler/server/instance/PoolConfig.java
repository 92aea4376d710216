package dev.scheduler.server.instance;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigUtil;
import dev.scheduler.core.actor.PoolSetup;
import dev.scheduler.core.grid.AllocationPolicy;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Edits;
import dev.scheduler.core.settings.Section;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;

/** Reads the settings that are about pools. */
final class PoolConfig {
  private PoolConfig() {}

  static PoolSetup read(ConfigSection all) {
    Config config = all.config();
    ClassLoader own = PoolConfig.class.getClassLoader();
    Map<String, AllocationPolicy> policies;
    try {
      policies =
          AllocationPolicy.load(
              config.hasPath("plugins")
                  ? new URLClassLoader(jars(Path.of(config.getString("plugins"))), own)
                  : own);
    } catch (IOException | ServiceConfigurationError | LinkageError e) {
      throw new StartException("plugins: cannot load " + e.getMessage(), e);
    }

    Map<String, List<Edit>> defaults = new HashMap<>();
    Config pools = config.getConfig("pools");
    for (String pool : pools.root().keySet()) {
      try {
        defaults.put(
            pool.equals(Section.EACH) ? pool : Names.checkName("pool", pool),
            Edits.of(pools.getObject(ConfigUtil.joinPath(pool)).unwrapped(), policies.keySet()));
      } catch (IllegalArgumentException e) {
        throw new StartException("pools." + pool + ": " + e.getMessage(), e);
      }
    }
    return new PoolSetup(
        policies,
        defaults,
        all.number("max-pools", 1, 100_000),
        all.number("max-workers", 1, 1_000_000));
  }

  private static URL[] jars(Path folder) throws IOException {
    List<URL> urls = new ArrayList<>();
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(folder, "*.jar")) {
      for (Path jar : jars) {
        urls.add(jar.toUri().toURL());
      }
    }
    return urls.toArray(URL[]::new);
  }
}
