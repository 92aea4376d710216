package dev.scheduler.cassandra;

import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.session.ProgrammaticArguments;
import com.datastax.oss.driver.internal.core.channel.ChannelEvent;
import com.datastax.oss.driver.internal.core.context.DefaultDriverContext;
import com.datastax.oss.driver.internal.core.context.EventBus;
import com.datastax.oss.driver.internal.core.context.InternalDriverContext;
import com.datastax.oss.driver.internal.core.control.ControlConnection;
import com.datastax.oss.driver.internal.core.metadata.DefaultEndPoint;
import com.datastax.oss.driver.internal.core.metadata.DefaultNode;
import com.datastax.oss.driver.internal.core.metadata.LoadBalancingPolicyWrapper;
import java.net.InetSocketAddress;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Lets the driver find Cassandra again after every node has got a new address.
 *
 * <p>The driver learns the nodes' addresses over its {@link ControlConnection}, and reopens that
 * connection only to nodes that it knows. Its setting {@code resolve-contact-points = false} is not
 * enough: the driver replaces a node's name with its address for good as soon as the two differ, as
 * when the name stands for several nodes or is unknown while its pod is down. So each round of
 * reconnecting here ends with the addresses that the configured names now have. Once one answers,
 * the driver reads the list of nodes, recognises each by its host id, and reconnects to it at its
 * new address.
 */
final class ReconnectingContext extends DefaultDriverContext {
  /** An address for the control connection to try. It is not a member of the driver's cluster. */
  private static final class Candidate extends DefaultNode {
    private static final long serialVersionUID = 1;

    Candidate(InetSocketAddress address, InternalDriverContext context) {
      super(new DefaultEndPoint(address), context);
    }
  }

  private final ContactPoints contactPoints;

  ReconnectingContext(
      DriverConfigLoader config, ProgrammaticArguments arguments, ContactPoints contactPoints) {
    super(config, arguments);
    this.contactPoints = contactPoints;
  }

  @Override
  protected LoadBalancingPolicyWrapper buildLoadBalancingPolicyWrapper() {
    return new LoadBalancingPolicyWrapper(this, getLoadBalancingPolicies()) {
      /** Only the control connection asks for a plan without a request. */
      @Override
      public Queue<Node> newQueryPlan() {
        Queue<Node> plan = new ConcurrentLinkedQueue<>(super.newQueryPlan());
        boolean hasConnected = !getMetadataManager().getMetadata().getNodes().isEmpty();
        if (hasConnected) {
          for (InetSocketAddress address : contactPoints.latest()) {
            plan.add(new Candidate(address, ReconnectingContext.this));
          }
        }
        return plan;
      }
    };
  }

  /**
   * Keeps quiet about connections to candidates. The driver would otherwise take each for one more
   * node, in an unknown data centre, and keep reconnecting to it for ever.
   */
  @Override
  protected EventBus buildEventBus() {
    return new EventBus(getSessionName()) {
      @Override
      public void fire(Object event) {
        if (!(event instanceof ChannelEvent change && change.node instanceof Candidate)) {
          super.fire(event);
        }
      }
    };
  }
}
