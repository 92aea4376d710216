image:
  repository: scheduler
  # By default the chart's appVersion.
  tag: ""
  pullSecrets: []

replicas: 3

# Names the topics, the consumer group and the keyspace.
name: scheduler
# HOST:PORT, or several with commas between. Both are required.
kafka: ""
cassandra: ""

# More settings in HOCON, such as `scheduler.keep-finished = 2d`. A change restarts the pods.
config: ""
# More variables, as a container's `env` has them.
env: []

# The names of Secrets that you make. Instances follow a change of tokens or certificates with no restart.
secrets:
  # Its key `secret.conf` is HOCON with `scheduler.tokens`, and any passwords for Kafka and Cassandra.
  config: ""
  # `tls.crt`, `tls.key` and `ca.crt`, for the links between instances.
  clusterTls: ""
  # `tls.crt`, `tls.key` and `ca.crt`, for HTTPS. The certificate must name the Service.
  tls: ""
# Allows a start without `secrets.config` or `secrets.clusterTls`.
insecure: false

resources:
  requests: {cpu: "1", memory: 2Gi}
  limits: {memory: 2Gi}
nodeSelector: {}
tolerations: []

# For the Prometheus Operator.
monitoring:
  serviceMonitor: false
  alerts: false
  # Labels by which your Prometheus picks up both.
  labels: {}
  # A Secret whose key `token` is the secret of a viewer's token.
  tokenSecret: ""

# Workers by their pool. Scaling needs KEDA, and a Prometheus that scrapes the instances.
#
#   workers:
#     pdf:
#       image: pdf-worker:1.0       # By default the scheduler's own
#       args: []
#       slots: 8                    # Of one pod
#       tokenSecret: pdf-token      # Its key `token` becomes SCHEDULER_TOKEN
#       graceSeconds: 600           # As long as its tasks
#       minReplicas: 1
#       maxReplicas: 20             # Leave it out for a fixed minReplicas
#       runAsNonRoot: true
#       env: []
#       resources: {}
workers: {}
prometheusUrl: ""
