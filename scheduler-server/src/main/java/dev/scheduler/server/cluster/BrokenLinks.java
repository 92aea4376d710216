package dev.scheduler.server.cluster;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Chooses who must go when some members cannot reach each other, though both ends still reach the
 * rest. Akka's resolver would put out both ends of every such link, where one is enough. All
 * members know the same links from gossip, so they make the same choice.
 */
final class BrokenLinks {
  private BrokenLinks() {}

  /**
   * Takes out the member with the most broken links, the youngest of equals, until none is left.
   *
   * @param members their addresses, oldest first
   * @param links each is the addresses of its two ends
   */
  static Set<String> whoMustGo(List<String> members, Collection<Set<String>> links) {
    Set<Set<String>> left = new HashSet<>(links);
    left.removeIf(link -> !members.containsAll(link));
    Set<String> going = new HashSet<>();
    while (!left.isEmpty()) {
      String worst = worst(members, left);
      going.add(worst);
      left.removeIf(link -> link.contains(worst));
    }
    return going;
  }

  private static String worst(List<String> members, Set<Set<String>> links) {
    String worst = members.get(0);
    long most = 0;
    for (String member : members) {
      long broken = links.stream().filter(link -> link.contains(member)).count();
      if (broken >= most) {
        worst = member;
        most = broken;
      }
    }
    return worst;
  }
}
