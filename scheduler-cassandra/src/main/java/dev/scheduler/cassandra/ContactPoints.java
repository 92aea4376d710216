package dev.scheduler.cassandra;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** The names by which Cassandra is configured, and the addresses that they stand for at present. */
final class ContactPoints {
  /** Looks a name up, as {@link InetAddress#getAllByName} does. */
  interface Resolver {
    InetAddress[] resolve(String host) throws UnknownHostException;
  }

  private final List<InetSocketAddress> names;
  private final Resolver resolver;
  private final AtomicBoolean lookingUp = new AtomicBoolean();
  private volatile List<InetSocketAddress> latest = List.of();

  ContactPoints(List<InetSocketAddress> names, Resolver resolver) {
    this.names = names;
    this.resolver = resolver;
  }

  /**
   * One address for each name, to open a session with. A name that is unknown stays unresolved, so
   * that the driver reports it among its reasons for not connecting.
   */
  List<InetSocketAddress> first() {
    return names.stream().map(name -> addressesOf(name).stream().findFirst().orElse(name)).toList();
  }

  /**
   * Gives all the addresses that the last look-up found, and begins the next look-up. It does not
   * wait, since the driver calls it on a thread that a slow name server must not hold up.
   */
  List<InetSocketAddress> latest() {
    if (lookingUp.compareAndSet(false, true)) {
      Thread thread = new Thread(this::lookUp, "cassandra-names");
      thread.setDaemon(true);
      thread.start();
    }
    return latest;
  }

  private void lookUp() {
    try {
      latest = names.stream().flatMap(name -> addressesOf(name).stream()).distinct().toList();
    } finally {
      lookingUp.set(false);
    }
  }

  private List<InetSocketAddress> addressesOf(InetSocketAddress name) {
    try {
      List<InetSocketAddress> addresses = new ArrayList<>();
      for (InetAddress address : resolver.resolve(name.getHostString())) {
        addresses.add(new InetSocketAddress(address, name.getPort()));
      }
      return addresses;
    } catch (UnknownHostException e) {
      // A pod's name does not exist while the pod is down. It is looked up again in the next round.
      return List.of();
    }
  }
}
