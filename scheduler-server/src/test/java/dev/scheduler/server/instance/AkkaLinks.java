package dev.scheduler.server.instance;

import akka.actor.AbstractExtensionId;
import akka.actor.Address;
import akka.actor.ExtendedActorSystem;
import akka.actor.Extension;
import akka.remote.RemoteActorRefProvider;
import akka.remote.transport.ThrottlerTransportAdapter;
import com.typesafe.config.ConfigFactory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Cuts links between the instances in this JVM, with the test mode of Akka's remoting. */
public final class AkkaLinks extends AbstractExtensionId<Extension> {
  private static final String TEST_MODE = "akka.remote.artery.advanced.test-mode";
  private static final String EXTENSION = "akka.extensions.0";
  private static final List<ExtendedActorSystem> systems = new CopyOnWriteArrayList<>();

  /** Applies to the actor systems that are made from now on. */
  static void install() {
    System.setProperty(TEST_MODE, "on");
    System.setProperty(EXTENSION, AkkaLinks.class.getName());
    ConfigFactory.invalidateCaches();
  }

  static void uninstall() {
    System.clearProperty(TEST_MODE);
    System.clearProperty(EXTENSION);
    ConfigFactory.invalidateCaches();
    systems.clear();
  }

  /** One actor system for each instance. An instance that is put out makes another. */
  static List<ExtendedActorSystem> running() {
    return systems.stream().filter(system -> !system.whenTerminated().isCompleted()).toList();
  }

  /** Has a system drop all that it sends to an address or gets from there, or stop doing so. */
  static void cut(ExtendedActorSystem system, Address other, boolean cut) {
    var unused =
        ((RemoteActorRefProvider) system.provider())
            .transport()
            .managementCommand(
                new ThrottlerTransportAdapter.SetThrottle(
                    other,
                    ThrottlerTransportAdapter.bothDirection(),
                    cut
                        ? ThrottlerTransportAdapter.blackholeThrottleMode()
                        : ThrottlerTransportAdapter.unthrottledThrottleMode()));
  }

  @Override
  public Extension createExtension(ExtendedActorSystem system) {
    systems.add(system);
    return new Extension() {};
  }
}
